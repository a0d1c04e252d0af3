"""Fetch the rows and columns of one database table that a query may need: all of them, or none."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import Table
from kernel_tools.sources.database import DatabaseSource
from kernel_tools.sources.profile import value_type
from kernel_tools.sources.reading import arrow_column
from kernel_tools.sources.reading.cells import composed
from kernel_tools.sql.across.loosening import Condition, Operand
from kernel_tools.sql.across.subtotals import PARTS, ROWS, Subtotals
from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare_tree

MAX_TRANSFER_ROWS = 2_000_000
MAX_TRANSFER_VALUES = 20_000_000
MAX_SUBTOTALS = 500_000
_MAX_KEPT_BYTES = 50_000_000
_ARROW_TYPES: dict[ValueType, pa.DataType] = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "duration": pa.duration("us"),
}

Outputs = Mapping[str, Operand]


class TransferRefusedError(QueryError):
    """A query across sources would have to fetch too much."""


@dataclass(frozen=True)
class _Kept:
    where: Condition
    first_rows: int | None
    rows: pa.Table


# The checks and signals of one answer ask for much the same rows again.
_kept: WeakKeyDictionary[Table, list[_Kept]] = WeakKeyDictionary()


def operand(table: Table, column: str) -> Operand | None:
    """The very expression that is fetched, so that a filter and the rows it lets through agree."""
    kind = table.profile.columns[column].type
    try:
        table.typed_sql(column)
    except SourceError:
        return None
    # In parentheses it counts as computed on, which is what gets a column its true type.
    value: exp.Expr = exp.Paren(this=exp.column(identifier(column)))
    if kind == "text" and table.engine.dialect == "sqlite":
        value = exp.cast(value, "text")  # It lets a column hold 5 beside '5'.
    return Operand(value, kind)


def transfer(
    table: Table, columns: Sequence[str], where: Condition, first_rows: int | None
) -> pa.Table:
    kept = _kept.setdefault(table, [])
    for each in kept:
        has_columns = set(columns) <= set(each.rows.column_names)
        if has_columns and (each.where, each.first_rows) == (where, first_rows):
            return each.rows.select(columns)
    rows = _fetch(table, columns, where, first_rows)
    # A server's large table can change without its Table being renewed.
    if table.profile.complete or isinstance(table.source, DatabaseSource):
        kept.append(_Kept(where, first_rows, rows))
        while len(kept) > 8 or sum(each.rows.nbytes for each in kept) > _MAX_KEPT_BYTES:
            kept.pop(0)
    return rows


def transfer_subtotals(table: Table, plan: Subtotals, where: Condition) -> pa.Table:
    refusal = _refusal(table, _most_rows([*plan.keys, *plan.measures]), where)
    outputs, groups = {ROWS: Operand(exp.Count(this=exp.Star()), "integer")}, []
    for name in (*plan.keys, *plan.measures):
        column = operand(table, name)
        if column is None or column.type == "other":
            raise refusal
        if name in plan.keys:
            column = _midnight(column, table.engine.dialect) if name in plan.by_day else column
            outputs[name] = column
            groups += _told_apart(column, table.engine.dialect)
        for part, call in PARTS.items() if name in plan.measures else ():
            kind = "integer" if part == "count" else column.type
            outputs[plan.part_name(name, part)] = Operand(call(this=column.sql.copy()), kind)
    select = _select(table, outputs, where, MAX_SUBTOTALS + 1).group_by(*groups, copy=False)
    rows = _run(table, select, MAX_SUBTOTALS + 1)
    # A NaN is a missing value here, but there it has swallowed the other values of its group.
    sums = (each for each in rows.columns if pa.types.is_floating(each.type))
    if len(rows) > MAX_SUBTOTALS or any(pc.any(pc.is_nan(each)).as_py() for each in sums):
        raise refusal
    typed = _all_typed(table, outputs, rows)
    # With no keys, even no rows make a group.
    return typed.filter(pc.greater(typed[ROWS], 0))


def _midnight(moment: Operand, dialect: str) -> Operand:
    # SQLite's DATE would move a time that has an offset to UTC.
    day = "SUBSTRING(x, 1, 10)" if dialect == "sqlite" else "CAST(CAST(x AS DATE) AS TIMESTAMP)"
    return Operand(filled(day, ONTOLOGY_DIALECT, x=moment.sql), moment.type)


def _told_apart(key: Operand, dialect: str) -> list[exp.Expr]:
    """What to group by, so that no collation takes two texts for one."""
    exact = "HEX(x)" if dialect == "sqlite" else "MD5(CAST(x AS TEXT))"
    return [key.sql.copy(), *[filled(exact, ONTOLOGY_DIALECT, x=key.sql)] * (key.type == "text")]


def _fetch(
    table: Table, columns: Sequence[str], where: Condition, first_rows: int | None
) -> pa.Table:
    most = _most_rows(columns)
    wanted = most + 1 if first_rows is None else min(first_rows, most + 1)
    if wanted > most and (table.profile.rows > most or table.profile.is_vast):
        # Looking for a row past the limit moves no rows, so the refusal is quick.
        beyond = _select(table, {"one": Operand(exp.convert(1), "integer")}, where, 1)
        if len(_run(table, beyond.offset(most, copy=False), 1)):
            raise _refusal(table, most, where)
    outputs = {
        name: operand(table, name) or Operand(exp.column(identifier(name)), "text")
        for name in columns
    }
    rows = _run(table, _select(table, outputs, where, wanted), wanted)
    if len(rows) > most:
        raise _refusal(table, most, where)
    return _all_typed(table, outputs, rows)


def _most_rows(columns: Sequence[str]) -> int:
    return min(MAX_TRANSFER_ROWS, MAX_TRANSFER_VALUES // len(columns))


def _select(table: Table, outputs: Outputs, where: Condition, most: int) -> exp.Select:
    named = (exp.alias_(each.sql, f"evo_{at}") for at, each in enumerate(outputs.values()))
    rows = exp.select(*named).from_(exp.table_(identifier(table.name)))
    return rows.where(where, copy=False).limit(most, copy=False)


def _run(table: Table, select: exp.Select, most: int) -> pa.Table:
    query = prepare_tree(select, [table])
    return query.engine.fetch(query.sql, query.reads, most)


def _all_typed(table: Table, outputs: Outputs, rows: pa.Table) -> pa.Table:
    arrived = zip(outputs.items(), rows.columns, strict=True)
    return pa.table({name: _typed(table, name, each.type, got) for (name, each), got in arrived})


def _typed(table: Table, name: str, kind: ValueType, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Of the column's own type, whichever rows happened to arrive."""
    if pa.types.is_null(values.type):
        return values.cast(_ARROW_TYPES.get(kind, pa.string()))
    values = arrow_column(values)
    arrived = value_type(values.type)
    if kind == "integer" and pa.types.is_decimal(values.type):  # As servers give their sums.
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
    if arrived != "text":
        return values.cast(pa.string()) if kind == "text" and arrived != "other" else values
    if kind in ("integer", "number"):
        raise SourceError(
            f"{table.name}.{name} holds numbers of more than 38 digits, so it cannot be used "
            "together with another source."
        )
    if kind not in ("date", "timestamp"):
        return composed(values)
    clock = r"^(.{10}[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?).*$"
    try:
        moments = pc.replace_substring_regex(values, clock, r"\1").cast(pa.timestamp("us"))
    except pa.ArrowInvalid as error:
        raise SourceError(
            f"{table.name}.{name} holds a date that does not exist, so it cannot be used "
            "together with another source. Correct or clear that value."
        ) from error
    has_times = pc.any(pc.not_equal(pc.floor_temporal(moments, unit="day"), moments)).as_py()
    return moments if has_times or kind == "timestamp" else moments.cast(pa.date32())


def _refusal(table: Table, most: int, where: Condition) -> TransferRefusedError:
    even = ", even after the filters that it can apply" if where else ""
    return TransferRefusedError(
        f"To combine sources, {table.source.name} would have to send more than the limit of "
        f"{most:,} rows of {table.name}{even}. Narrow the question to a period or a value of "
        f"{table.name}, or aggregate it in a question of its own and join that result."
    )
