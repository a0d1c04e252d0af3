"""Drops the meanings of a word that a table of just that name rules out."""

from evo_jupyter.builder.naming import CODE_WORDS
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.names import ALIAS, EXACT
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.words import name_words


def without_outclassed(items: list[Item], text: str, tables: Tables) -> list[Item]:
    """Beside a table called `orders`, "orders" does not mean `raw_orders` or `order_notes`."""
    entities = [item for item in items if item.tag == "entity" and not item.where.via]
    spelt = [
        e
        for e in entities
        if name_words(tables.box.by_name[e.where.table].stored_name) == name_words(text)
    ]
    best = spelt or [entity for entity in entities if entity.cost <= EXACT] or entities
    own = {entity.where.table for entity in best}
    is_table = any(entity.cost <= EXACT for entity in best)
    return [
        item
        for item in items
        if item in best
        or not (item in entities or (is_table and _is_something_else(item, own, tables)))
    ]


def _numbers_its_rows(ref: Ref, tables: Tables) -> bool:
    """As the whole number `bus` does in a table of buses, and `score` does not."""
    return ref.numeric and ref.kind == "dimension" and ref.name == tables.noun(ref.place)


def _is_something_else(item: Item, own: set[str], tables: Tables) -> bool:
    """`review_count` and `review_day` are not the reviews themselves, as `review_code` is."""
    if item.place:
        return item.place.table not in own and not item.has(Mark.VERBAL)
    if item.has(Mark.PLURAL) and item.tag == "field" and _numbers_its_rows(item.ref, tables):
        return True
    if item.cost <= EXACT or not (item.is_quantity or item.tag == "field"):
        return False
    if item.is_quantity or (item.has(Mark.PLURAL) and item.where.table in own):
        return True
    naming = {"name", "title", *(() if item.has(Mark.PLURAL) else CODE_WORDS - {"id"})}
    is_loose = item.cost > ALIAS and not item.has(Mark.VERBAL)
    return is_loose and naming.isdisjoint(words_of(item.ref.name))
