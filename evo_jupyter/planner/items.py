"""A stretch of a question with one meaning. Rules merge items until a plan can be read off."""

from dataclasses import dataclass, field, replace
from typing import Any

from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import Condition, Measure, Place, Ref, Test, Value

BREAKS = frozenset({"and", "or", "but", "comma", "stop", "versus"})
COORDINATES = frozenset({"and", "comma"})
ATTACHES = frozenset({"with", "that", "verb", "made"})


@dataclass(frozen=True, slots=True)
class Item:
    tag: str
    start: int
    end: int
    cost: float = 1.0
    lead: frozenset[str] = frozenset()
    """The glue between the item before and this one."""
    meaning: str = ""
    place: Place | None = None
    value: Value | None = None
    condition: Condition | None = None
    members: tuple[Test, ...] = ()
    """The values of a list, each as a test of its own."""
    number: float | None = None
    upper: float | None = None
    unit: str = ""
    period: Period | None = None
    term: str | None = None
    """The id of the term that the words were linked to."""
    marks: frozenset[str] = field(default=frozenset())
    """plural, verbal (a verb that points at a term), qualifier, summed, weak, per_row..."""

    def but(self, **changes: Any) -> "Item":
        return replace(self, **changes)

    def marked(self, *marks: str) -> "Item":
        return replace(self, marks=self.marks.union(marks))

    def through(self, last: "Item", tag: str | None = None, **changes: Any) -> "Item":
        """This item stretched over `last`."""
        return replace(self, tag=tag or self.tag, end=max(self.end, last.end), **changes)

    def from_start_of(self, first: "Item", **changes: Any) -> "Item":
        return replace(self, start=first.start, lead=first.lead, **changes)

    def led_by(self, *glue: str) -> bool:
        return not self.lead.isdisjoint(glue)

    @property
    def where(self) -> Place:
        place = self.place or (self.value.place if self.value else None)
        assert place is not None
        return place

    @property
    def ref(self) -> Ref:
        assert isinstance(self.value, Ref)
        return self.value

    @property
    def measure(self) -> Measure:
        assert isinstance(self.value, Measure)
        return self.value

    @property
    def test(self) -> Test | None:
        return self.condition if isinstance(self.condition, Test) else None
