"""Keys: which columns tell a table's rows apart."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from evo_jupyter.builder.naming import CODE_WORDS, ID_WORDS, entity_words, is_id, without_id
from kernel_tools.abbreviations import readable
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe
from kernel_tools.words import singulars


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


def row_key(table: Table) -> tuple[str, ...]:
    """The declared key, or the column that is named like one, if the data bears it out."""
    own = [(name,) for name in table.columns if _is_own_id(table, name)]
    first = [(name,) for name in table.columns[:1] if _may_be_key(name)]
    for columns in filter(None, [table.primary_key, *own, *first]):
        proof = uniqueness(table, columns)
        if proof and proof.filled == table.profile.rows:
            return columns
    return ()


def _is_own_id(table: Table, column: str) -> bool:
    parts = singulars(readable(column))
    thing = without_id(parts)
    if not thing:
        return bool(ID_WORDS.intersection(parts))
    return _may_be_key(column) and thing == singulars(entity_words(table))[-len(thing) :]


def _may_be_key(column: str) -> bool:
    return is_id(column) or bool(CODE_WORDS.intersection(readable(column)[-1:]))
