"""The period that another one is naturally compared with, and periods written as text."""

import re
from datetime import date, timedelta
from functools import partial
from typing import get_args

from kernel_tools.change.errors import NotComparableError
from kernel_tools.signals.days import DAY, Period, Unit, add_months, day_of, period_around

MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
_UNIT_OF_LENGTH: dict[int, Unit] = {4: "year", 7: "month", 10: "day"}
_QUARTER = re.compile(r"(\d{4})-?Q([1-4])", re.IGNORECASE)


def unit_of(period: Period) -> Unit | None:
    """Set when the period is exactly one day, week, month, quarter or year."""
    return next((u for u in get_args(Unit) if period_around(period.start, u) == period), None)


def preceding(period: Period, today: date) -> Period:
    """As long, and just before. A month, quarter or year to date goes with the last one's start."""
    start, end = period.start, period.end
    if start.day == end.day == 1:
        return _months_back(period, _months_between(start, end))
    for unit in MONTHS_IN if end == today + DAY and end - start > DAY else ():
        if period_around(today, unit).start == start:
            return earlier_by(period, unit)
    return Period(start - (end - start), start)


def earlier_by(period: Period, unit: Unit) -> Period:
    if unit in MONTHS_IN:
        return _months_back(period, MONTHS_IN[unit])
    step = timedelta(7 if unit == "week" else 1)
    return Period(period.start - step, period.end - step)


def moved_to(period: Period, start: date) -> Period:
    """By the calendar where both begin a month, so that a leap day shifts nothing."""
    if period.start.day == start.day == 1:
        return _months_back(period, _months_between(start, period.start))
    return Period(start, start + (period.end - period.start))


def name_of(period: Period) -> str:
    start = period.start
    return (
        f"Q{(start.month + 2) // 3} {start.year}" if unit_of(period) == "quarter" else str(period)
    )


def read_period(text: str) -> Period:
    """`2024`, `2024-Q1`, `2024-03`, `2024-03-05`, or two of those around `..`, both included."""
    first, _, last = text.partition("..")
    return Period(_one(first.strip()).start, _one((last or first).strip()).end)


def written(period: Period) -> str:
    return f"{period.start}..{period.end - DAY}"


def _one(text: str) -> Period:
    quarter = _QUARTER.fullmatch(text)
    day = day_of(f"{quarter[1]}-{3 * int(quarter[2]):02}" if quarter else text)
    if day is None:
        raise NotComparableError(
            "Write a period as 2024, 2024-Q1, 2024-03, 2024-03-05 or 2024-03-01..2024-03-15."
        )
    return period_around(day, "quarter" if quarter else _UNIT_OF_LENGTH.get(len(text), "day"))


def _months_between(start: date, end: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month


def _months_back(period: Period, count: int) -> Period:
    back = partial(add_months, count=-count)
    end = back(period.end) if period.end.day == 1 else back(period.end - DAY) + DAY
    return Period(back(period.start), end)
