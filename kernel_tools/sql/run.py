"""Running a prepared query, and handing its whole result over as pandas."""

from collections.abc import Sequence
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.errors import QueryError
from kernel_tools.sources.base import Table
from kernel_tools.sources.result_size import too_long
from kernel_tools.sql.long_results import short_result
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare

MAX_RESULT_ROWS = 10_000_000


def run(query: Query) -> pa.Table:
    # DuckDB hands over Arrow, and reaches either limit at once.
    is_slow = query.engine.dialect != "duckdb"
    if is_slow and (short := short_result(query, MAX_RESULT_ROWS)) is not None:
        return short
    result = query.engine.fetch(query.sql, query.reads, MAX_RESULT_ROWS + 1)
    if len(result) > MAX_RESULT_ROWS:
        raise too_long(MAX_RESULT_ROWS)
    return result


def probe(sql: str, tables: Sequence[Table]) -> tuple[int, ...]:
    """The one row of counts that a probe returns."""
    return counts(prepare(sql, tables, ONTOLOGY_DIALECT))


def counts(query: Query) -> tuple[int, ...]:
    return tuple(int(column[0].as_py() or 0) for column in run(query).columns)


def to_frame(result: pa.Table) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for name, values in zip(result.column_names, result.columns, strict=True):
        while name in columns:
            name += "_"
        try:
            columns[name] = _to_series(values)
        except (ValueError, OverflowError, pa.ArrowNotImplementedError) as error:
            raise QueryError(
                f"The column {name} holds a value that pandas cannot. Leave it out, or cast it "
                "to text."
            ) from error
    return pd.DataFrame(columns, copy=False)


def _to_series(values: pa.ChunkedArray) -> object:
    if pa.types.is_decimal(values.type):
        if values.type.scale:
            values = values.cast(pa.string()).cast(pa.float64())
        else:
            # DuckDB sums integers into 128 bits, which only Python's own integers can hold.
            try:
                values = values.cast(pa.int64())
            except pa.ArrowInvalid:
                return pd.Series(
                    [v if v is None else int(v) for v in values.to_pylist()], dtype=object
                )
    if pa.types.is_interval(values.type):
        return pd.Series([span and _timedelta(span) for span in values.to_pylist()], dtype="m8[us]")
    if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
        values = _within_the_calendar(values)
    # As floats, large identifiers beside a missing value would lose digits.
    nullable = pa.types.is_integer(values.type) and values.null_count
    whole = pd.UInt64Dtype() if values.type == pa.uint64() else pd.Int64Dtype()
    types = (lambda _: whole) if nullable else None
    # A copy, since the caller may edit it and Arrow's memory is read-only.
    return values.to_pandas(date_as_object=False, types_mapper=types).copy()


def _within_the_calendar(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """DuckDB's 'infinity' is the largest number of its type. It becomes the last day there is."""
    kind = values.type
    if getattr(kind, "unit", None) == "ns":
        return values
    stored = pa.int32() if kind.bit_width == 32 else pa.int64()
    numbers, infinity = values.cast(stored), 2 ** (kind.bit_width - 1) - 1
    # With a time zone, the first day could be the one before it.
    days = pa.array([date(1, 1, 2 if getattr(kind, "tz", None) else 1), date.max])
    first, last = days.cast(kind).cast(stored)
    low, high = (end.as_py() or 0 for end in pc.min_max(numbers).values())
    if first.as_py() <= low and high < last.as_py():
        return values
    numbers = pc.if_else(pc.equal(numbers, infinity), last, numbers)
    values = pc.if_else(pc.equal(numbers, -infinity), first, numbers).cast(kind)
    pc.min_max(values).as_py()  # Overflows on any other year that Python lacks.
    return values


def _timedelta(span: pa.MonthDayNano) -> pd.Timedelta:
    """DuckDB counts a month as 30 days, when it makes one from a number of days."""
    return pd.Timedelta(days=30 * span.months + span.days, nanoseconds=span.nanoseconds)
