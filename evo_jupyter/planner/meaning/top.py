"""Gathers the parts of "top 5 products by revenue" or "the 3 cheapest" into one ranking."""

from collections.abc import Iterator

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Measure, NoPlanError
from evo_jupyter.planner.tables import Tables

DEFAULT_TOP = 10


def gather_ranking(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    top, rank = clauses.words.get("top"), clauses.rank
    candidates = (*clauses.measures, *clauses.groups)
    by = [item for item in candidates if item.led_by("by", "in") and item.is_quantity]
    if rank and by and rank.has(Mark.IMPLIED) and by[-1].start > rank.start:
        # In "the largest orders by fee", it is the fee that is large.
        top, rank, clauses = rank, None, clauses.without(rank)
    if top is None:
        yield clauses
        return
    if rank is None and not by and any(item.has(Mark.AGENT) for item in clauses.shown):
        # The top committer is the one with the most commits.
        rank = top.but(tag="rank")
    elif rank is None:
        key = _ranking_key(clauses, by, tables)
        rank, clauses = (
            _ranked_by(key, top, tables),
            clauses if key in clauses.shown else clauses.without(key),
        )
    is_several = any(item.has(Mark.PLURAL) for item in clauses.shown[:1])
    count = (
        top.number if top.number is not None else rank.number or (DEFAULT_TOP if is_several else 1)
    )
    yield clauses.without(top).plus("words", rank.but(number=count, unit=top.unit))


def _ranking_key(clauses: Clauses, by: list[Item], tables: Tables) -> Item:
    things = [
        i
        for i in (*clauses.groups, *clauses.mentions)
        if i.tag == "entity" and i.led_by("by") and i.has(Mark.PLURAL)
    ]
    shown = [item for item in (*clauses.shown, *clauses.measures) if item.is_quantity]
    for key in (*by[-1:], *clauses.order[:1], *things[-1:], *shown[-1:]):
        if key.value or key.place:
            return key
    raise NoPlanError("the question does not say what to rank by. Add “by …”.")


def _ranked_by(key: Item, top: Item, tables: Tables) -> Item:
    direction = (key.meaning if key.tag == "order" else "") or top.meaning
    if not direction:
        raise NoPlanError("the question does not say whether the highest or lowest are meant.")
    amount = tables.amount(key.where) if tables.is_money(key.where) else None
    value = key.value or amount or Measure("count", key.where)
    rank = key.but(tag="rank", value=value, place=None, meaning=direction, number=None)
    return rank.marked(Mark.SUMMED, key.tag == "entity")
