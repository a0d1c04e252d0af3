"""The whole periods into which a table's events fall."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

import numpy as np

from evo_jupyter.charts.figure import time_label
from evo_jupyter.exploration.statistics import Floats
from kernel_tools.signals.days import Period, Unit, day_of, period_around
from kernel_tools.signals.timeline import Timeline

FEWEST_PERIODS = 5
# Each unit, with the most days that it serves.
_UNITS: dict[Unit, int] = {"day": 50, "week": 220, "month": 1500, "quarter": 4000, "year": 10**6}
_NEARLY_WHOLE = 0.85
_FENCE = 3


@dataclass(frozen=True)
class Calendar:
    unit: Unit
    periods: tuple[Period, ...]
    sql: str
    """The start of a row's period."""
    condition: str
    """A row lies in one of the periods."""

    def place_of(self, start: object) -> int:
        day = day_of(start)
        return next((at for at, period in enumerate(self.periods) if period.start == day), -1)

    @property
    def lengths(self) -> Floats:
        days: Floats = np.array(list(map(_days, self.periods)), float)
        return days / float(days.mean())

    @property
    def third(self) -> int:
        """How many periods at each end are compared."""
        return round(len(self.periods) / 3)

    @property
    def stretch(self) -> str:
        """A third of the periods, in words."""
        has_gaps = any(a.end != b.start for a, b in pairwise(self.periods))
        return f"{self.third} {'recorded ' * has_gaps}{self.unit}s"

    def name(self, place: int) -> str:
        start = self.periods[place].start
        label = time_label(datetime(start.year, start.month, start.day), self.unit)
        return f"the week of {label}" if self.unit == "week" else label


def calendar_of(timeline: Timeline, time: str, within: Period, today: date) -> Calendar | None:
    """A period that the data covers only in part would pass for a rise or a fall."""
    days = [day for day in timeline.days if within.start <= day < within.end]
    days = _without_strays([day for day in days if day <= today] or days)
    if not days:
        return None
    first, last = (period_around(day, timeline.grain) for day in (days[0], days[-1]))
    covered = Period(first.start, last.end)
    units = list(_UNITS)[list(_UNITS).index(timeline.grain) :]
    unit = next(unit for unit in units if _days(covered) <= _UNITS[unit])
    periods = [period_around(days[0], unit)]
    while periods[-1].end <= days[-1]:
        periods.append(period_around(periods[-1].end, unit))
    whole = [
        period
        for period in periods
        if _days(period & covered) >= _NEARLY_WHOLE * _days(period) and period & within == period
    ]
    # Figures that are taken every fifth year do not fall to nothing in between.
    if unit == timeline.grain != "day":
        whole = list(filter(timeline.has_records_in, whole))
    if len(whole) < FEWEST_PERIODS:
        return None
    start = f"CAST(DATE_TRUNC('{unit}', {time}) AS DATE)" if timeline.storage == "day" else time
    if timeline.storage == "month" and unit != "month":
        start = f"CAST(DATE_TRUNC('{unit}', CAST({time} || '-01' AS DATE)) AS DATE)"
    condition = during(timeline, time, Period(whole[0].start, whole[-1].end))
    return Calendar(unit, tuple(whole), start, condition)


def during(timeline: Timeline, time: str, period: Period) -> str:
    return f"{time} >= {timeline.literal(period.start)} AND {time} < {timeline.literal(period.end)}"


def _days(period: Period) -> int:
    return (period.end - period.start).days


def _without_strays(days: list[date]) -> list[date]:
    """One row from 1970 would otherwise stretch the calendar over decades of nothing."""
    if not days:
        return days
    low, high = (days[len(days) * quarter // 4].toordinal() for quarter in (1, 3))
    reach = _FENCE * (high - low)
    return [day for day in days if low - reach <= day.toordinal() <= high + reach]
