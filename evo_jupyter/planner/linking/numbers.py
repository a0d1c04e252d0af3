"""Links numbers, their units, and the words that compare or rank by them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.tables import Tables, unit_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.units import CURRENCIES, CURRENCY_SIGNS, MAGNITUDES, unit_named
from kernel_tools.words import singular, word_set

_MAX_DIGITS = 30
_ENDS_A_COMPARISON = word_set("than over under above below within least most")
_PERCENTILE = re.compile(r"p?([1-9]\d?)(?:st|nd|rd|th)?")


def link_numbers(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    word = sentence.word(at)
    if word in lexicon.COMPARATIVES and "than" in map(sentence.word, range(at + 2, at + 5)):
        yield Item("comparative", at, at + 1, meaning=lexicon.COMPARATIVES[word])
    if word in lexicon.ORDINALS:
        yield Item("nth", at, at + 1, 1.2, number=lexicon.ORDINALS[word])
    is_unit = unit_named(word) and (word != "s" or sentence.tokens[at].text == "S")
    if (is_unit or word in ("old", "times")) and at and number_at(sentence, at - 1) is not None:
        yield Item("unit", at, at + 1, 1.3, meaning=word)
    elif (is_unit or singular(word) in MAGNITUDES) and sentence.word(at - 1) == "in":
        yield Item("in_unit", at - 1, at + 1, 2.4, meaning=word)
    if word in ("old", "of") and sentence.word(at - 1) == "years":
        yield Item("unit", at - 1, at + 1 + (sentence.word(at + 1) == "age"), meaning="old")
    if sentence.word(at - 1) in _ENDS_A_COMPARISON:
        yield from _amounts_in_words(sentence, at)
    if percentile := _PERCENTILE.fullmatch(word):
        is_spelt_out = sentence.word(at + 1) == "percentile"
        if is_spelt_out or word.startswith("p"):
            yield Item("aggregate", at, at + 1 + is_spelt_out, 1.5, meaning=f"p{percentile[1]}")
    if (number := number_at(sentence, at)) is not None:
        scale = MAGNITUDES.get(sentence.word(at + 1), 1)
        number *= scale
        exact = int(number) if number == int(number) else float(number)
        unit = "time" if word in ("once", "twice") else _foreign_currency(word, tables)
        yield Item("number", at, at + 1 + (scale > 1), number=exact, unit=unit)


def _foreign_currency(number: str, tables: Tables) -> str:
    """The sign in "£100" says nothing, unless some column is in another currency."""
    said = next((name for sign, name in CURRENCY_SIGNS.items() if sign in number), "")
    others = CURRENCIES - {unit_named(said)}
    return said if said and any(unit_of(ref) in others for ref in tables.all_fields) else ""


def _amounts_in_words(sentence: Sentence, at: int) -> Iterator[Item]:
    """Below "zero", and over "an hour" or "half a kilo"."""
    if sentence.word(at) == "zero":
        yield Item("number", at, at + 1, 0.9, number=0)
    is_half = sentence.word(at) == "half"
    article, unit = sentence.word(at + is_half), sentence.word(at + is_half + 1)
    if article in ("a", "an") and len(unit) > 1 and unit_named(unit):
        yield Item("number", at, at + is_half + 2, number=0.5 if is_half else 1, unit=unit)


def number_at(sentence: Sentence, at: int) -> Decimal | None:
    token = sentence.tokens[at]
    if token.word in lexicon.NUMBER_WORDS:
        return Decimal(lexicon.NUMBER_WORDS[token.word])
    is_quoted = token.kind == "quoted" and re.fullmatch(r"-?\d+(\.\d+)?", token.text)
    if not (token.kind == "number" or is_quoted) or len(token.text) > _MAX_DIGITS:
        return None
    digits = re.sub(r"[^\d.-]", "", token.text.replace("−", "-"))
    return Decimal(digits) * {"k": 10**3, "m": 10**6}.get(token.word[-1], 1)
