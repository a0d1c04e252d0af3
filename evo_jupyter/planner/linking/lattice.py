"""Chooses one meaning for every word: the likeliest few ways, by a beam search."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.lexicon import GLUE
from evo_jupyter.planner.plan import Ref

_BEAM = 60
_SPREAD = 4.0
_NEW_TABLE = 0.9
_AGREEMENT = 0.5
_NAMESAKE = 1.8


class Reading(NamedTuple):
    cost: float
    items: tuple[Item, ...]
    tables: frozenset[str]
    last: Item | None
    """The latest item that is about the data."""


def readings(items: Sequence[Item], length: int) -> list[Reading]:
    named = {item.where.table for item in items if item.tag == "entity" and item.cost < 1.3}
    starting: dict[int, list[Item]] = defaultdict(list)
    for item in _cheapest(items):
        starting[item.start].append(item)
    reaching: dict[int, list[Reading]] = defaultdict(list)
    reaching[0] = [Reading(0, (), frozenset(), None)]
    for at in range(length):
        for reading in _best(reaching[at]):
            for item in starting[at]:
                reaching[item.end].append(_extend(reading, item, named))
    return _best(reaching[length])


def unplaced(items: Sequence[Item], length: int) -> list[range]:
    """The fewest tokens that must be skipped to get through the question."""
    skipped: list[tuple[int, ...]] = [()]
    for end in range(1, length + 1):
        ways = [skipped[i.start] for i in items if i.end == end and not i.has(Mark.WEAK)]
        skipped.append(min([*ways, (*skipped[end - 1], end - 1)], key=len))
    runs: list[range] = []
    for at in skipped[-1]:
        runs.append(range(runs.pop().start if runs and runs[-1].stop == at else at, at + 1))
    return runs


def with_glue_folded(items: Sequence[Item]) -> list[Item]:
    """Each run of glue becomes the lead of the next item. An `end` item takes what is left."""
    folded, lead = [], set[str]()
    for before, item in zip([items[0], *items], items, strict=False):
        if item.tag not in GLUE:
            folded.append(
                item.but(lead=frozenset(lead), marks=item.marks | before.marks & Mark.ARTICLE)
            )
            lead = set()
        elif item.tag == "stop":
            # Whatever ended the sentence says nothing of the next one's first item.
            folded.append(item.but(tag="end", lead=frozenset(lead)))
            lead = {"stop"}
        elif item.tag != "filler":
            lead.add(item.tag)
    return [*folded, Item("end", items[-1].end, items[-1].end, lead=frozenset(lead))]


def table_of(item: Item) -> str | None:
    about = item.test.subject if item.test else item.value
    return item.place.table if item.place else about.place.table if about else None


def _cheapest(items: Sequence[Item]) -> Iterator[Item]:
    seen = set()
    for item in sorted(items, key=lambda item: item.cost):
        meaning = (item.tag, item.meaning, item.place, item.value, item.condition, item.period)
        if (item.start, item.end, meaning) not in seen:
            seen.add((item.start, item.end, meaning))
            yield item


def _best(candidates: list[Reading]) -> list[Reading]:
    best = heapq.nsmallest(_BEAM, candidates, key=lambda reading: reading.cost)
    return [reading for reading in best if reading.cost <= best[0].cost + _SPREAD]


def _extend(reading: Reading, item: Item, named: set[str]) -> Reading:
    cost, table = reading.cost + item.cost, table_of(item)
    if item.tag == "period" and _dates_an_action(reading.last, item):
        cost -= 2 * _AGREEMENT
    if table is None:
        return Reading(cost, (*reading.items, item), reading.tables, reading.last)
    if table not in reading.tables:
        cost += _NEW_TABLE * (0.3 if table in named else 1)
    if item.place and item.place.via and item.place.via.table in named:
        cost -= _AGREEMENT
    if reading.last and _is_a_namesake(reading.last, item, reading.items):
        cost += _NAMESAKE
    elif reading.last and _agree(reading.last, item):
        cost -= _AGREEMENT
    return Reading(cost, (*reading.items, item), reading.tables | {table}, item)


def _dates_an_action(verb: Item | None, period: Item) -> bool:
    """ "Shipped in May" is about the shipping date, though "shipped" may be a status too."""
    is_action = verb and verb.tag == "field" and verb.has(Mark.VERBAL) and verb.ref.kind == "time"
    return bool(verb and is_action and period.start - verb.end <= 2)


def _is_a_namesake(first: Item, second: Item, before: Sequence[Item]) -> bool:
    """The products of a brand are not the one product that has the brand's name."""
    entity, name = (first, second) if first.tag == "entity" else (second, first)
    if entity.tag != "entity" or not name.has(Mark.LABEL) or table_of(entity) != table_of(name):
        return False
    glue = {item.tag for item in before if item.start >= first.end} - {"filler", "that"}
    if entity.where.via or glue & {"named", "is"}:
        return False
    return entity.has(Mark.PLURAL) or bool(glue - {"of"})


def _agree(first: Item, second: Item) -> bool:
    """Neighbours are likely about the same thing: "name of the shop", "status is late"."""
    if table_of(first) != table_of(second) or second.start - first.end > 3:
        return False
    if "entity" in (first.tag, second.tag):
        return first.tag != second.tag
    return first.tag != second.tag and _column(first) == _column(second)


def _column(item: Item) -> str | None:
    about = item.test.subject if item.test else item.value
    return about.column if isinstance(about, Ref) else None
