"""Links words to the codes that stand for them in a column: "Texas" for TX, "steel" for S."""

import re
from collections.abc import Iterator

from evo_jupyter.planner import predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.places import STATES, countries_of
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.sources.values import values_of
from kernel_tools.words import Words

_COST = 1.7
_LONGEST = 5
_CODE = r"""(?<![\w.])["'‘“]?(-?\w{1,6})["'’”]?\s*(?:=|:|\s[-–]\s|\b(?:means|stands for)\b)\s*"""
_CODE_AND_MEANING = re.compile(rf"""{_CODE}["'‘“]?(\w[\w /-]*?)\s*(?=$|[,;.()"'’”]|{_CODE})""")
_SEXES = {"male": "m", "female": "f", "men": "male", "women": "female"}

Spans = dict[tuple[int, int], Words]


def link_sexes(sentence: Sentence, tables: Tables) -> Iterator[Item]:
    """People say "women" for `sex = 'F'`."""
    for at in range(len(sentence.tokens)):
        word, is_plural = (
            sentence.word(at).removesuffix("s"),
            sentence.word(at).endswith(("s", "men")),
        )
        while word := _SEXES.get(word, ""):
            for ref in _named(tables, "sex", "gender"):
                found = _if_stored((at, at + 1), ref, word, tables)
                yield from (item.marked(Mark.PLURAL, is_plural) for item in found)


def link_codes(sentence: Sentence, unknown: set[int], tables: Tables) -> Iterator[Item]:
    spans = {
        (start, end): words_of(sentence.text(start, end))
        for start in range(len(sentence.tokens))
        for end in range(start + 1, min(start + _LONGEST, len(sentence.tokens)) + 1)
        if unknown.intersection(range(start, end))
        and not {sentence.word(start), sentence.word(end - 1)} & {"the", "of", "a", "?", ".", ","}
    }
    for span in spans:
        text = sentence.text(*span).lower()
        for ref in _named(tables, "state", "st") if text in STATES else ():
            yield from _if_stored(span, ref, STATES[text], tables)
        for country in countries_of(text):
            for ref in _named(tables, "country", "nationality", "nation"):
                yield from _if_stored(span, ref, country, tables)
    for ref in tables.all_fields:
        yield from _as_described(spans, ref, tables)


def _as_described(spans: Spans, ref: Ref, tables: Tables) -> Iterator[Item]:
    """From a description such as "S = steel; C = concrete"."""
    listed = _CODE_AND_MEANING.findall(tables.description(ref))
    for code, meaning, _ in listed if len(listed) > 1 else ():
        for span in (span for span, said in spans.items() if said == words_of(meaning)):
            if not ref.numeric:
                yield from _if_stored(span, ref, code.lower(), tables)
            elif code.lstrip("-").isdigit():
                yield _item(span, ref, [int(code)], tables)


def _named(tables: Tables, *names: str) -> list[Ref]:
    refs = (ref for ref in tables.all_fields if ref.type == "text")
    return [r for r in refs if any(word in names for name in tables.names_of(r) for word in name)]


def _if_stored(span: tuple[int, int], ref: Ref, value: str, tables: Tables) -> Iterator[Item]:
    for match in values_of(tables.box.by_name[ref.place.table]).find(tuple(value.split())):
        if match.column == ref.column:
            yield _item(span, ref, [*match.values], tables)


def _item(span: tuple[int, int], ref: Ref, values: list[str | float], tables: Tables) -> Item:
    condition = predicates.equals(ref, values)
    return Item("condition", *span, _COST, condition=condition, term=tables.term_of(ref))
