"""Dates and periods as people write them: "Q1 2025", "last month", "March 5, 2024"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from evo_jupyter.planner.lexicon import KEYWORDS, NUMBER_WORDS
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.signals.days import add_months
from kernel_tools.words import word_set

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_DAYS: dict[str, tuple[int, ...]] = {
    f"{name.lower()}s": (number,) for number, name in enumerate(WEEKDAYS)
}
_DAYS |= {"weekends": (6, 0), "weekdays": (1, 2, 3, 4, 5)}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_UNIT = r"(?P<unit>day|week|month|quarter|year)"
_OF_YEAR = rf"(?: (?:, |of )?(?:the )?(?:year )?(?:{_YEAR}|(?P<shift>this|last) year))?"
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(NUMBER_WORDS)})"
_PATTERNS = (
    rf"(?:year (?:of )?)?{_YEAR}",
    rf"{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.]{_DAY})?",
    rf"(?P<first>\d\d?)[/.](?P<second>\d\d?)[/.]{_YEAR}",
    rf"(?:month of )?{_MONTH}(?: {_DAY})?{_OF_YEAR}",
    rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
    rf"(?P<part>[qh])(?P<nth>[1-4]){_OF_YEAR}",
    rf"{_YEAR} (?P<part>[qh])(?P<nth>[1-4])",
    rf"(?P<nth>{'|'.join(_ORDINALS)}|[1-4])(?:st|nd|rd|th)? (?P<part>quarter|half){_OF_YEAR}",
    rf"(?:last|final) (?P<closing>month|quarter) of {_YEAR}",
    rf"(?P<relative>this|current|last|previous|next) (?!day){_UNIT}",
    rf"(?:over the )?(?:last|past|previous) {_COUNT} {_UNIT}s?",
    rf"(?:over the )?(?P<rolling>past) {_UNIT}",
    rf"over the (?P<rolling>last) {_UNIT}",
    rf"{_UNIT} (?P<so_far>to date)",
    r"(?P<named>today|yesterday|ytd|mtd|qtd)",
)
_OPENERS = frozenset(
    {*MONTHS, *_ORDINALS, "q1", "q2", "q3", "q4", "h1", "h2", "today", "yesterday"}
    | word_set(
        "this current last final previous next over past day week month quarter year ytd mtd qtd"
    )
)
"""Every pattern begins with one of these, or with a digit."""
_LONGEST = 6
_SIDES = {">": "after", ">=": "at or after", "<": "before", "<=": "at or before"}


@dataclass(frozen=True)
class Period:
    start: date
    end: date
    """The day after its last."""
    any_year: bool = False
    """No year was given, so the dates are this year's only for the time being."""

    weekdays: tuple[int, ...] = ()
    """When given, it is these days of every week, with Sunday as 0."""
    clock: tuple[tuple[str, int], ...] = ()
    """When given, it is these times of every day. Each is a comparison and a minute of the day."""

    @property
    def recurs(self) -> bool:
        return bool(self.weekdays or self.clock)

    @property
    def is_whole_years(self) -> bool:
        return all((day.month, day.day) == (1, 1) for day in (self.start, self.end))

    @property
    def spans_midnight(self) -> bool:
        return bool(self.clock) and self.clock[0][1] > self.clock[-1][1]

    def sides(self, operator: str) -> tuple[date | None, date | None]:
        """The start and end of the time inside it or, with an operator, to one side of it."""
        start = {">": self.end, "<": None, "<=": None}.get(operator, self.start)
        return start, {"<": self.start, ">": None, ">=": None}.get(operator, self.end)

    def in_year(self, year: int) -> "Period":
        shift = 12 * (year - self.start.year)
        last = add_months(self.end - timedelta(1), shift)
        whole_months = self.end.day == 1 and self.start.day == 1
        end = add_months(self.end, shift) if whole_months else last + timedelta(1)
        return Period(add_months(self.start, shift), end)

    def __str__(self) -> str:
        if self.clock:
            sides = (f"{_SIDES[side]} {at // 60:02}:{at % 60:02}" for side, at in self.clock)
            return (" or " if self.spans_midnight else " and ").join(sides)
        if self.weekdays:
            return " or ".join(WEEKDAYS[day] for day in self.weekdays)
        last = self.end - timedelta(1)
        if self.start.day == 1 and self.end == add_months(self.start, 1):
            return f"{self.start:%B %Y}"
        if (self.start.month, self.start.day) == (1, 1) and self.end == add_months(self.start, 12):
            return str(self.start.year)
        return str(last) if last == self.start else f"{self.start} to {last}"


def periods_at(sentence: Sentence, start: int, today: date) -> Iterator[tuple[int, Period]]:
    """Each period that begins at this token, with the token after it."""
    first, before = sentence.tokens[start], sentence.word(start - 1)
    if first.word in ("may", "mar") and first.text.islower() and before != "in":
        return
    # "On Mondays" and "on a Monday" are any, but "on Monday" may be the latest one.
    if first.word in _DAYS and before in ("on", "at", "or", "and"):
        yield start + 1, Period(date.min, date.max, weekdays=_DAYS[first.word])
    elif f"{first.word}s" in _DAYS and (before == "a" or _describes_a_noun(sentence, start)):
        yield start + 1, Period(date.min, date.max, weekdays=_DAYS[f"{first.word}s"])
    if not (first.word in _OPENERS or first.word[:1].isdigit()):
        return
    for end in range(start + 1, min(start + _LONGEST, len(sentence.tokens)) + 1):
        phrase = " ".join(token.word for token in sentence.tokens[start:end])
        for match in _matches(phrase):
            parts = {name: text for name, text in match.groupdict().items() if text}
            yield from ((end, period) for period in _readings(parts, today))


def _describes_a_noun(sentence: Sentence, at: int) -> bool:
    """As in "weekend sales"."""
    is_particular = sentence.word(at - 1) in ("on", "this", "last", "next", "by", "per", "each")
    following = sentence.word(at + 1)
    is_before_a_noun = following.isalpha() and (following,) not in KEYWORDS
    return sentence.word(at) == "weekend" and is_before_a_noun and not is_particular


@lru_cache(maxsize=1 << 12)
def _matches(phrase: str) -> tuple[re.Match[str], ...]:
    return tuple(filter(None, (re.fullmatch(pattern, phrase) for pattern in _PATTERNS)))


def _readings(parts: dict[str, str], today: date) -> Iterator[Period]:
    """03/04/2025 has two, and the question is then ambiguous."""
    if "first" in parts:
        for day, month in {(parts["first"], parts["second"]), (parts["second"], parts["first"])}:
            yield from _readings({"year": parts["year"], "month": month, "day": day}, today)
        return
    try:
        yield _relative(parts, today) if parts.keys() & {"unit", "named"} else _dated(parts, today)
    except (ValueError, OverflowError):
        return


def _dated(parts: dict[str, str], today: date) -> Period:
    year = int(parts.get("year", today.year - (parts.get("shift") == "last")))
    any_year = not parts.keys() & {"year", "shift"}
    if "part" in parts:
        months = 3 if parts["part"].startswith("q") else 6
        nth = _ORDINALS.get(parts["nth"]) or int(parts["nth"])
        start = date(year, (nth - 1) * months + 1, 1)
    elif "closing" in parts:
        months = _MONTHS_IN[parts["closing"]]
        start = date(year, 13 - months, 1)
    elif "month" in parts:
        months = 1
        start = date(year, MONTHS.get(parts["month"]) or int(parts["month"]), 1)
    else:
        months, start = 12, date(year, 1, 1)
    if "day" in parts:
        start = start.replace(day=int(parts["day"]))
        return Period(start, start + timedelta(1), any_year)
    return Period(start, add_months(start, months), any_year)


def _relative(parts: dict[str, str], today: date) -> Period:
    """ "Last month" is the calendar's. "The last 3 months" and "the past month" run up to today."""
    tomorrow = today + timedelta(1)
    named = parts.get("named", "")
    unit = parts.get("unit") or {"ytd": "year", "qtd": "quarter", "mtd": "month"}.get(named, "day")
    if "count" in parts or "rolling" in parts:
        count = parts.get("count", "1")
        return Period(_shift(today, unit, -(NUMBER_WORDS.get(count) or int(count))), tomorrow)
    steps = {"last": -1, "previous": -1, "yesterday": -1, "next": 1}
    start = _shift(_start_of(today, unit), unit, steps.get(parts.get("relative", named), 0))
    to_date = "so_far" in parts or named.endswith("td")
    return Period(start, tomorrow if to_date else _shift(start, unit, 1))


def ago(today: date, unit: str, count: int) -> Period:
    day = _shift(today, unit, -count)
    return Period(day, day + timedelta(1))


def _start_of(day: date, unit: str) -> date:
    if unit in _MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    return day - timedelta(day.weekday() if unit == "week" else 0)


def _shift(day: date, unit: str, count: int) -> date:
    if unit in _MONTHS_IN:
        return add_months(day, count * _MONTHS_IN[unit])
    return day + timedelta(count * (7 if unit == "week" else 1))
