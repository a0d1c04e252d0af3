"""A question's items, sorted by the part that they play."""

from dataclasses import dataclass, field, replace
from typing import Any

from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import is_aggregate


@dataclass(frozen=True)
class Clauses:
    shown: list[Item] = field(default_factory=list)
    measures: list[Item] = field(default_factory=list)
    groups: list[Item] = field(default_factory=list)
    mentions: list[Item] = field(default_factory=list)
    """Tables that are named without being asked for."""
    conditions: list[Item] = field(default_factory=list)
    """Conditions and periods."""
    absences: list[list[Item]] = field(default_factory=list)
    """What follows each "no" or "never"."""
    order: list[Item] = field(default_factory=list)
    words: dict[str, Item] = field(default_factory=dict)
    """The operators that bear on the whole question, by tag."""

    @property
    def nouns(self) -> list[Item]:
        """What is shown or grouped by, in the question's order."""
        return sorted([*self.shown, *self.groups], key=lambda item: item.start)

    @property
    def rank(self) -> Item | None:
        return self.words.get("rank")

    @property
    def tested_totals(self) -> list[Item]:
        return [item for item in self.conditions if item.condition and is_aggregate(item.condition)]

    def but(self, **changes: Any) -> "Clauses":
        return replace(self, **changes)

    def swapped(self, swaps: dict[Item, Item | None]) -> "Clauses":
        """With these items replaced wherever they stand, or dropped for None."""

        def swap(part: list[Item]) -> list[Item]:
            return [new for item in part if (new := swaps.get(item, item))]

        parts = ("shown", "measures", "groups", "mentions", "conditions", "order")
        return self.but(
            **{part: swap(getattr(self, part)) for part in parts},
            absences=list(map(swap, self.absences)),
            words={item.tag: item for item in swap(list(self.words.values()))},
        )

    def plus(self, part: str, *items: Item) -> "Clauses":
        if part == "words":
            return self.but(words=self.words | {item.tag: item for item in items})
        return self.but(**{part: [*getattr(self, part), *items]})

    def without(self, *items: Item | None) -> "Clauses":
        return self.swapped(dict.fromkeys(filter(None, items)))
