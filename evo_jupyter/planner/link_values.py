"""Links phrases to the text values that columns really hold."""

import re
from collections import defaultdict
from collections.abc import Iterator

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import Place, Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.sources.values import ValueMatch, values_of
from kernel_tools.words import fold, words

_EXACT, _REWORDED, _WEAK = 1.2, 1.7, 2.4
_LONGEST_VALUE = 16
_MANY_VALUES = 100
_SIGNS = re.compile(r"[+#<>%]|(?<!\w)-(?=\d)|-$")
_STANDS_FOR = {"male": "m", "female": "f", "men": "male", "women": "female"}


def link_values(sentence: Sentence, tables: Tables, unknown: set[int]) -> Iterator[Item]:
    """`unknown` are the tokens that no keyword or term explains. Only they warrant a full scan."""
    count = len(sentence.tokens)
    spans = {
        (start, end): sentence.text(start, end)
        for start in range(count)
        for end in range(start + 1, min(start + _LONGEST_VALUE, count) + 1)
    }
    phrases = {span: phrase for span, text in spans.items() if (phrase := words(text))}
    sought = [spans[span] for span in phrases if unknown.intersection(range(*span))]
    for name in tables.names:
        table = tables.box.by_name[name]
        index = values_of(table)
        if sought:
            index.look_beyond_sample(table, sought)
        for (start, end), phrase in phrases.items():
            for match in index.find(phrase):
                if ref := tables.column(Place(name), match.column):
                    yield from _items(sentence, Item("condition", start, end), ref, match, tables)
        for at in range(count):
            yield from _sexes(sentence, at, name, tables)


def _items(
    sentence: Sentence, span: Item, ref: Ref, match: ValueMatch, tables: Tables
) -> Iterator[Item]:
    text, tokens = sentence.text(span.start, span.end), sentence.tokens[span.start : span.end]
    is_quoted = tokens[0].kind == "quoted"
    has_loose_end = any(
        token.kind == "mark" and not any(token.text in value for value in match.values)
        for token in (tokens[0], tokens[-1])
    )
    if has_loose_end or (
        len(tokens) > 1
        and tokens[0].text == "the"
        and text not in match.values
        and not any(map(str.isupper, text))
    ):
        return
    held = values_of(tables.box.by_name[ref.place.table]).of_column(match.column)
    term = tables.ontology.column_term(ref.place.table, match.column)
    for spellings in _meant(text, match.values):
        cost = _EXACT if match.exact else _REWORDED
        is_name = not text.islower() and not sentence.opens_sentence(span.start)
        are_keywords = all((token.word,) in lexicon.KEYWORDS for token in tokens)
        is_glue = are_keywords and any(
            entry.tag not in ("verb", "made") for entry in lexicon.KEYWORDS[tokens[0].word,]
        )
        # Among thousands of titles, nearly any everyday word is somebody's song.
        by_chance = len(held) > _MANY_VALUES and text not in spellings and not is_name
        item = span.but(condition=predicates.equals(ref, spellings), term=term and term.id)
        is_code = (
            text.islower()
            and len(text) <= 3
            and spellings[0].isupper()
            and len(held) > _MANY_VALUES
        )
        is_number = len(tokens) == 1 and tokens[0].kind in ("number", "date")
        needs_field = (
            (is_glue and not is_name) or is_code or is_number or (by_chance and are_keywords)
        )
        if not is_quoted and (needs_field or (by_chance and len(tokens) == 1)):
            cost = _EXACT if is_number else _WEAK
            item = item.marked("weak", *["needs_field"] * needs_field)
        elif is_quoted or (is_name and text in spellings):
            cost -= 0.3
        nearby = {sentence.word(at) for at in (span.start - 2, span.start - 1, span.end)}
        is_made = lexicon.Entry("made") in lexicon.KEYWORDS.get((fold(text),), ())
        if is_made and not is_quoted and nearby.isdisjoint(words_of(ref.name)):
            cost += 1
        # A row's own name is likelier than a mention of it in some other column.
        cost -= 0.3 * (ref in tables.labels(ref.place) and len(held) > 1 and not by_chance)
        yield item.but(cost=cost + _direction_cost(sentence, span.start, ref))


def _meant(text: str, values: tuple[str, ...]) -> list[list[str]]:
    """Spellings that differ only in case or spacing are one value. A+ and A- are two."""
    same: dict[str, list[str]] = defaultdict(list)
    for value in values:
        if _SIGNS.findall(value.strip()) == _SIGNS.findall(text.strip()):
            same[" ".join(fold(value).split())].append(value)
    typed = " ".join(fold(text).split())
    return [same[typed]] if typed in same else list(same.values())


def _direction_cost(sentence: Sentence, start: int, ref: Ref) -> float:
    """ "From Oslo" is about the origin, and not the destination."""
    opposite = {"from": lexicon.DESTINATIONS, "to": lexicon.ORIGINS}.get(sentence.word(start - 1))
    return 1.0 if opposite and opposite.intersection(words_of(ref.name)) else 0.0


def _sexes(sentence: Sentence, at: int, table: str, tables: Tables) -> Iterator[Item]:
    """ "Women" for `sex = 'F'`."""
    word = sentence.word(at)
    word = word if word in _STANDS_FOR else word.removesuffix("s")
    while word := _STANDS_FOR.get(word, ""):
        for match in values_of(tables.box.by_name[table]).find((word,)):
            ref = tables.column(Place(table), match.column)
            term = tables.ontology.column_term(table, match.column)
            if ref and term and {"sex", "gender"}.intersection(words_of(ref.name)):
                condition = predicates.equals(ref, match.values)
                yield Item("condition", at, at + 1, _REWORDED, condition=condition, term=term.id)
