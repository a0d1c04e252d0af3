"""Makes sure that something is asked for, and that every noun has a part in it."""

from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import COORDINATES, Item, Mark
from evo_jupyter.planner.plan import Measure, NoPlanError, Place, Ref, tests_in
from evo_jupyter.planner.tables import Tables


def settle_request(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    if clauses.words.keys() & {"who", "when"}:
        raise NoPlanError("I cannot tell which column “who” or “when” asks for.")
    if not (clauses.shown or clauses.measures):
        clauses = clauses.plus("shown", *_implied_by_a_verb(clauses, tables))
    if "outer" in clauses.words and not clauses.measures:
        raise NoPlanError("I cannot tell what is to be averaged.")
    if clauses.measures:
        clauses = _with_measures(clauses)
    elif clauses.rank:
        clauses = clauses if clauses.shown else _what_is_ranked(clauses, clauses.rank)
    else:
        clauses = _as_a_list(clauses, tables)
    if clauses.rank and not (clauses.shown or clauses.measures):
        raise NoPlanError("the question does not say what is to be ranked. Begin with “Which …”.")
    if not (clauses.shown or clauses.measures):
        raise NoPlanError("the question does not say what is to be shown.")
    yield clauses


def _implied_by_a_verb(clauses: Clauses, tables: Tables) -> list[Item]:
    """What "what depends on it?" or "what does Ada own?" asks for."""
    for item in clauses.conditions:
        if item.condition and item.has(Mark.WALKED | Mark.VERBAL):
            test = next(tests_in(item.condition))
            place, noun = test.subject.place, Item("entity", item.start, item.end)
            thing = Place(place.via.table) if place.via else place
            if tables.labels(thing):
                return [noun.but(place=thing)]
            if item.has(Mark.WALKED):
                return [noun.but(tag="field", value=test.subject)]
    return []


def _with_measures(clauses: Clauses) -> Clauses:
    for item in clauses.measures if clauses.shown and not clauses.rank else ():
        if item.start > clauses.shown[0].start and not item.lead & (COORDINATES | {"with", "ask"}):
            raise NoPlanError("I cannot tell how the list and the total belong together.")
    extremes = [m for m in clauses.measures if m.has(Mark.EXTREME)]
    if (
        extremes
        and clauses.shown
        and not (clauses.groups or clauses.rank)
        and extremes[0].start < clauses.shown[0].start
    ):
        raise NoPlanError("I cannot tell whether one row is wanted, or one for each group.")
    # "The average amount per order" is over all orders.
    first = clauses.measures[0].measure
    rows = [g for g in clauses.groups if g.place == first.place and g.led_by("per")]
    if first.function == "sum" and rows and len(clauses.groups) > 1:
        # So is "the amount per order, by country".
        each = {m: m.as_measure(replace(m.measure, function="avg")) for m in clauses.measures}
        if all(item.measure.function == "sum" for item in each):
            return clauses.swapped({**each}).without(*rows)
    return clauses.without(*rows) if first.function == "avg" else clauses


def _what_is_ranked(clauses: Clauses, rank: Item) -> Clauses:
    groups = clauses.groups
    if groups and isinstance(rank.value, Measure) and all(g.led_by("per", "by") for g in groups):
        return clauses.but(shown=groups, groups=[])
    for item in clauses.conditions if rank.number is None else ():
        if item.members and item.test and not item.has(Mark.ALL_OF):
            # "More red or blue cars?" asks for the colour.
            return clauses.but(
                shown=[
                    item.but(tag="field", value=item.test.subject, condition=None, marks=Mark.NONE)
                ]
            )
    if isinstance(rank.value, Ref) and rank.has(Mark.IMPLIED):
        return clauses.but(shown=[rank.but(tag="entity", place=rank.where, value=None)])
    is_list_of_values = isinstance(rank.value, Ref) and rank.number
    return clauses.but(shown=[rank.but(tag="field")]) if is_list_of_values else clauses


def _as_a_list(clauses: Clauses, tables: Tables) -> Clauses:
    """With nothing to add up, "for each customer" just says whose rows are listed."""
    if any(
        g.led_by("by") and g.tag == "field" and g.ref.kind != "dimension" for g in clauses.groups
    ):
        raise NoPlanError("I cannot tell whether to sort or to group.")
    named = {i.where for i in clauses.shown if i.tag == "field" and tables.is_identifying(i.ref)}
    owners = [g for g in clauses.groups if g.led_by("of") and g.place in named]
    shown = [*(group for group in clauses.groups if group not in owners), *clauses.shown]
    return clauses.but(shown=shown, groups=[]).plus("mentions", *(g.after("of") for g in owners))
