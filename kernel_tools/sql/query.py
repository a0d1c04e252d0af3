"""A query made ready to run: guarded, tied to the catalog, and reading true types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.sources.base import Engine, Reads, Table
from kernel_tools.sources.database import DatabaseTable
from kernel_tools.sql.clauses import twins_in
from kernel_tools.sql.dialects import fitted
from kernel_tools.sql.dialects.operands import with_typed_operands
from kernel_tools.sql.dialects.spelling import quote_names, rename_table, respell
from kernel_tools.sql.dialects.statistics import with_windowed_statistics
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.lineage import Lineage, trace_lineage
from kernel_tools.sql.names import identifier
from kernel_tools.sql.screen import refuse_calls_as_columns, screened
from kernel_tools.sql.true_types import give_true_types

ONTOLOGY_DIALECT = "duckdb"
_IGNORE_CASE = ("duckdb", "sqlite")
"""Even in quoted names."""


class NoTableError(QueryError):
    """A query is made of constants alone."""


@dataclass(frozen=True)
class Query:
    sql: str
    """In the engine's dialect, exactly as it runs."""
    tree: exp.Query
    """As it was written."""
    lineage: Lineage
    engine: Engine
    reads: Reads


def prepare(sql: str, tables: Sequence[Table], dialect: str | None = None) -> Query:
    """Check `sql`, which may read only `tables`. With no dialect, it is in that of its tables."""
    return prepare_tree(parse_query(sql, dialect or _dialect_of(sql, tables)), tables)


def prepare_tree(tree: exp.Query, tables: Sequence[Table]) -> Query:
    """For a tree that has passed the guard, or that code has built from one."""
    lineage = trace_lineage(tree, lambda node: table_named(node, tables))
    used = list(dict.fromkeys(table for _, table in lineage.tables))
    if not used:
        raise NoTableError("The query reads no table, so it says nothing of the data.")
    engine = used[0].engine
    if any(table.engine is not engine for table in used):
        # Imported here, because it prepares each engine's share with this function.
        from kernel_tools.sql.across.federation import prepare_across

        return prepare_across(tree, lineage, _reads(tree, lineage))
    if engine.dialect == "sqlite":
        _settle_double_quotes(lineage)
    if engine.dialect == "postgres":
        refuse_calls_as_columns(lineage)
    stored = _as_stored(tree, lineage, engine)
    if engine.lacks:
        with_windowed_statistics(stored, engine.lacks)
    stored = fitted(stored, engine.dialect)
    if engine.dialect not in _IGNORE_CASE:
        quote_names(stored, engine.needs_quotes)
    final = stored.sql(engine.dialect, pretty=True, comments=False, copy=False)
    if not engine.is_locked:
        screened(final, engine.dialect)
    return Query(final, tree, lineage, engine, _reads(tree, lineage))


def _dialect_of(sql: str, tables: Sequence[Table]) -> str:
    """That of the one engine whose tables it names."""
    engines = {table.engine for table in tables}
    if len(engines) > 1:
        lower = sql.lower()
        after_from = [t for t in tables if t.stored_name.lower() in lower and _is_read(t, lower)]
        engines = {table.engine for table in after_from}
    return engines.pop().dialect if len(engines) == 1 else ONTOLOGY_DIALECT


def _is_read(table: Table, sql: str) -> bool:
    """Whether the name stands where a table's can, and not merely inside another."""
    names = [re.escape(table.name.lower())]
    for owner in _owners(table):
        names.append(rf"{re.escape(owner)}\W{{1,3}}{re.escape(table.stored_name.lower())}")
    return bool(re.search(rf"(\bfrom|\bjoin|,)[\s(\"`\[]*({'|'.join(names)})(?![\w.])", sql))


def table_named(node: exp.Table, tables: Sequence[Table]) -> Table | None:
    name, schema = node.name.lower(), node.db.lower()
    for table in tables:
        if schema:
            is_there = schema in _owners(table)
            if node.catalog:
                is_there = (node.catalog.lower(), schema) == tuple(map(str.lower, table.stored_in))
            if table.stored_name.lower() == name and is_there:
                return table
        elif table.name.lower() == name:
            return table
    return None


def _owners(table: Table) -> set[str]:
    return {name.lower() for name in (table.schema or "main", table.source.name, *table.stored_in)}


def _settle_double_quotes(lineage: Lineage) -> None:
    """SQLite reads an unknown "name" as text, which would turn a misspelt column into a value."""
    for column in [c for c in lineage.unresolved if c.this.args.get("quoted") and not c.table]:
        parent = column.parent
        is_compared = isinstance(parent, exp.Predicate) and column.arg_key != "this"
        if not is_compared:
            raise QueryError(f"There is no column {column.name}. Text needs single quotes.")
        column.replace(exp.Literal.string(column.name))


def _as_stored(tree: exp.Query, lineage: Lineage, engine: Engine) -> exp.Expr:
    """A copy that names tables as their engine does, and gives mistyped columns their type."""
    copy = tree.copy()
    twins = twins_in(copy, of=tree)
    for node, table in lineage.tables:
        stored = table.stored_name if isinstance(table, DatabaseTable) else table.name
        twin = twins[id(node)]
        rename_table(twin, stored)
        for part, name in zip_longest(("db", "catalog"), table.stored_in[::-1]):
            twin.set(part, name and identifier(name))
    if engine.dialect not in _IGNORE_CASE:
        respell(tree, lineage, twins)
    give_true_types(tree, lineage, twins)
    with_typed_operands(lineage, twins, engine.dialect)
    return copy


def _reads(tree: exp.Query, lineage: Lineage) -> Reads:
    reads: dict[Table, set[str]] = {table: set() for _, table in lineage.tables}
    takes_all = lineage.unresolved or any(
        not (node.is_star and isinstance(node.parent, exp.Count))
        for node in tree.find_all(exp.Star, exp.Columns, exp.PositionalColumn)
    )
    joins = list(tree.find_all(exp.Join))
    if takes_all or any(join.method for join in joins):
        return {table: table.columns for table in reads}
    # By name, not by lineage: the engine must see every column that makes a name ambiguous.
    names = {column.name for column in tree.find_all(exp.Column)}
    names |= {shared.name for join in joins for shared in join.args.get("using") or ()}
    return {t: {stored for name in names if (stored := t.column_named(name))} for t in reads}
