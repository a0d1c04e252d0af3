"""Every meaning that each stretch of a question could have."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.clock import link_times_of_day
from evo_jupyter.planner.linking.codes import link_codes, link_sexes
from evo_jupyter.planner.linking.described import link_described
from evo_jupyter.planner.linking.durations import link_durations
from evo_jupyter.planner.linking.happenings import link_happenings, link_rate
from evo_jupyter.planner.linking.implied import link_implied, link_numbered_rows
from evo_jupyter.planner.linking.keywords import (
    link_keywords,
    link_misspelt,
    link_spare_keywords,
)
from evo_jupyter.planner.linking.lattice import table_of, unplaced
from evo_jupyter.planner.linking.names import EXACT
from evo_jupyter.planner.linking.numbers import link_numbers
from evo_jupyter.planner.linking.paths import link_paths
from evo_jupyter.planner.linking.short_names import link_short_names
from evo_jupyter.planner.linking.terms import TermLinker
from evo_jupyter.planner.linking.values import ValueLinker
from evo_jupyter.planner.periods import periods_at
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.tools.toolbox import Toolbox

_ANNOUNCES_TEXT = frozenset(
    {"word", "letter", "substring", "string", "text", "phrase", "prefix", "suffix"}
)
_PARTS_OF_A_TIME = frozenset({"second", "minute", "hour", "day", "week"})
_SURE = 1.5
_WORDS_BEFORE = 3

_latest: WeakKeyDictionary[Toolbox, tuple[object, list[Item]]] = WeakKeyDictionary()


def link(sentence: Sentence, tables: Tables) -> list[Item]:
    """A question is often read for its kind before it is planned, and is linked once for both."""
    box, ontology = tables.box, tables.ontology
    given = (sentence, tables.names, ontology.revision, ontology.index.hidden)
    if box not in _latest or _latest[box][0] != given:
        _latest[box] = given, _link(sentence, tables)
    return list(_latest[box][1])


def _link(sentence: Sentence, tables: Tables) -> list[Item]:
    items: list[Item] = []
    terms, positions = TermLinker(sentence, tables), range(len(sentence.tokens))
    for at in positions:
        items += terms.items_at(at)
        items += link_keywords(sentence, at, tables)
        items += link_numbers(sentence, at, tables)
        items += link_implied(sentence, at, tables)
        periods = periods_at(sentence, at, tables.box.today)
        items += (Item("period", at, end, 0.9, period=period) for end, period in periods)
    items = _units_before_all_else(_columns_before_operators(items))
    known = {at for item in items if item.cost < _SURE for at in range(item.start, item.end)}
    items += ValueLinker(sentence, tables).items(set(positions) - known)
    items += link_times_of_day(sentence, items)
    items += link_sexes(sentence, tables)
    items += link_durations(sentence, items, tables)
    items += _guesses(sentence, items, tables)
    items += _late_values(sentence, items, tables)
    items = _without_chance_documents(sentence, items, tables)
    items += list(link_paths(sentence, items, tables))
    likes = [item for item in items if item.tag == "like"]
    for at, token in enumerate(sentence.tokens):
        is_part_of_a_name = at not in known and sentence.word(at + 3) in ("name", "title")
        if (token.kind == "quoted" or is_part_of_a_name) and sentence.word(at + 1) == "in":
            items.append(Item("text", at, at + 1, 2.0, meaning=token.text))
    return items + [text for like in likes for text in _texts(sentence, like.end, known)]


def _late_values(sentence: Sentence, items: list[Item], tables: Tables) -> list[Item]:
    """A vast table is read to its end only if the question names it and is otherwise lost."""
    named = {table_of(item) for item in items if not item.has(Mark.WEAK)}
    vast = [t for t in tables.names if t in named and tables.box.by_name[t].profile.is_vast]
    lost = {at for gap in unplaced(items, len(sentence.tokens)) for at in gap} if vast else set()
    found = ValueLinker(sentence, tables).items(lost, vast) if lost else ()
    return [item for item in found if lost.intersection(range(item.start, item.end))]


def _guesses(sentence: Sentence, items: list[Item], tables: Tables) -> list[Item]:
    """Looser ways of linking, only for the words that nothing plainer explains."""
    doubted = {at for gap in unplaced(items, len(sentence.tokens)) for at in gap}
    unknown = {at for at in doubted if sentence.tokens[at].kind in ("word", "quoted")}
    if not unknown:
        return []
    terms = TermLinker(sentence, tables, unknown)
    starts = range(max(0, min(unknown) - _WORDS_BEFORE), max(unknown) + 1)
    acts = unknown | {at - 1 for at in unknown if sentence.word(at).startswith("rate")}
    spelt_out = (item for at in starts for item in terms.items_at(at))
    return [
        *(item for item in spelt_out if unknown.intersection(range(item.start, item.end))),
        *link_described(sentence, unknown, tables),
        *link_codes(sentence, unknown, tables),
        *link_short_names(sentence, unknown, tables),
        *(rate for item in items if item.end in unknown for rate in link_rate(sentence, item)),
        *(item for at in sorted(acts) for item in link_happenings(sentence, at, tables)),
        *(item for at in sorted(unknown) for item in link_spare_keywords(sentence, at)),
        *(item for at in sorted(unknown) for item in link_numbered_rows(sentence, at, tables)),
        *(item for at in sorted(unknown) for item in link_misspelt(sentence, at, tables)),
    ]


def _columns_before_operators(items: list[Item]) -> list[Item]:
    """Where a column is called `count`, "total count" adds it up and counts no rows."""
    ends = {i.end for i in items if i.is_quantity and i.end == i.start + 1 and i.cost <= EXACT}
    return [
        item.but(cost=item.cost + 2.5) if item.tag == "count" and item.end in ends else item
        for item in items
    ]


def _units_before_all_else(items: list[Item]) -> list[Item]:
    """ "Over 2000 hours" is about neither the year 2000 nor a column `hour`.

    In "20% discount", the sign belongs to the number.
    """
    ends = {item.end for item in items if item.tag == "unit" or item.unit}
    compared = {item.end for item in items if item.tag == "compare"}

    signs = {item.start for item in items if item.tag == "unit" and item.meaning == "%"}

    def is_mistaken(item: Item) -> bool:
        if item.start in signs and item.end > item.start + 1:
            return True
        if item.tag == "period":
            return item.start in compared and item.start + 2 in ends
        return item.end in ends and item.tag == "field" and item.ref.name in _PARTS_OF_A_TIME

    return [item for item in items if not is_mistaken(item)]


def _without_chance_documents(sentence: Sentence, items: list[Item], tables: Tables) -> list[Item]:
    """A document called "Refunds" is not what "How many refunds?" counts."""
    shelves = {name for name in tables.names if isinstance(tables.box.by_name[name], DocumentTable)}
    if not shelves:
        return items
    from evo_jupyter.planner.inquiries.document_frames import read_request

    own = [item for item in items if table_of(item) in shelves]
    titles = [item for item in own if item.has(Mark.LABEL)]
    is_named = any(item.tag == "entity" and item.cost < _SURE for item in own)
    is_cited = any(i.end - i.start > 1 or sentence.tokens[i.start].kind == "quoted" for i in titles)
    request = read_request(sentence.question, beside_data=True) if titles else None
    if request and request.wants_documents:
        # Which documents cover a topic is for the search to say, and not for one title.
        return [item for item in items if item not in titles]
    if is_named or is_cited:
        return items
    unmeant = own if len(tables.names) > len(shelves) else titles
    return [item for item in items if item not in unmeant]


def _texts(sentence: Sentence, start: int, known: set[int]) -> Iterator[Item]:
    """What follows "contains" is text to look for, whether or not it is a whole value."""
    at = start + (
        sentence.word(start) in ("the", "a") and sentence.word(start + 1) in _ANNOUNCES_TEXT
    )
    at += sentence.word(at) in _ANNOUNCES_TEXT
    is_announced = sentence.word(at - 1) in _ANNOUNCES_TEXT
    for token in sentence.tokens[at : at + 1]:
        is_plain_word = token.text.islower() and (at in known or (token.word,) in lexicon.KEYWORDS)
        if token.kind == "quoted":
            yield Item("text", start, at + 1, 0.8, meaning=token.text)
        elif token.kind != "mark" and (is_announced or not is_plain_word):
            yield Item("text", start, at + 1, 1.1, meaning=token.text)
