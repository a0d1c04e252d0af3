"""Whether the data reaches the periods that a query asks about."""

from dataclasses import dataclass, field
from datetime import date

from kernel_tools.signals.days import DAY, Period, period_around
from kernel_tools.signals.events import event_time, past_times
from kernel_tools.signals.periods import periods_asked
from kernel_tools.signals.timeline import Timeline, timeline_of
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox

_ORDINARY_GAPS = 1.5
_NEGLIGIBLE_SHARE = 0.01


@dataclass(frozen=True)
class Coverage:
    refusal: str | None = None
    """Why there is no answer, when the data reaches none of the periods."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Reach:
    """What a table's records cover, for a question about one of its time columns."""

    table: str
    events: Timeline
    asked: Timeline
    today: date
    is_lookup: bool

    @property
    def covered(self) -> Period:
        lines = (self.events, self.asked)
        return Period(
            min(period_around(line.days[0], line.grain).start for line in lines),
            max(period_around(self._last(line), line.grain).end for line in lines),
        )

    def misses(self, period: Period) -> bool:
        return not (period & self.covered or self.asked.has_records_in(period))

    def falls_short_of(self, period: Period) -> bool:
        """By more than an ordinary gap between records would explain."""
        covered = self.covered
        start = covered.start if period.start == date.min else period.start
        end = period.end
        if end == date.max:
            end = self.today if self.events.is_stale(self.today) else covered.end
        missing = max(covered.start - start, end - covered.end).days
        gap = self.events.rhythm(self.today).long if self.events.grain == "day" else 0
        return missing > max(_ORDINARY_GAPS * gap, _NEGLIGIBLE_SHARE * (end - start).days)

    def __str__(self) -> str:
        first, last = self.covered.start, self.covered.end - DAY
        return f"{self.table} runs from {first} to {last}"

    def _last(self, line: Timeline) -> date:
        """A stray date in the future does not mean that data which has stopped goes on."""
        latest = line.latest(self.today)
        return latest if latest and line.is_stale(self.today) else line.days[-1]


def coverage_of(box: Toolbox, query: Query) -> Coverage:
    dated = periods_asked(query)
    if dated and not any(table.profile.rows for table, _ in dated):
        empty = " and ".join(dict.fromkeys(table.name for table, _ in dated))
        return Coverage(refusal=f"The data covers no period: there are no rows in {empty}.")
    asked = [
        (reach, period)
        for (table, column), periods in dated.items()
        if (reach := _reach(box, table, column))
        for period in periods
    ]
    if asked and all(reach.misses(period) for reach, period in asked):
        periods = " or ".join(dict.fromkeys(str(period) for _, period in asked))
        covered = ", and ".join(dict.fromkeys(str(reach) for reach, _ in asked))
        return Coverage(refusal=f"The data does not cover {periods}: {covered}.")
    notes = (_note(reach, period, asked) for reach, period in asked)
    return Coverage(notes=list(dict.fromkeys(filter(None, notes))))


def _reach(box: Toolbox, table: Table, column: str) -> _Reach | None:
    """None where no rows is a true zero: for birth dates and due dates."""
    if column not in past_times(table):
        return None
    event = event_time(box, table)
    events, asked = timeline_of(table, event or column), timeline_of(table, column)
    return _Reach(table.name, events, asked, box.today, not event) if events and asked else None


def _note(reach: _Reach, period: Period, asked: list[tuple[_Reach, Period]]) -> str | None:
    if reach.misses(period):
        # A union of yearly tables asks each of them for the same period.
        is_elsewhere = any(period == same and not other.misses(same) for other, same in asked)
        return None if is_elsewhere else f"There is no data for {period}: {reach}."
    # Nothing says that a list of things gains one at regular times.
    if not reach.is_lookup and reach.falls_short_of(period):
        return f"The data covers only part of {period}: {reach}."
    return None
