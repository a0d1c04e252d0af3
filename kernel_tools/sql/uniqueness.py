"""Whether some columns tell a table's rows apart, proven once for each state of the table."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.arrow import ArrowTable
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe

_MAX_SPAN_PER_ROW = 16
_BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Uniqueness:
    probe: str
    filled: int
    distinct: int

    def __bool__(self) -> bool:
        return self.filled == self.distinct


@once_per_table
def uniqueness(table: Table, columns: tuple[str, ...]) -> Uniqueness:
    """Whether no two rows share these columns' values. Rows that lack one do not count."""
    names = [quoted(column) for column in columns]
    present = " AND ".join(f"{name} IS NOT NULL" for name in names)
    sql = (
        f"SELECT SUM(n), COUNT(*) FROM (SELECT COUNT(*) AS n FROM {quoted(table.name)} "
        f"WHERE {present} GROUP BY {', '.join(names)})"
    )
    counts = _without_a_scan(table, columns) or table.engine.recall(
        sql, {table: columns}, lambda: _ticked_off(table, columns) or probe(sql, [table])
    )
    return Uniqueness(sql, *counts)


def needs_a_vast_scan(table: Table, columns: tuple[str, ...]) -> bool:
    """Whether `uniqueness` would read through a table that is too large to be read unasked."""
    is_known = (uniqueness, columns) in table.facts or _without_a_scan(table, columns)
    return table.profile.is_vast and not is_known


def _without_a_scan(table: Table, columns: tuple[str, ...]) -> tuple[int, int] | None:
    profile, seen = table.profile, table.profile.columns[columns[0]]
    # The profile has already counted a small table, and one repeat in a sample settles it.
    if len(columns) == 1 and (profile.complete or seen.distinct < seen.filled):
        return seen.filled, seen.distinct
    if columns in table.enforced_keys and (columns == table.primary_key or profile.is_vast):
        rows = profile.rows if columns == table.primary_key else seen.filled
        return rows, rows
    return None


def _ticked_off(table: Table, columns: tuple[str, ...]) -> tuple[int, int] | None:
    """Serial numbers in memory are counted with a flag for each, far sooner than by hashing."""
    if not isinstance(table, ArrowTable) or len(columns) > 1:
        return None
    values = table.column(columns[0]).values
    if not pa.types.is_signed_integer(values.type) or not len(values := values.drop_null()):
        return None
    low, high = (end.as_py() for end in pc.min_max(values).values())
    if high - low > _MAX_SPAN_PER_ROW * len(values):
        return None
    is_seen = np.zeros(high - low + 1, bool)
    for start in range(0, len(values), _BATCH_ROWS):
        is_seen[values[start : start + _BATCH_ROWS].to_numpy().astype(np.int64) - low] = True
    return len(values), int(np.count_nonzero(is_seen))
