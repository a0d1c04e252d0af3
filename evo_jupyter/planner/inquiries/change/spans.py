"""The two periods that a question about change means, with what it leaves unsaid filled in."""

from datetime import date

from sqlglot import parse_one

from evo_jupyter.planner.inquiries.change.movement import Movement
from evo_jupyter.planner.inquiries.change.subject import time_of, time_test
from evo_jupyter.planner.meaning.calendars import Calendar
from evo_jupyter.planner.periods import Period as NamedPeriod
from evo_jupyter.planner.plan import NoPlanError, Plan
from evo_jupyter.planner.tables import Tables
from kernel_tools.change.months import timeline_by_month
from kernel_tools.change.periods import MONTHS_IN, earlier_by, preceding, unit_of
from kernel_tools.signals.days import DAY, Period, Unit, period_around
from kernel_tools.signals.timeline import Timeline, timeline_of
from kernel_tools.sql.query import ONTOLOGY_DIALECT


def timeline_for(plan: Plan, tables: Tables) -> Timeline:
    time = time_of(plan)
    table = tables.box.by_name[time.place.table]
    timeline = timeline_of(table, time.column) if time.column else None
    if calendar := Calendar.behind(time, tables):
        timeline = timeline_by_month(table, parse_one(calendar.months.sql, ONTOLOGY_DIALECT))
    if timeline:
        return timeline
    raise NoPlanError(f"{time.name} holds no dates to compare by.")


def start_of(plan: Plan) -> date:
    period = time_test(plan).period
    assert period is not None
    return period.start


def dated(named: NamedPeriod, plan: Plan) -> Period:
    """With no year of its own, it takes the one that the planner chose."""
    period = named.in_year(start_of(plan).year) if named.any_year else named
    return Period(period.start, period.end)


def two_periods(movement: Movement, plan: Plan, tables: Tables) -> tuple[Period, Period]:
    """The baseline, and the period that is held against it."""
    today, timeline = tables.box.today, timeline_for(plan, tables)
    baseline = dated(movement.baseline, plan) if movement.baseline else None
    if movement.period:
        period = dated(movement.period, plan)
    elif baseline:
        current = period_around(today, unit_of(baseline) or "month")
        is_previous = current.start == baseline.end
        period = current if is_previous else latest(timeline, unit_of(baseline) or "month", today)
    else:
        usual = timeline.grain if timeline.grain in MONTHS_IN else "month"
        period = latest(timeline, movement.step or usual, today)
    if baseline is None:
        step = movement.step
        baseline = earlier_by(period, step) if step else _recorded_before(period, timeline, today)
        if baseline & period:
            raise NoPlanError(f"{period} is longer than the {step} that it should go back.")
        return baseline, period
    return _paired(baseline, period, movement, today)


def latest(timeline: Timeline, unit: Unit, today: date) -> Period:
    """The last one that is over, and that the records reach the end of."""
    last = timeline.latest(today) or timeline.days[0]
    period = period_around(last, unit)
    reached = period_around(last, timeline.grain).end + timeline.rhythm(today).long * DAY
    return period if period.end <= min(reached, today + DAY) else earlier_by(period, unit)


def _recorded_before(period: Period, timeline: Timeline, today: date) -> Period:
    """A census is compared with the one before, and not with the year before."""
    before, last = preceding(period, today), timeline.latest(period.start - DAY)
    if last and unit_of(period) == timeline.grain and timeline.grain in MONTHS_IN:
        return period_around(last, timeline.grain)
    return before


def _paired(
    baseline: Period, period: Period, movement: Movement, today: date
) -> tuple[Period, Period]:
    last_year = earlier_by(period_around(today, "year"), "year")
    if baseline == last_year and (unit_of(period) != "year" or period == baseline):
        # "March compared with last year" is about last year's March, and so with a year.
        return earlier_by(period, "year"), period
    if baseline & period:
        raise NoPlanError(f"{baseline} and {period} overlap.")
    if baseline.start <= period.start:
        return baseline, period
    a_year_back = earlier_by(baseline, "year")
    is_undated = movement.baseline and movement.baseline.any_year
    if movement.is_ordered or (is_undated and a_year_back.end == period.start):
        return (a_year_back, period) if a_year_back.start < period.start else (period, baseline)
    return (baseline, period) if movement.keeps_baseline and movement.is_why else (period, baseline)
