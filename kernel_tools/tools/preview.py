"""What a model may see of a query's result, or of its failure."""

import re

from sqlglot.errors import SqlglotError

from kernel_tools.errors import EvoError, QueryError
from kernel_tools.sql.query import Query, prepare
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import Exposure
from kernel_tools.tools.toolbox import Result, Toolbox

PRIVATE = "<private>"
_MAX_ERROR_CHARACTERS = 600
# An engine raises these before it reads any row.
_ABOUT_NAMES = re.compile(
    r"(Binder|Catalog|Parser) Error"
    r"|SQLite says: (no such|ambiguous|misuse|wrong number|near |SELECTs to|sub-select|aggregate)"
    r"|PostgreSQL says: (column|operator does not|function |syntax error|missing FROM|aggregate)"
    r"|M\w+ says: (Unknown column|Column '\w+' in|Invalid use of group|You have an error)"
    r"|Spark says: \[(UNRESOLVED_|AMBIGUOUS_|MISSING_AGG|PARSE_|DATATYPE_MISMATCH|WRONG_NUM)"
)
_KIND_OF_ERROR = re.compile(r"[A-Za-z ]+ Error(?=:)")


def run_for_model(box: Toolbox, sql: str) -> Result:
    """Like `box.execute_sql`, but a failure quotes no private value, here or in the trace."""
    try:
        return box.execute_sql(sql)
    except QueryError as error:
        step = box.trace[-1]
        is_risky = _is_from_engine(error) and _exposure(box, prepare(sql, box.tables)).reads_private
        step.output = without_values(error) if is_risky else _one_line(error)
        raise type(error)(step.output) from None


def without_values(error: EvoError) -> str:
    """A failed CAST, for one, quotes the value that it failed on."""
    if not _is_from_engine(error) or _ABOUT_NAMES.match(str(error)):
        return _one_line(error)
    kind = _KIND_OF_ERROR.match(str(error))
    return (
        f"{kind[0] if kind else 'Error'} on a stored value, which is withheld since it may be "
        "private. Check the casts and the arguments of functions."
    )


def preview(box: Toolbox, result: Result) -> str:
    limits = box.ontology.tool("execute_sql").limits
    frame, width = result.frame, limits["cell_characters"]
    hidden = _exposure(box, result.query).hidden(list(frame.columns))
    head = frame.iloc[: limits["rows"], : limits["columns"]]
    lines = [[_heading(result.query, name) for name in head.columns]]
    for row in head.astype(object).where(head.notna(), "NULL").itertuples(index=False):
        lines.append([PRIVATE if hide else str(v) for v, hide in zip(row, hidden, strict=False)])
    table = [" | ".join(clipped(cell, width) for cell in line) for line in lines]
    size = f"Rows: {len(frame):,}. Columns: {len(hidden):,}."
    if head.shape != frame.shape:
        size += " Only the first are shown."
    if any(hidden):
        size += f" The user will see the values marked {PRIVATE}."
    return fitting([size, *table], limits["characters"])


def build_tables_of(box: Toolbox, query: Query) -> None:
    """A model may read a table that the question does not name."""
    for table in query.reads:
        if box.ontology.entity_of(table.name) is None:
            box.build(table.name)


def _exposure(box: Toolbox, query: Query) -> Exposure:
    build_tables_of(box, query)
    return Exposure(box.ontology, query)


def _heading(query: Query, name: str) -> str:
    """A PIVOT makes headings out of values."""
    return PRIVATE if "PIVOT" in query.sql and name not in query.sql else name


def _is_from_engine(error: EvoError) -> bool:
    return error.__cause__ is not None and not isinstance(error.__cause__, SqlglotError)


def _one_line(error: EvoError) -> str:
    return clipped(str(error), _MAX_ERROR_CHARACTERS)
