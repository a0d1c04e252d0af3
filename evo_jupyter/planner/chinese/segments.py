"""Cuts a question with no spaces into words: the cut that leaves least over, in fewest pieces."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from evo_jupyter.planner.chinese import lexicon
from evo_jupyter.planner.chinese.lexicon import (
    ENTITY,
    FIELD,
    FILLER,
    NUMBER,
    PERIOD,
    QUANTITY,
    UNPLACED,
    VALUE,
)
from evo_jupyter.planner.chinese.numbers import NUMBER as NUMERAL
from evo_jupyter.planner.chinese.numbers import number_of, periods_from
from evo_jupyter.planner.inquiries import outline
from evo_jupyter.planner.inquiries.outline import Outline, Part
from evo_jupyter.planner.tables import Tables
from kernel_tools.sources.values import values_of
from kernel_tools.tools.mentions import find_mentions

_LATIN = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_QUOTED = re.compile(r"\"[^\"]+\"|“[^”]+”|「[^」]+」|'[^']+'")
_MAX_LABELS = 300
_NAMED_IN_FULL = 1.45
"""Beyond this cost, Chinese names merely share characters: 利润 is not 利润率."""
_OF_DATA, _OF_LEXICON, _OF_GRAMMAR, _OF_A_NUMBER, _LEFT_OVER = 0.9, 0.95, 1.0, 1.05, 5.0


@dataclass(frozen=True)
class Word:
    tag: str
    said: str
    english: str = ""
    part: Part | None = None
    """What the planner takes it for, if it is a word of the data."""


def segmented(text: str, tables: Tables) -> list[Word]:
    starting: dict[int, list[tuple[float, Word]]] = defaultdict(list)
    for start, cost, word in _candidates(text, tables):
        starting[start].append((cost, word))
    best: dict[int, tuple[float, list[Word]]] = {0: (0, [])}
    for at, character in enumerate(text):
        so_far, words = best[at]
        alone = (
            (0.0, Word(FILLER, " "))
            if character == " "
            else (_LEFT_OVER, Word(UNPLACED, character))
        )
        for cost, word in (*starting[at], alone):
            end = at + len(word.said)
            if end not in best or so_far + cost < best[end][0]:
                best[end] = (so_far + cost, [*words, word])
    return best[len(text)][1]


def _candidates(text: str, tables: Tables) -> Iterator[tuple[int, float, Word]]:
    names = {said: (_OF_LEXICON, names) for said, names in lexicon.NOUNS.items() if said in text}
    names |= {said: (_OF_DATA, (name,)) for said, name in _names_in(text, tables)}
    for said, (cost, spellings) in names.items():
        word = next(filter(None, (_linked(said, name, tables) for name in spellings)), None)
        # A word that is known, but not in this data, is still named whole.
        priced = (cost, word) if word else (_LEFT_OVER, Word(UNPLACED, said))
        yield from ((match.start(), *priced) for match in re.finditer(re.escape(said), text))
    lower = text.lower()
    for said, (tag, english) in lexicon.GRAMMAR.items():
        for match in re.finditer(re.escape(said), lower) if said in lower else ():
            yield match.start(), _OF_GRAMMAR, Word(tag, said, english)
    for at in range(len(text)):
        if text[at].isdigit() and text[at - 1 : at].isdigit():
            continue
        for end, english in periods_from(text, at, tables.box.today):
            yield at, _OF_GRAMMAR, Word(PERIOD, text[at:end], english)
        if number := NUMERAL.match(text, at):
            yield at, _OF_A_NUMBER, Word(NUMBER, number[0], f"{number_of(number[0]).normalize():f}")


def _names_in(text: str, tables: Tables) -> Iterator[tuple[str, str]]:
    """Words of the question that name data, each with the name to give the planner."""
    for table in tables.box.built:
        columns = [c for c, p in table.profile.columns.items() if 0 < p.distinct <= _MAX_LABELS]
        labels = (label for column in columns for label in values_of(table).of_column(column))
        for name in (table.name, *table.columns, *labels):
            if not name.isascii() and (short := lexicon.LEFT_OFF.sub("", name)) in text:
                yield short, name
    yield from (
        (word, word) for word in _LATIN.findall(text) if word.lower() not in lexicon.GRAMMAR
    )
    yield from ((quoted, f'"{quoted[1:-1]}"') for quoted in _QUOTED.findall(text))
    for mention in find_mentions(tables.box, text):
        is_value = all(sense.values for sense in mention.senses)
        # 是 and 高 are values in many a table, and mostly are not meant as such.
        if not (mention.text.isdigit() or (is_value and mention.text in lexicon.GRAMMAR)):
            yield mention.text, mention.text
            for ending in lexicon.ADDED_TO_PLACES if is_value else ():
                yield mention.text + ending, mention.text


def _linked(said: str, name: str, tables: Tables) -> Word | None:
    if name == "rows":
        return Word(ENTITY, said, name)
    parts = Outline(name, tables).parts
    if len(parts) != 1 or parts[0].text != name:
        return None
    (part,) = parts
    is_loose = not name.isascii() and part.item.cost > _NAMED_IN_FULL and part.kind != outline.VALUE
    noun = ENTITY if part.item.tag == "entity" else FIELD
    tag = {outline.VALUE: VALUE, outline.QUANTITY: QUANTITY, outline.NOUN: noun}.get(part.kind)
    return Word(tag, said, name, part) if tag and not is_loose else None
