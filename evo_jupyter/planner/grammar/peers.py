"""Rules for a comparison with the row's own group: "above their department's average"."""

from dataclasses import replace

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.conditions import as_condition
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.meaning.spellings import in_one_spelling
from evo_jupyter.planner.plan import Measure, Place, Plan, Ref
from evo_jupyter.planner.tables import Tables

PEERS = Rules()
"""These run first, while "department average" is still two words."""


@PEERS.on("field compare field|entity aggregate field &end")
@PEERS.on("field compare field|entity aggregate &end")
@PEERS.on("field compare aggregate field field|entity &end")
@PEERS.on("field compare aggregate field|entity &end")
@PEERS.on("compare field|entity aggregate field &end")
@PEERS.on("compare field|entity aggregate &end")
@PEERS.on("compare aggregate field field|entity &end")
@PEERS.on("compare aggregate field|entity &end")
def beyond_its_group(tables: Tables, *items: Item) -> Rewritten:
    """a salary above their department's average; above the average price in its category"""
    at = next(at for at, item in enumerate(items) if item.tag == "compare")
    word, *rest, end = items[at:]
    comes_first = rest[0].tag != "aggregate"
    group = rest.pop(0 if comes_first else -1)
    is_own = group.lead <= {"their"} if comes_first else group.led_by("their")
    values = {item.value for item in (*items[: at + 1], *rest)} - {None}
    ref, function = next(iter(values), None), rest[0].meaning
    if not (is_own and len(values) == 1 and isinstance(ref, Ref) and ref.kind == "measure"):
        return None
    key = _key_of(group, ref.place, tables)
    if key is None or function not in ("avg", "median") or any(item.lead for item in rest[1:]):
        return None
    columns = (replace(key, heading="own_group"), Measure(function, ref.place, ref))
    inner = Plan(ref.place, columns, groups=columns[:1])
    name = key.name if group.value else tables.noun(group.where)
    test = predicates.against_its_group(ref, word.meaning, inner, name)
    return [as_condition(items[0], items[-2], test).marked(Mark.OVERALL), end]


def _key_of(group: Item, place: Place, tables: Tables) -> Ref | None:
    """The row's own column that tells its group."""
    if group.tag == "field":
        ref = group.ref
        is_own = ref.place == place and ref.kind != "time" and not tables.is_unique(ref)
        return (in_one_spelling(ref, tables) or ref) if is_own else None
    link = tables.link_between(place, group.where)
    return link[0] if link else None
