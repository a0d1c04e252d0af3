"""The first layer of protection: only one plain query gets through.

The engines are the second layer: they are locked, or answer to an authorizer.
"""

import logging
import re

import sqlglot
from sqlglot import exp

from kernel_tools.errors import QueryError, QueryRefusedError

MAX_SQL_CHARACTERS = 200_000
WRITTEN_IN = "written_in"
"""The key under which a tree's `meta` holds the dialect that it was parsed from."""

_NOT_READING = (
    exp.DML,
    exp.DDL,
    exp.Command,
    exp.Describe,
    exp.Drop,
    exp.Into,
    exp.Lock,
    exp.Pragma,
    exp.Set,
    exp.Show,
    exp.Summarize,
)
_TABLE_FUNCTIONS = (exp.GenerateSeries, exp.Unnest, exp.Explode)
_FORBIDDEN_FUNCTION = re.compile(
    r"read_.*|.*_scan|pg_.*|duckdb_.*|sqlite_.*|pragma_.*|load_extension|readfile|writefile"
    r"|getenv|current_setting|getvariable|query|query_table|nextval|setval|sleep.*|write_log"
    # These build huge values inside one step, where no interrupt reaches them.
    r"|repeat|lpad|rpad|pad|zeroblob|randomblob|list_resize|array_resize",
    re.IGNORECASE,
)

# sqlglot warns on stderr about statements that the guard then refuses with its own message.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def parse_query(sql: str, dialect: str) -> exp.Query:
    """The tree of `sql`. What cannot be parsed is refused, since it cannot be checked."""
    if len(sql) > MAX_SQL_CHARACTERS:
        raise QueryRefusedError(f"The query is longer than {MAX_SQL_CHARACTERS:,} characters.")
    try:
        parsed = sqlglot.parse(sql, dialect)
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        detail = re.sub(r"\x1b\[\d+m", "", str(error))
        raise QueryError(f"The SQL cannot be parsed: {detail[:300]}") from error
    statements = [tree for tree in parsed if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise QueryRefusedError("Give exactly one SQL statement.")
    (query,) = statements
    if not isinstance(query, exp.Query):
        raise QueryRefusedError("Only a SELECT query can be run: sources are read-only.")
    for node in query.walk():
        _refuse_unless_reading(node)
    tree = query.unnest() if isinstance(query, exp.Subquery) else query
    tree.meta[WRITTEN_IN] = dialect
    return tree  # type: ignore[return-value]


def _refuse_unless_reading(node: exp.Expr) -> None:
    if isinstance(node, _NOT_READING):
        raise QueryRefusedError(f"{node.key.upper()} is not allowed: sources are read-only.")
    # SQLite reads `x IN name` as a look into that table, which no FROM would show.
    if isinstance(node, exp.In) and node.args.get("field"):
        raise QueryRefusedError("IN needs brackets, around a list of values or a subquery.")
    if isinstance(node, exp.Func):
        name = node.name if isinstance(node, exp.Anonymous) else node.sql_name()
        is_source = isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this"
        if _FORBIDDEN_FUNCTION.fullmatch(name) or (
            is_source and not isinstance(node, _TABLE_FUNCTIONS)
        ):
            raise QueryRefusedError(
                f"The function {name.lower()} is not allowed: a query reads connected tables only."
            )
