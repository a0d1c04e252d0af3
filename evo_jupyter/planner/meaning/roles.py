"""Once a table is named in one role, the question's other words about it mean that role too."""

from collections.abc import Iterator

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import Place, Ref, is_aggregate, moved, places_in
from evo_jupyter.planner.tables import Tables


def share_roles(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    named = {item.where for item in (*clauses.nouns, *clauses.mentions) if item.tag == "entity"}
    times_named = [place.table for place in named].count
    roles = {
        Place(place.table): place
        for place in named
        if place.via and place.via.table != place.table and times_named(place.table) == 1
    }
    swaps: dict[Item, Item | None] = {}
    for item in (*clauses.nouns, *clauses.conditions) if roles else ():
        if isinstance(item.value, Ref) and item.where in roles:
            swaps[item] = item.but(value=item.ref.at(roles[item.where]))
        elif item.condition and not is_aggregate(item.condition):
            place, *others = places_in(item.condition)
            if place in roles and not others:
                swaps[item] = item.but(condition=moved(item.condition, roles[place]))
    yield clauses.swapped(swaps) if swaps else clauses
