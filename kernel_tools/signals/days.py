"""Days and stretches of days."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Unit = Literal["day", "week", "month", "quarter", "year"]

DAY = timedelta(1)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_ISO_START = re.compile(r"(\d{4})(?:\.0)?(?:-(\d\d)(?:-(\d\d)(?:[ T].*)?)?)?")


@dataclass(frozen=True, order=True)
class Period:
    start: date = date.min
    end: date = date.max
    """The first day after it."""

    def __bool__(self) -> bool:
        return self.start < self.end

    def __and__(self, other: "Period") -> "Period":
        return Period(max(self.start, other.start), min(self.end, other.end))

    def __str__(self) -> str:
        if self.start == date.min:
            return f"the time before {self.end}"
        if self.end == date.max:
            return f"the time from {self.start} on"
        if self == period_around(self.start, "year"):
            return str(self.start.year)
        if self == period_around(self.start, "month"):
            return f"{self.start:%B %Y}"
        last = self.end - DAY
        return str(last) if last == self.start else f"{self.start} to {last}"


def period_around(day: date, unit: Unit) -> Period:
    if day.year == date.max.year:
        return Period(day)
    if unit == "day":
        return Period(day, day + DAY)
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(7))
    months = _MONTHS_IN[unit]
    first = (day.year * 12 + day.month - 1) // months * months
    return Period(*(date(month // 12, month % 12 + 1, 1) for month in (first, first + months)))


def add_months(day: date, count: int) -> date:
    """A day that the other month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def day_of(value: object) -> date | None:
    """The day on which a year, a month, a date or a timestamp begins."""
    if type(value) is date:
        return value
    match = _ISO_START.fullmatch(str(value))
    try:
        return date(*(int(part or 1) for part in match.groups())) if match else None
    except ValueError:
        return None
