"""Running a prepared query, and handing its whole result over as pandas."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from kernel_tools.errors import QueryError
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare

MAX_RESULT_ROWS = 10_000_000


def run(query: Query) -> pa.Table:
    result = query.engine.fetch(query.sql, query.reads, MAX_RESULT_ROWS + 1)
    if len(result) > MAX_RESULT_ROWS:
        raise QueryError(
            f"The result has more than {MAX_RESULT_ROWS:,} rows. Filter or aggregate it."
        )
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
        columns[name] = _to_series(values)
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
    # As floats, large identifiers beside a missing value would lose digits.
    nullable = pa.types.is_signed_integer(values.type) and values.null_count
    types = (lambda _: pd.Int64Dtype()) if nullable else None
    # A copy, since the caller may edit it and Arrow's memory is read-only.
    return values.to_pandas(date_as_object=False, types_mapper=types).copy()


def _timedelta(span: pa.MonthDayNano) -> pd.Timedelta:
    """DuckDB counts a month as 30 days, when it makes one from a number of days."""
    return pd.Timedelta(days=30 * span.months + span.days, nanoseconds=span.nanoseconds)
