"""Whether the numbers, dates and names in a model's words come from anywhere."""

import re
from collections.abc import Iterable
from decimal import Decimal

from kernel_tools.words import WORD, name_words, stem, word_set, words

_DATE = re.compile(r"\d{4}-(\d\d)(?:-\d\d)?(?!\d)")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
# The digits of "Q1" and "sales_2024" are part of a name.
_NAME_WITH_DIGITS = re.compile(r"\b[A-Za-z]\d\b|\w*_\w*")
_MONTHS = "january february march april may june july august september october november december"
_SMALL = "two three four five six seven eight nine ten eleven twelve"
_LARGE = (
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty"
    " seventy eighty ninety hundred thousand million billion trillion"
)
_PLAIN_WORDS = word_set(
    "a all amount an and are average best bottom breakdown by count daily distinct each earliest"
    " every fewest first for from here highest how i in is it largest last latest least list lowest"
    " maximum may mean median minimum monthly most name no number of on overall per percentage"
    " quarterly ranking rate ratio result row share smallest sum that the there these this to top"
    " total unique value weekly what which who with year yearly"
)
_MONTH_NUMBERS = {name: at for at, name in enumerate(_MONTHS.split(), 1) if name != "may"}
_SMALL_NUMBERS = {name: Decimal(at) for at, name in enumerate(_SMALL.split(), 2)}


def is_grounded(text: str, sources: Iterable[str]) -> bool:
    return not strange_numbers(text, sources)


def strange_numbers(text: str, sources: Iterable[str]) -> list[str]:
    """The numbers and dates of `text` that are in none of the sources, even rounded."""
    source = "\n".join(sources)
    numbers, months = _numbers(source), {int(month) for month in _DATE.findall(source)}
    spelled = (
        word
        for word in sorted(set(words(text)) - set(words(source)))
        if word in _LARGE.split() or (word in _MONTH_NUMBERS and _MONTH_NUMBERS[word] not in months)
    )
    dates = (date[0] for date in _DATE.finditer(text) if date[0] not in source)
    claimed = sorted(_numbers(_DATE.sub(" ", _NAME_WITH_DIGITS.sub(" ", text))))
    unknown = (str(each) for each in claimed if not any(_rounds_to(n, each) for n in numbers))
    return [*spelled, *dates, *unknown]


def strange_names(text: str, sources: Iterable[str]) -> tuple[list[str], list[str]]:
    """The capitalised words that are in no source: those that are names, and those that may be.

    A capital says little at the start of a sentence, or in a title.
    """
    source = "\n".join(sources)
    known = {*map(stem, (*words(source), *name_words(source), *_PLAIN_WORDS, *_MONTH_NUMBERS))}
    tokens = list(WORD.finditer(text))
    is_title = not any(token[0].islower() and len(token[0]) > 3 for token in tokens)
    names: list[str] = []
    doubtful: list[str] = []
    for token in tokens:
        word, before = token[0], text[: token.start()].rstrip(" \"'“(*")
        if word[0].isupper() and word.isalpha() and not known.issuperset(map(stem, words(word))):
            opens = not before or before[-1] in ".!?:"
            # USD and YTD are more often units than names.
            (doubtful if opens or is_title or word.isupper() else names).append(word)
    return names, doubtful


def _numbers(text: str) -> set[Decimal]:
    spelled = {_SMALL_NUMBERS[word] for word in words(text) if word in _SMALL_NUMBERS}
    return spelled | {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _rounds_to(known: Decimal, claimed: Decimal) -> bool:
    last_place = Decimal(1).scaleb(int(claimed.as_tuple().exponent))
    return abs(known - claimed) * 2 <= last_place
