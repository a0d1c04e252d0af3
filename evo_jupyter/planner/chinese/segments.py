"""Cuts a question with no spaces into words: the cut that leaves least over, in fewest pieces."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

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
from kernel_tools.sources.base import Table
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
    return list(_spelled_out(best[len(text)][1], tables))


def _spelled_out(words: list[Word], tables: Tables) -> Iterator[Word]:
    """谁 is "which person", and 30岁以上 is about an age."""
    for at, word in enumerate(words):
        if word.said == "谁" and word.part:
            yield Word("W", "")
        is_an_age = word.tag == NUMBER and [w.said for w in words[at + 1 : at + 2]] == ["岁"]
        is_unsaid = is_an_age and all(w.tag != QUANTITY for w in words[max(at - 3, 0) : at])
        if is_unsaid and [w.tag for w in words[at + 2 : at + 3]] == ["B"]:
            ages = (_linked("岁", name, tables) for name in lexicon.NOUNS["年龄"])
            yield next(filter(None, ages), Word(UNPLACED, "岁"))
        yield word


def _candidates(text: str, tables: Tables) -> Iterator[tuple[int, float, Word]]:
    names = {said: (_OF_LEXICON, names) for said, names in lexicon.NOUNS.items() if said in text}
    names |= {said: (_OF_DATA, (name,)) for said, name in _names_in(text, tables)}
    for said, (cost, spellings) in names.items():
        word = next(filter(None, (_linked(said, name, tables) for name in spellings)), None)
        # A word that is known, but not in this data, is still named whole.
        priced = (cost, word) if word else (_LEFT_OVER, Word(UNPLACED, said))
        yield from ((match.start(), *priced) for match in re.finditer(re.escape(said), text))
    yield from _unnamed(text, tables)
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
    stored = [(table.name, *table.columns, *_labels(table)) for table in tables.box.built]
    names = [name for each in stored for name in each if not name.isascii()]
    for ending in lexicon.LEFT_OFF:
        shortened = ((ending.sub("", name), name) for name in names)
        yield from ((short, name) for short, name in shortened if short != name and short in text)
    yield from (
        (word, word) for word in _LATIN.findall(text) if word.lower() not in lexicon.GRAMMAR
    )
    yield from ((quoted, f'"{quoted[1:-1]}"') for quoted in _QUOTED.findall(text))
    for mention in find_mentions(tables.box, text):
        is_value = all(sense.values for sense in mention.senses)
        if is_value and mention.text in lexicon.GRAMMAR:
            # 是 and 高 are values in many a table, and are meant so only beside their column.
            for column in (column for sense in mention.senses for column in sense.mapping.columns):
                forms = (f"{mention.text}{column}", *(f"{column}{x}{mention.text}" for x in "为是"))
                yield from ((form, mention.text) for form in forms if form in text)
        elif not mention.text.isdigit():
            yield mention.text, mention.text
            for added in lexicon.ADDED_TO_PLACES if is_value else ():
                yield mention.text + added, mention.text


def _labels(table: Table) -> Iterator[str]:
    for name, column in table.profile.columns.items():
        if column.distinct <= _MAX_LABELS:
            yield from values_of(table).of_column(name)


def _unnamed(text: str, tables: Tables) -> Iterator[tuple[int, float, Word]]:
    """Words that point at the data without naming it: 谁, 人数, the 入职 of 入职日期."""
    for match in re.finditer(rf"(?<={'|'.join(lexicon.PEOPLE[:5])})人数", text):
        yield match.start(), _OF_DATA, Word("S", match[0])
    if re.search("[人谁]", text):
        people = (_linked("", name, tables) for name in lexicon.PEOPLE)
        kinds = [word for word in people if word and word.tag in (ENTITY, FIELD)]
        for match in re.finditer("[人谁]", text) if len(kinds) == 1 else ():
            yield match.start(), _OF_GRAMMAR, replace(kinds[0], said=match[0])
    for column in (column for table in tables.box.built for column in table.columns):
        if (event := lexicon.DATE_ENDING.sub("", column)) != column:
            for match in re.finditer(rf"(?<=[年月份度日周天后前来]){re.escape(event)}", text):
                yield match.start(), _OF_A_NUMBER, Word("d", event, column)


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
