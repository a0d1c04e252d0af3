"""A stretch of a question with one meaning. Rules merge items until a plan can be read off."""

from dataclasses import dataclass, replace
from enum import Flag, auto
from typing import Any

from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import Condition, Measure, Place, Ref, Test, Value

BREAKS = frozenset({"and", "or", "but", "comma", "stop", "versus"})
COORDINATES = frozenset({"and", "comma"})
ATTACHES = frozenset({"with", "that", "verb", "made"})
PREPOSITIONS = frozenset({"of", "in", "from", "to", "by", "named"})


class Mark(Flag):
    """What the wording shows about an item, beyond its meaning."""

    NONE = 0
    # Of nouns.
    PLURAL = auto()
    VERBAL = auto()  # A verb that points at a term: "hired".
    ACTION = auto()  # A verb that stands for a quantity: "spent", "earns".
    SALE = auto()  # A verb of buying or selling.
    SOLD = auto()
    WHO = auto()
    AGENT = auto()  # Known by what they do: "committer", "most active".
    GENERIC = auto()  # A word that many tables have a column for: "name", "id".
    QUALIFIER = auto()  # "customer" in "customer country".
    OWNED = auto()  # Stands for its row: "customer name".
    NAMED = auto()  # A particular row follows: "order 17".
    EVERY = auto()  # Follows "all".
    LISTED = auto()  # A quantity that is asked for with "list".
    WHOLE = auto()  # All of its columns are asked for.
    ARTICLE = auto()  # Follows "the" or "a", so it is no part of the noun before it.
    BY_COLUMN = auto()  # Rows that are called by a column: "of players", for `player`.
    SUMMED = auto()  # Asked for as a total: "how many units".
    ADVERB = auto()  # "Monthly", which groups wherever it stands.
    # Of values and conditions.
    WEAK = auto()  # May match by chance, so a preposition must lead it.
    NEEDS_FIELD = auto()  # Is a value only beside the name of its column.
    LABEL = auto()  # The name of a row.
    FULL_NAME = auto()
    ADJECTIVE = auto()  # Stood before its noun.
    PREDICATE = auto()  # Ends a clause, as its verb: "what share of users churned".
    ALL_OF = auto()  # A list joined by "and".
    VERSUS = auto()
    EITHER = auto()
    NEGATED = auto()
    NEVER = auto()  # The negation is of a verb: "did not buy".
    WALKED = auto()  # Holds for the rows that a walk reached.
    OVERALL = auto()  # A comparison with an average.
    REPEATS = auto()  # Asks for the values that occur more than once.
    EVENT = auto()  # Says that something took place, and so which date is meant: "hires".
    UNDATED = auto()  # An event that says nothing unless a period goes with it: "new".
    # Of measures, rankings and sort keys.
    DISTINCT = auto()
    UNNAMED = auto()  # A count that does not say of what.
    EXTREME = auto()  # "The highest price", which may yet turn out to rank.
    IMPLIED = auto()  # "The cheapest", which does not name its field.
    ALPHABETICAL = auto()
    BEST_FIRST = auto()
    NTH = auto()  # Its number is a place in the ranking: "second highest".


@dataclass(frozen=True, slots=True)
class Item:
    tag: str
    start: int
    end: int
    cost: float = 1.0
    lead: frozenset[str] = frozenset()
    """The glue between the item before and this one."""
    marks: Mark = Mark.NONE
    meaning: str = ""
    """Which one of its tag it is: "avg" for an aggregate, ">" for a comparison."""
    about: frozenset[str] = frozenset()
    """The qualities that an adjective can describe. Empty when it suits any."""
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

    def but(self, **changes: Any) -> "Item":
        return replace(self, **changes)

    def marked(self, marks: Mark, when: object = True) -> "Item":
        return replace(self, marks=self.marks | marks) if when else self

    def unmarked(self, marks: Mark) -> "Item":
        return replace(self, marks=self.marks & ~marks)

    def has(self, marks: Mark) -> bool:
        """Any of them."""
        return bool(self.marks & marks)

    def after(self, *glue: str) -> "Item":
        return replace(self, lead=frozenset(glue))

    def led_by(self, *glue: str) -> bool:
        return not self.lead.isdisjoint(glue)

    def through(self, last: "Item", tag: str | None = None, **changes: Any) -> "Item":
        """This item stretched over `last`."""
        return replace(self, tag=tag or self.tag, end=max(self.end, last.end), **changes)

    def from_start_of(self, first: "Item", **changes: Any) -> "Item":
        return replace(self, start=first.start, lead=first.lead, **changes)

    def as_measure(self, measure: Measure) -> "Item":
        return replace(self, tag="measure", value=measure, place=None)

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

    @property
    def is_quantity(self) -> bool:
        return self.tag == "measure" or (self.tag == "field" and self.ref.kind == "measure")


def is_time_of_day(item: Item) -> bool:
    return bool(item.period and item.period.clock)
