"""The days on which a time column has records, and the rhythm that they keep."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal

import pyarrow.compute as pc

from kernel_tools.abbreviations import readable
from kernel_tools.errors import QueryError, SourceError
from kernel_tools.signals.days import DAY, Period, Unit, day_of, period_around
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.profile import ColumnProfile
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run

Storage = Literal["day", "month", "year"]

_YEARS = range(1000, 2201)
"""Dates outside these, such as 9999-12-31, stand for "never"."""
_RECENT_YEARS = range(1850, 2101)
_SAYS_WHEN = re.compile(r"(?:[^e]ed|built|born|since|season|vintage|date|creation|launch|release)$")
_GAPS_RECALLED = 60
_FEWEST_GAPS = 4
_FEWEST_BEATS = 3
_ALWAYS_FRESH_DAYS = 5
_BEATS: dict[Unit, int] = {"year": 365, "quarter": 89, "month": 28}


@dataclass(frozen=True)
class Rhythm:
    typical: int
    """The median number of days from one record to the next."""
    long: int
    """A gap that is long but still ordinary, such as a weekend."""
    is_settled: bool
    """There are records enough to judge a silence by."""

    def is_overdue(self, silent_days: int) -> bool:
        patience = max(_ALWAYS_FRESH_DAYS, 3 * self.typical, 2.5 * self.long)
        return self.is_settled and silent_days > patience


@dataclass(frozen=True)
class Timeline:
    days: tuple[date, ...]
    """In order, and never empty."""
    storage: Storage

    def latest(self, today: date) -> date | None:
        past = bisect_right(self.days, today)
        return self.days[past - 1] if past else None

    def has_records_in(self, period: Period) -> bool:
        return bisect_left(self.days, period.start) < bisect_left(self.days, period.end)

    def rhythm(self, today: date) -> Rhythm:
        past = self.days[: bisect_right(self.days, today)][-_GAPS_RECALLED - 1 :]
        gaps = sorted((b - a).days for a, b in pairwise(past)) or [1]
        last = len(gaps) - 1
        return Rhythm(gaps[last // 2], gaps[last * 9 // 10], len(gaps) >= _FEWEST_GAPS)

    def is_stale(self, today: date) -> bool:
        latest = self.latest(today)
        return latest is not None and self.rhythm(today).is_overdue((today - latest).days)

    @cached_property
    def grain(self) -> Unit:
        """What one date stands for: in monthly figures, 1 March is the whole of March."""
        for unit, length in _BEATS.items() if len(self.days) >= _FEWEST_BEATS else ():
            if all(_is_an_edge(day, unit) for day in self.days) and all(
                b - a >= timedelta(length) for a, b in pairwise(self.days)
            ):
                return unit
        return self.storage

    def literal(self, day: date) -> str:
        """The day as SQL that can be compared with the column."""
        if self.storage == "year":
            return str(day.year)
        return literal(f"{day:%Y-%m}" if self.storage == "month" else day.isoformat())


@once_per_table
def timeline_of(table: Table, column: str) -> Timeline | None:
    """None for a column with no readable dates in it."""
    storage = time_storage(table.profile.columns[column])
    if storage is None:
        return None
    find_out = partial(_recorded_days, table, column, storage)
    try:
        days = table.engine.recall(("days", storage), {table: [column]}, find_out)
    except (QueryError, SourceError, OverflowError):
        # An answer that does not need this column must not fail because of it.
        return None
    return Timeline(days, storage) if days else None


def time_storage(column: ColumnProfile) -> Storage | None:
    """How a column holds time: as dates, as text such as 2024-03, or as whole years."""
    if column.temporal:
        return "day"
    if column.numeric:
        # Bounded first, since infinity is no integer.
        low, high = (int(min(max(end or 0, 0), _YEARS.stop)) for end in (column.low, column.high))
        are_years = low in _YEARS and high in _YEARS and not column.has_fractions
        name = readable(column.name)
        # `founded` says when, as long as its numbers could be years of our times.
        is_recent = high in _RECENT_YEARS
        says_when = is_recent and _SAYS_WHEN.search(" ".join(name))
        return "year" if are_years and ("year" in name or says_when) else None
    if column.texts is None or not column.distinct:
        return None
    months = pc.match_substring_regex(column.texts[:100], r"^(19|20)\d\d-(0[1-9]|1[0-2])$")
    return "month" if pc.all(months).as_py() else None


def _recorded_days(table: Table, column: str, storage: Storage) -> tuple[date, ...]:
    value = f"CAST({quoted(column)} AS DATE)" if storage == "day" else quoted(column)
    sql = f"SELECT DISTINCT {value} FROM {quoted(table.name)}"
    values = run(prepare(sql, [table], ONTOLOGY_DIALECT))[0].to_pylist()
    return tuple(sorted({day for day in map(day_of, values) if day and day.year in _YEARS}))


def _is_an_edge(day: date, unit: Unit) -> bool:
    period = period_around(day, unit)
    return day in (period.start, period.end - DAY)
