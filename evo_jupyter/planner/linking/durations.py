"""Links the time between two dates of a row: "days from order to delivery", "paid in 30 days"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.periods import ago
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.units import UNITS
from kernel_tools.words import singular, word_set

_COST = 1.5
_LONGEST_NAME = 4
_UNIT = r"(?P<unit>second|minute|hour|day|week|month|year)"
_CUES = r"second|minute|hour|day|week|months|years|(an?|one|1) (month|year)|time|long|duration|ago"
_SPAN = rf"(?:(?:number of |how many )?{_UNIT}s|time|duration|how long)"
_TAKEN = r"(?: elapsed| taken| (?:does|did) it take)?"
_TYPICAL = word_set("average mean avg median longest shortest percentile")
_SAYS_NO_MORE = word_set("the their its being date time timestamp at on utc")
# A stands for the earlier date, B for the later one and N for a bound such as "within 3 days".
# With no A, it is the time at which the row took place.
_QUANTITIES = (
    rf"{_SPAN}{_TAKEN} (?:from|between) A (?:to|and|until) B",
    rf"{_SPAN}{_TAKEN} (?:to|until) B",
)
_CONDITIONS = (
    r"B (?:in )?N (?:of|after|from) A",
    r"B (?:in )?N",
    r"(?:took|takes?|taking) N (?:from A )?to B",
)


class _Moment(NamedTuple):
    start: int
    end: int
    ref: Ref


def link_durations(sentence: Sentence, items: Sequence[Item], tables: Tables) -> list[Item]:
    if not re.search(_CUES, sentence.question, re.IGNORECASE):
        return []
    bounds = list(_bounds(items))
    found = [item for bound in bounds for item in _so_long_ago(sentence, bound, tables)]
    for place in (place for place in tables.places if len(tables.dates(place)) > 1):
        moments = [m for ref in tables.dates(place) for m in _moments(sentence, ref)]
        firsts = (ref for ref in tables.event_times(place) if not tables.may_be_missing(ref))
        unsaid = [_Moment(0, 0, ref) for ref in firsts if not ref.numeric]
        for a, b in ((a, b) for a in (*moments, *unsaid) for b in moments if a.ref != b.ref):
            found += _between(sentence, a, b, bounds, tables)
    return found


def _bounds(items: Sequence[Item]) -> Iterator[Item]:
    """Each "more than 3 days", as one item."""
    units = {item.start: item for item in items if item.tag == "unit"}
    for word in (item for item in items if item.tag == "compare" and not item.value):
        for number in (item for item in items if item.tag == "number" and item.start == word.end):
            last = number if number.unit else units.get(number.end, number)
            if unit := number.unit or singular(last.meaning):
                yield word.through(last, "bound", number=number.number, unit=unit)


def _so_long_ago(sentence: Sentence, bound: Item, tables: Tables) -> Iterator[Item]:
    count = bound.number
    is_calendar = bound.unit in ("day", "week", "month", "year") and isinstance(count, int)
    if sentence.word(bound.end) == "ago" and is_calendar and count and 0 < count < 1000:
        side = bound.meaning.translate(str.maketrans("<>", "><"))
        day = ago(tables.box.today, bound.unit, int(count))
        yield Item("period", bound.start, bound.end + 1, meaning=side, period=day)


def _moments(sentence: Sentence, time: Ref) -> Iterator[_Moment]:
    """The stretches that stand for it: "delivery", "delivered", "the delivery date"."""
    name = words_of(time.name)
    acts = {lexicon.act_of(word) for word in name if word not in _SAYS_NO_MORE}
    for start in range(len(sentence.tokens)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(sentence.tokens)) + 1):
            said = list(map(sentence.word, range(start, end)))
            is_its_act = {lexicon.act_of(w) for w in said if w not in _SAYS_NO_MORE} == acts
            is_whole = acts and is_its_act and said[-1] not in ("the", "their", "its", "being")
            if is_whole or (all(map(str.isalnum, said)) and words_of(" ".join(said)) == name):
                yield _Moment(start, end, time)


def _between(
    sentence: Sentence, a: _Moment, b: _Moment, bounds: list[Item], tables: Tables
) -> Iterator[Item]:
    marked = {"B": (b.start, b.end)} | ({"A": (a.start, a.end)} if a.end else {})
    for start, end, match in _matches(sentence, _QUANTITIES, marked):
        elapsed = _elapsed(a.ref, b.ref, match["unit"] or "day", tables)
        yield Item("field", start, end, _COST, value=elapsed)
    if not a.end and sentence.word(b.end) == "time" and sentence.word(b.start - 1) in _TYPICAL:
        # "The average delivery time" is no time of day.
        yield Item("field", b.start, b.end + 1, _COST, value=_elapsed(a.ref, b.ref, "day", tables))
    for bound in (bound for bound in bounds if re.fullmatch(_UNIT, bound.unit)):
        for start, end, _ in _matches(
            sentence, _CONDITIONS, marked | {"N": (bound.start, bound.end)}
        ):
            if {"not", "never"} & {sentence.word(start - 1), sentence.word(start - 2)}:
                continue  # It may or may not take in the rows that are still waiting.
            elapsed = _elapsed(a.ref, b.ref, bound.unit, tables)
            yield bound.but(start=start, end=end, cost=_COST, value=elapsed, about=frozenset())


def _matches(
    sentence: Sentence, forms: Sequence[str], marked: dict[str, tuple[int, int]]
) -> Iterator[tuple[int, int, re.Match[str]]]:
    """The stretches that have one of these forms, and hold each marked stretch as its letter."""
    words = list(map(sentence.word, range(len(sentence.tokens))))
    for letter, (start, end) in marked.items():
        words[start:end] = [letter, *[""] * (end - start - 1)]
    first, last = min(marked.values())[0], max(marked.values())[1]
    for start in range(max(0, first - 2 * _LONGEST_NAME), first + 1):
        text = " ".join(filter(None, words[start:last]))
        for form in forms if all(letter in text for letter in marked) else ():
            if match := re.fullmatch(form, text):
                yield start, last, match


def _elapsed(a: Ref, b: Ref, unit: str, tables: Tables) -> Ref:
    """Beside a plain date, a time of day counts for nothing."""
    by_day = "date" in (a.type, b.type) or tables.has_times_of_day(a) != tables.has_times_of_day(b)
    first, second = (
        f"CAST(CAST({ref.sql} AS DATE) AS TIMESTAMP)" if by_day else ref.sql for ref in (a, b)
    )
    sql = f"EPOCH({second} - {first}) / {UNITS[unit].size:.1f}"
    if UNITS[unit].quantity == "months":
        # By the calendar, so that 5 March to 5 April is one month exactly.
        first, second = (
            f"(YEAR({ref.sql}) * 372 + MONTH({ref.sql}) * 31 + DAY({ref.sql}))" for ref in (a, b)
        )
        sql = f"({second} - {first}) / {31 * UNITS[unit].size:.1f}"
    name = f"{unit}s elapsed from {a.name} to {b.name}"
    return Ref(a.place, sql, name, "measure", "number", heading=f"{unit}s", unit=unit)
