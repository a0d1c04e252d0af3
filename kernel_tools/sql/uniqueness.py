"""Whether some columns tell a table's rows apart, proven once for each state of the table."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe


@dataclass(frozen=True)
class Uniqueness:
    probe: str
    filled: int
    distinct: int

    def __bool__(self) -> bool:
        return self.filled == self.distinct


_proven: WeakKeyDictionary[Table, dict[tuple[str, ...], Uniqueness]] = WeakKeyDictionary()


def uniqueness(table: Table, columns: tuple[str, ...]) -> Uniqueness:
    """Whether no two rows share these columns' values. Rows that lack one do not count."""
    known = _proven.setdefault(table, {})
    if columns not in known:
        names = [quoted(column) for column in columns]
        present = " AND ".join(f"{name} IS NOT NULL" for name in names)
        sql = (
            f"SELECT SUM(n), COUNT(*) FROM (SELECT COUNT(*) AS n FROM {quoted(table.name)} "
            f"WHERE {present} GROUP BY {', '.join(names)})"
        )
        seen = table.profile.columns[columns[0]]
        # The profile has already counted a small table, and one repeat in a sample settles it.
        settled = len(columns) == 1 and (table.profile.complete or seen.distinct < seen.filled)
        counts = (seen.filled, seen.distinct) if settled else probe(sql, [table])
        known[columns] = Uniqueness(sql, *counts)
    return known[columns]
