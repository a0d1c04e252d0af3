"""What a question's conditions apply to: each row, each value's rows, or related rows."""

from itertools import combinations

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import JoinTree
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    NoPlanError,
    Place,
    Related,
    exclude_each_other,
    negate,
    places_in,
    tests_in,
)
from evo_jupyter.planner.tables import Tables


class Filters:
    """`by_value`: the question is about values that repeat in the root's rows, not about rows."""

    def __init__(self, clauses: Clauses, root: Place, by_value: bool, tables: Tables) -> None:
        self._clauses, self._root, self._by_value, self._tables = clauses, root, by_value, tables
        self._conditions: list[Condition] = []
        self.related: list[Related] = []
        items = clauses.conditions
        if any(item.has(Mark.EITHER) for item in items) and any(i.led_by("and") for i in items):
            raise NoPlanError("“and” and “or” together can be read in two ways.")
        for item in items:
            self._add(item)
        for scope in clauses.absences:
            self._add_absence(scope)

    @property
    def conditions(self) -> list[Condition]:
        """In "bought tea but never cups", dropping the other rows first would hide the cups."""
        subjects = [test.subject for test in tests_in(*self._conditions)]
        counted = [s.where for s in subjects if isinstance(s, Measure) and s.where]
        return [
            self._in_some_row(c) if any(exclude_each_other(c, other) for other in counted) else c
            for c in self._conditions
        ]

    def _add(self, item: Item) -> None:
        assert item.condition is not None
        condition, places = item.condition, places_in(item.condition)
        is_many = not all(map(JoinTree(self._root, places, self._tables).is_single, places))
        is_missing = item.test and item.test.checks == ("IS NULL",) and not item.test.negated
        if is_many and is_missing and not item.has(Mark.WALKED):
            raise NoPlanError("I cannot tell whether the value or the related row is missing.")
        if item.has(Mark.NEGATED):
            self._add_negated(item, condition, is_many)
            return
        clashes = any(exclude_each_other(condition, other) for other in self._conditions)
        means_each = item.has(Mark.ALL_OF) or (clashes and item.led_by("and", "but"))
        says_both = any(i.led_by("both") for i in (item, *self._clauses.mentions))
        each: list[Condition] = [*item.members] if item.has(Mark.ALL_OF) else [condition]
        if item.has(Mark.LABEL) and item.lead <= {"of", "in"} and self._has_one_root(places[0]):
            # "The makers of Tea and Coffee" are not only those who make both.
            self._conditions.append(condition)
        elif means_each and is_many:
            self.related += (Related((), (part,)) for part in each)
        elif (
            means_each and self._by_value and (clashes or says_both or item.led_by("with", "verb"))
        ):
            self._conditions += map(self._in_some_row, each)
        elif clashes or (means_each and says_both):
            raise NoPlanError("one row cannot hold both of those values.")
        else:
            self._conditions.append(condition)

    def _has_one_root(self, place: Place) -> bool:
        return place != self._root and self._root in self._tables.pointed_at(place)

    def _add_negated(self, item: Item, condition: Condition, is_many: bool) -> None:
        """To have never bought tea is about all of one's orders; to be "not tea", about one."""
        is_never = item.has(Mark.NEVER) or item.led_by("but")
        earlier = (m.where for m in self._clauses.mentions if m.start < item.start)
        if is_many and (is_never or not set(earlier) & set(places_in(condition))):
            self.related.append(Related((), (condition,), negated=True))
        elif self._by_value and is_never:
            if any(
                n.tag == "field" and self._tables.is_reference(n.ref) for n in self._clauses.shown
            ):
                raise NoPlanError("I cannot tell whether those with no rows at all are meant too.")
            self._conditions.append(self._in_no_row(condition))
        elif not is_many and any(exclude_each_other(condition, c) for c in self._conditions):
            # What is in Oslo is not in Lima anyway, so something else was meant.
            raise NoPlanError("I cannot tell what the negation is to leave out.")
        else:
            self._conditions.append(negate(condition))

    def _add_absence(self, scope: list[Item]) -> None:
        places = tuple(item.where for item in scope if item.tag == "entity")
        tests = tuple(item.condition for item in scope if item.condition)
        is_tangled = len(set(places)) < len(places) or any(i.has(Mark.ALL_OF) for i in scope)
        if is_tangled or any(exclude_each_other(a, b) for a, b in combinations(tests, 2)):
            raise NoPlanError("I cannot tell how far the negation reaches.", final=True)
        if not self._by_value:
            self.related.append(Related(places, tests, negated=True))
        elif set(places) == {self._root} and tests:
            self._conditions.append(self._in_no_row(Junction("AND", tests)))
        else:
            raise NoPlanError("I cannot tell whether rows or their values should lack that.")

    def _in_some_row(self, condition: Condition) -> Condition:
        return predicates.compares(Measure("count", self._root, where=condition), ">", 0)

    def _in_no_row(self, condition: Condition) -> Condition:
        return predicates.compares(Measure("count", self._root, where=condition), "=", 0)
