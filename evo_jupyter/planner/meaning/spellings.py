"""Groups "North", "north " and "NORTH" together, as a filter on that value already does."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables
from kernel_tools.sources.values import values_of
from kernel_tools.sql.names import literal

_MAX_LABELS = 2000
_SHORTEST_WORD = 3
"""Shorter values are codes, in which case may matter."""


def one_spelling(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    is_grouped = clauses.measures or clauses.rank or clauses.tested_totals
    swaps: dict[Item, Item | None] = {}
    for item in clauses.nouns if is_grouped or "distinct" in clauses.words else ():
        if item.tag == "field" and (merged := in_one_spelling(item.ref, tables)):
            swaps[item] = item.but(value=merged)
    for item in clauses.measures:
        measure = item.measure
        if (
            measure.function == "distinct"
            and measure.ref
            and (merged := in_one_spelling(measure.ref, tables))
        ):
            swaps[item] = item.but(value=replace(measure, ref=merged))
    yield clauses.swapped(swaps) if swaps else clauses


def in_one_spelling(ref: Ref, tables: Tables) -> Ref | None:
    if ref.kind != "dimension" or ref.type != "text" or not ref.column:
        return None
    table = tables.box.by_name[ref.place.table]
    profile, index = table.profile.columns[ref.column], values_of(table)
    if profile.distinct > _MAX_LABELS:
        return None
    spellings = defaultdict(list)
    for value in sorted(index.of_column(ref.column)):
        label = " ".join(value.split())
        spellings[label.casefold() if len(label) >= _SHORTEST_WORD else label].append(value)
    cases = [
        f"WHEN {ref.sql} IN ({', '.join(map(literal, same))}) THEN {literal(_tidiest(same))}"
        for same in spellings.values()
        if len(same) > 1
    ]
    sql = f"CASE {' '.join(cases)} ELSE {ref.sql} END"
    return replace(ref, sql=sql, column=None, heading=ref.column) if cases else None


def _tidiest(spellings: list[str]) -> str:
    return min(spellings, key=lambda text: (len(text), text.islower(), text.isupper()))
