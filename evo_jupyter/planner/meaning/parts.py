"""Totals of different rows, side by side: "orders and refunds by month".

Each part is planned as a question of its own, with the groups and conditions that they share.
"""

from collections import defaultdict
from dataclasses import replace

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import COORDINATES, Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.plan import TWO_TABLES, NoPlanError, Place, Plan, places_in
from evo_jupyter.planner.tables import Tables
from kernel_tools.signals.events import dating_of

Adjectives = dict[Item, tuple[Item, ...]]
"""The conditions that each total has to itself."""


def ways_to_part(clauses: Clauses, tables: Tables) -> list[list[Clauses]]:
    if len(clauses.measures) < 2:
        return [[clauses]]
    return [_parts(clauses, adjectives, tables) for adjectives in _own_adjectives(clauses)]


def _parts(clauses: Clauses, adjectives: Adjectives, tables: Tables) -> list[Clauses]:
    """One for each table that is measured, and for each total that has an adjective of its own."""
    parts: dict[tuple[Place, tuple[Item, ...]], list[Item]] = defaultdict(list)
    for item in clauses.measures:
        parts[item.where, adjectives[item]].append(item)
    owned = [adjective for each in adjectives.values() for adjective in each]
    # The totals for each row of a table are roll-ups, which keep the rows that have none.
    is_rolled_up = not owned and any(noun.tag == "entity" for noun in clauses.nouns)
    if len(parts) == 1 or is_rolled_up:
        return [clauses]
    shared = clauses.without(*owned)
    if not _is_a_plain_list(shared):
        raise NoPlanError("the question adds up different rows at once. Ask for each in turn.")
    for place, own in parts:
        _check_it_shares(shared, place, own, tables)
    return [
        shared.but(measures=measures).plus("conditions", *own)
        for (_, own), measures in parts.items()
    ]


def together(first: Plan, *others: Plan) -> Plan:
    if any(len(other.groups) != len(first.groups) for other in others):
        raise NoPlanError(TWO_TABLES)
    return replace(first, beside=others) if others else first


def _own_adjectives(clauses: Clauses) -> list[Adjectives]:
    """ "How many late parcels and their weight" is about late ones only.

    "The weight and number of late parcels" may be too, or may weigh them all.
    """
    inside = {
        item: tuple(c for c in clauses.conditions if item.start <= c.start < item.end)
        for item in clauses.measures
    }
    described = [item for item in inside if inside[item]]
    is_of_the_same_rows = len(described) == 1 and all(
        item.where == described[0].where and item.measure.function != "count"
        for item in inside
        if not inside[item]
    )
    if not is_of_the_same_rows:
        return [inside]
    shared: Adjectives = dict.fromkeys(inside, ())
    is_listed = _is_a_plain_list(clauses.without(*inside[described[0]]))
    return [shared, inside] if is_listed and described[0] != clauses.measures[0] else [shared]


def _is_a_plain_list(clauses: Clauses) -> bool:
    """Nothing stands between the totals, and nothing but groups and conditions goes with them."""
    first, *others = sorted(clauses.measures, key=lambda item: item.start)
    between = (c for c in clauses.conditions if first.start < c.start < others[-1].start)
    is_listed = all(item.lead and item.lead <= COORDINATES for item in others) and not any(between)
    mentions = [item for item in clauses.mentions if not item.has(Mark.QUALIFIER)]
    extras = (clauses.shown, clauses.words, clauses.order, clauses.absences, clauses.tested_totals)
    return is_listed and not (mentions or any(extras))


def _check_it_shares(shared: Clauses, place: Place, own: tuple[Item, ...], tables: Tables) -> None:
    """Each row must be in one group, and pass or fail each condition by itself."""
    tested = places_in(*(item.condition for item in shared.conditions if item.condition))
    grouped = [item.where for item in shared.groups if item.tag != "grain"]
    if not all(is_single(place, other, tables) for other in (*tested, *grouped)):
        raise NoPlanError(TWO_TABLES)
    timed = [i for i in (*shared.groups, *shared.conditions) if i.tag in ("grain", "period")]
    # "Customers and orders in May" is not about those who signed up then.
    is_dated = any(item.has(Mark.EVENT) for item in own) or (
        timed and dating_of(tables.box, tables.box.by_name[place.table])
    )
    if timed and (not is_dated or any(item.value and item.where != place for item in timed)):
        raise NoPlanError(TWO_TABLES)
