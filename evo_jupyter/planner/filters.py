"""Settles what a question's conditions apply to: which time column, and which related rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from evo_jupyter.planner import predicates
from evo_jupyter.planner.clauses import Clauses
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.joins import JoinTree
from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    NoPlanError,
    Place,
    Ref,
    Related,
    negate,
    places_in,
    tests_in,
)
from evo_jupyter.planner.tables import Tables
from kernel_tools.signals.span import time_span

_MAX_YEARS_OFFERED = 4


@dataclass(frozen=True)
class Filters:
    conditions: tuple[Condition, ...]
    related: tuple[Related, ...]


def time_columns(near: list[Place], tables: Tables) -> list[Ref]:
    """The event times of the first of these places that has any, or else of what it points at."""
    level = near
    for _ in range(3):
        for place in level:
            if times := tables.event_times(place):
                return times
        parents = (
            Place(join.to_table)
            for place in level
            for join in tables.joins(place.table)
            if join.table == place.table != join.to_table
        )
        level = list(dict.fromkeys(parents))
        if found := [ref for place in level for ref in tables.event_times(place)]:
            return found
    raise NoPlanError(f"{near[0].table} has no date to go by." if near else "no table is named.")


def date_periods(clauses: Clauses, focus: list[Place], tables: Tables) -> Iterator[Clauses]:
    """Turn each period into a condition, once for each way of reading them."""
    lists = [clauses.conditions, *clauses.absences]
    periods = [item for items in lists for item in items if item.tag == "period"]
    nouns = [*clauses.mentions, *(i for scope in clauses.absences for i in scope if i.place)]
    choices = [list(_dated(period, nouns, focus, tables)) for period in periods]
    for chosen in product(*choices):
        dated = dict(zip(periods, chosen, strict=True))
        conditions, *absences = ([dated.get(item, item) for item in items] for items in lists)
        yield replace(clauses, conditions=_alternative_periods(conditions), absences=absences)


def _dated(item: Item, nouns: list[Item], focus: list[Place], tables: Tables) -> Iterator[Item]:
    assert item.period is not None
    before = [noun.where for noun in nouns if noun.start < item.start and "named" not in noun.marks]
    refs = [item.ref] if item.value else time_columns([*before[-1:], *focus], tables)
    for ref in refs:
        if not item.value and item.led_by("verb") and not tables.is_plain_time(ref):
            raise NoPlanError(f"nothing says that {ref.name} is the date which the question means.")
        for period in _in_which_years(item.period, ref, tables):
            test = predicates.during(ref, period, item.meaning)
            yield item.but(tag="condition", condition=test, value=None)


def _in_which_years(period: Period, ref: Ref, tables: Tables) -> list[Period]:
    """A month with no year is each such month that the data reaches."""
    table = tables.box.by_name[ref.place.table]
    span = time_span(table, ref.column) if period.any_year and ref.column else None
    if span is None:
        return [period]
    dated = (period.in_year(year) for year in range(span.last.year, span.first.year - 1, -1))
    reached = [each for each in dated if each.start <= span.last and each.end > span.first]
    return reached[:_MAX_YEARS_OFFERED] or [period]


def _alternative_periods(conditions: list[Item]) -> list[Item]:
    """ "In 2023 and 2024" cannot mean both at once."""
    merged: list[Item] = []
    for item in conditions:
        last = merged[-1] if merged else None
        is_period = item.period and last and last.period and item.led_by("or", "and", "comma")
        if (
            is_period
            and last
            and last.condition
            and item.test
            and (item.led_by("or") or not (item.meaning or last.meaning))
        ):
            members = (*(last.members or tests_in(last.condition)), item.test)
            marks = last.marks | ({"all_of"} if item.led_by("and") else set())
            merged[-1] = last.but(condition=Junction("OR", members), members=members, marks=marks)
        elif item.period and last and last.period and last.end == item.start:
            raise NoPlanError("two periods stand side by side.")
        elif item.led_by("or"):
            raise NoPlanError("I cannot tell how far the “or” reaches.")
        else:
            merged.append(item)
    return merged


def scope_filters(clauses: Clauses, root: Place, by_value: bool, tables: Tables) -> Filters:
    """`by_value`: the question is about values that repeat in the root's rows, not about rows."""
    conditions: list[Condition] = []
    related: list[Related] = []
    _check_precedence(clauses.conditions)
    for item in clauses.conditions:
        assert item.condition is not None
        places = places_in(item.condition)
        tree = JoinTree(root, places, tables)
        is_many = not all(map(tree.is_single, places))
        means_each = "all_of" in item.marks and "negated" not in item.marks
        is_repeat = item.led_by("and", "but") and any(
            _clashes(item.condition, c) for c in conditions
        )
        if is_many and item.test and item.test.checks == ("IS NULL",) and not item.test.negated:
            raise NoPlanError("I cannot tell whether the value or the related row is missing.")
        if "negated" in item.marks:
            is_named = any(m.where in places and m.start < item.start for m in clauses.mentions)
            is_absence = "does_not" in item.marks or item.led_by("but") or not is_named
            if is_many and is_absence:
                related.append(Related((), (item.condition,), negated=True))
            elif by_value and ("does_not" in item.marks or item.led_by("but")):
                conditions.append(_rows_meeting(item.condition, root, "="))
            else:
                conditions.append(negate(item.condition))
        elif is_repeat and by_value and not is_many:
            conditions.append(_rows_meeting(item.condition, root, ">"))
        elif is_many and (means_each or is_repeat):
            related += (Related((), (test,)) for test in item.members or [item.condition])
        elif means_each and by_value and (item.led_by("both") or item.lead & {"with", "verb"}):
            conditions += (_rows_meeting(test, root, ">") for test in item.members)
        elif (item.led_by("both") and means_each) or any(
            _clashes(item.condition, c) for c in conditions
        ):
            raise NoPlanError("one row cannot hold both of those values.")
        else:
            conditions.append(item.condition)
    for scope in clauses.absences:
        places = [item.where for item in scope if item.tag == "entity"]
        tests = tuple(item.condition for item in scope if item.condition)
        if by_value and set(places) == {root} and tests:
            conditions.append(_rows_meeting(Junction("AND", tests), root, "="))
        elif by_value:
            raise NoPlanError(
                "the planner cannot tell whether rows or their values should lack that."
            )
        else:
            related.append(Related(tuple(places), tests, negated=True))
    return Filters(tuple(_lift(conditions, root)), tuple(related))


def _rows_meeting(condition: Condition, root: Place, operator: str) -> Condition:
    return predicates.compares(Measure("count", root, where=condition), operator, 0)


def _lift(conditions: list[Condition], root: Place) -> Iterator[Condition]:
    """In "bought tea but never cups", dropping the other rows first would hide the cups."""
    counted = [
        test.subject.where
        for test in tests_in(*conditions)
        if isinstance(test.subject, Measure) and test.subject.where
    ]
    for condition in conditions:
        hides = any(_clashes(condition, other) for other in counted)
        yield _rows_meeting(condition, root, ">") if hides else condition


def _clashes(a: Condition, b: Condition) -> bool:
    """No one row could pass both."""
    return any(
        x.subject == y.subject
        and not (x.negated or y.negated)
        and (max(x.low, y.low) > min(x.high, y.high) or bool(x.equals and y.equals and x != y))
        for x, y in product(tests_in(a), tests_in(b))
    )


def _check_precedence(conditions: list[Item]) -> None:
    if any("either" in item.marks for item in conditions) and any(
        item.led_by("and") for item in conditions
    ):
        raise NoPlanError("“and” and “or” together can be read in two ways.")
