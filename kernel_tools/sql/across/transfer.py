"""Fetch the rows and columns of one database table that a query may need: all of them, or none."""

from collections.abc import Sequence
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
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import prepare_tree
from kernel_tools.sql.run import counts

MAX_TRANSFER_ROWS = 2_000_000
MAX_TRANSFER_VALUES = 20_000_000
_MAX_KEPT_BYTES = 50_000_000
_ARROW_TYPES: dict[ValueType, pa.DataType] = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
    "duration": pa.duration("us"),
}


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


def _fetch(
    table: Table, columns: Sequence[str], where: Condition, first_rows: int | None
) -> pa.Table:
    most = min(MAX_TRANSFER_ROWS, MAX_TRANSFER_VALUES // len(columns))
    wanted = most + 1 if first_rows is None else min(first_rows, most + 1)

    def select(*outputs: exp.Expr) -> exp.Select:
        rows = exp.select(*outputs).from_(exp.table_(identifier(table.name)))
        return rows.where(where, copy=False).limit(wanted, copy=False)

    if wanted > most and table.profile.rows > most:
        # Counting moves no rows, so the refusal is quick.
        found = select(exp.alias_(exp.convert(1), "one")).subquery("found", copy=False)
        count = exp.select(exp.Count(this=exp.Star())).from_(found, copy=False)
        if counts(prepare_tree(count, [table]))[0] > most:
            raise _refusal(table, most, where)
    operands = [operand(table, column) for column in columns]
    outputs = (
        exp.alias_(each.sql if each else exp.column(identifier(name)), f"c{at}")
        for at, (name, each) in enumerate(zip(columns, operands, strict=True))
    )
    query = prepare_tree(select(*outputs), [table])
    rows = query.engine.fetch(query.sql, query.reads, wanted)
    if len(rows) > most:
        raise _refusal(table, most, where)
    arrived = zip(columns, operands, rows.columns, strict=True)
    typed = [_typed(table, name, each.type if each else "text", got) for name, each, got in arrived]
    return pa.table(typed, list(columns))


def _typed(table: Table, name: str, kind: ValueType, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Of the column's own type, whichever rows happened to arrive."""
    if pa.types.is_null(values.type):
        return values.cast(_ARROW_TYPES.get(kind, pa.string()))
    values = arrow_column(values)
    arrived = value_type(values.type)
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
