"""Proving the key of a vast table means reading all of it, so that waits until a join is wanted."""

from collections.abc import Collection
from weakref import WeakSet

from evo_jupyter.builder.join_candidates import Candidate
from evo_jupyter.builder.relevance import Relevance
from kernel_tools.sources.base import Table
from kernel_tools.sources.values import values_of
from kernel_tools.sql.uniqueness import needs_a_vast_scan
from kernel_tools.words import words

_LONGEST_VALUE = 3


class VastKeys:
    def __init__(self) -> None:
        self._wanted: WeakSet[Table] = WeakSet()

    def hear(self, built: Collection[Table], text: str | None) -> bool:
        """True if no one table has all that `text` mentions, and the way may need a new key."""
        waiting = {t for t in built if t.profile.is_vast and t not in self._wanted}
        if waiting and text is not None:
            relevance = Relevance(list(built))
            holders = relevance.holders(text) + _holding_values(built, text)
            is_joined = bool(holders) and not set.intersection(*holders)
            near = {*relevance.about(text), *(table for each in holders for table in each)}
            waiting &= near if is_joined else set()
        self._wanted |= waiting
        return bool(waiting)

    def must_wait(self, candidate: Candidate) -> bool:
        own, table = candidate.table, candidate.to_table
        # A join to another source may be proven by looking its keys up in the whole table.
        if candidate.is_across and own.profile.is_vast and own not in self._wanted:
            return True
        return table not in self._wanted and needs_a_vast_scan(table, candidate.to_columns)


def _holding_values(tables: Collection[Table], text: str) -> list[set[Table]]:
    said = words(text)
    phrases = {said[at : at + n + 1] for at in range(len(said)) for n in range(_LONGEST_VALUE)}
    each = ({table for table in tables if any(values_of(table).find(p))} for p in phrases)
    return list(filter(None, each))
