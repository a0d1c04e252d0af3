"""Statistics of a table's columns, taken from its first rows."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.ontology.records import ValueType

SAMPLE_ROWS = 50_000
MAX_SCANNED_ROWS = 1_000_000
"""A server is not made to read further than this, unless a question needs it."""


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    type: ValueType
    filled: int
    distinct: int
    low: float | None
    high: float | None
    texts: pa.Array | None
    """The distinct values of a text column."""
    is_decimal: bool = False
    has_fractions: bool = False

    @property
    def numeric(self) -> bool:
        return self.type in ("integer", "number")

    @property
    def temporal(self) -> bool:
        return self.type in ("date", "timestamp")

    @property
    def looks_unique(self) -> bool:
        return 0 < self.filled == self.distinct


@dataclass(frozen=True)
class Profile:
    rows: int
    columns: dict[str, ColumnProfile]
    is_vast: bool = False
    """It has more than MAX_SCANNED_ROWS on a server, and `rows` is only an estimate."""

    @property
    def complete(self) -> bool:
        """Every row was seen. A sample can suggest a key or an absence, never prove it."""
        return self.rows <= SAMPLE_ROWS

    @property
    def size(self) -> str:
        if not self.is_vast:
            return f"{self.rows:,} rows"
        is_estimated = self.rows > MAX_SCANNED_ROWS + 1
        return f"about {self.rows:,} rows" if is_estimated else f"over {MAX_SCANNED_ROWS:,} rows"


def profile_column(name: str, sample: pa.ChunkedArray, kind: ValueType) -> ColumnProfile:
    filled = len(sample) - sample.null_count
    if kind in ("duration", "other"):
        return ColumnProfile(name, kind, filled, 0, None, None, None)
    distinct = pc.unique(sample).drop_null()
    low = high = None
    if value_type(sample.type) in ("integer", "number") and filled:
        low, high = (float(end.as_py()) for end in pc.min_max(distinct).values())
    is_decimal = pa.types.is_decimal(sample.type)
    texts = distinct if kind == "text" else None
    has_fractions = pa.types.is_floating(sample.type) and _has_fractions(distinct)
    return ColumnProfile(
        name, kind, filled, len(distinct), low, high, texts, is_decimal, has_fractions
    )


def _has_fractions(numbers: pa.Array) -> bool:
    values = numbers.to_numpy()
    return bool((values != values.round()).any())


def value_type(arrow: pa.DataType) -> ValueType:
    kinds = pa.types
    if kinds.is_integer(arrow):
        return "integer"
    if kinds.is_floating(arrow) or kinds.is_decimal(arrow):
        return "number"
    if kinds.is_string(arrow) or kinds.is_large_string(arrow):
        return "text"
    if kinds.is_boolean(arrow):
        return "boolean"
    if kinds.is_date(arrow):
        return "date"
    if kinds.is_duration(arrow) or kinds.is_interval(arrow):
        return "duration"
    return "timestamp" if kinds.is_timestamp(arrow) else "other"
