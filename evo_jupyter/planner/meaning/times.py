"""Which time column "last month" or "by quarter" is about."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import product

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark, is_time_of_day
from evo_jupyter.planner.meaning.calendars import Calendar
from evo_jupyter.planner.periods import WEEKDAYS, Period
from evo_jupyter.planner.plan import Junction, NoPlanError, Place, Ref, Test, places_in, tests_in
from evo_jupyter.planner.tables import Tables
from kernel_tools.signals.events import event_time
from kernel_tools.signals.timeline import timeline_of

_MAX_YEARS_OFFERED = 4
_GRAIN_SQL = {
    "year": "YEAR({0})",
    "quarter": "CAST(YEAR({0}) AS TEXT) || '-Q' || CAST(QUARTER({0}) AS TEXT)",
    "month": "STRFTIME({0}, '%Y-%m')",
    "week": "CAST(DATE_TRUNC('week', {0}) AS DATE)",
    "day": "CAST({0} AS DATE)",
    "hour": "HOUR({0})",
    "weekday": "CASE DAYOFWEEK({0}) "
    + " ".join(f"WHEN {number} THEN '{name}'" for number, name in enumerate(WEEKDAYS))
    + " END",
}


def date_by_events(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """In "shipped to Oslo in May" and "hires per year", the event says which date is meant."""
    events = [item for item in clauses.conditions if item.has(Mark.EVENT)]
    undated = [
        item
        for item in (*clauses.nouns, *clauses.conditions)
        if item.tag in ("grain", "period") and not item.value
    ]
    if len(events) == 1 and undated and not events[0].has(Mark.NEGATED):
        (event,) = events
        time = event.test.subject if event.test else None
        assert isinstance(time, Ref)
        is_implied = not tables.may_be_missing(time) or any(i.tag == "period" for i in undated)
        clauses = clauses.swapped({item: item.but(value=time) for item in undated})
        clauses = clauses.swapped({event: None if is_implied else event.unmarked(Mark.UNDATED)})
    elif any(event.has(Mark.UNDATED) for event in events) or (events[1:] and undated):
        raise NoPlanError("I cannot tell at what time that is meant.")
    yield clauses


def date_grains(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    grains = [item for item in clauses.nouns if item.tag == "grain"]
    if not grains:
        yield clauses
        return
    unit = next((item.meaning for item in grains if item.meaning != "any"), "")
    if unit == "day" and not (clauses.measures or clauses.rank or clauses.tested_totals):
        raise NoPlanError("I cannot tell which date is asked for.")
    said = [i.ref for i in (*grains, *clauses.conditions) if i.tag != "condition" and i.value]
    mentioned = [item.where for item in clauses.mentions]
    near = [*_where_they_recur(clauses, tables), *_focus(clauses), *mentioned]
    for time in said[:1] or _time_columns(near, tables):
        calendar = Calendar.beside(time, tables)
        if any(item.meaning == "hour" for item in grains):
            tables.require_times_of_day(time)
        usual = unit or ("year" if not calendar and _is_yearly(time, tables) else "month")
        cut = calendar.truncated if calendar else partial(truncated, time)
        refs = {item: cut(item.meaning.replace("any", usual)) for item in grains}
        yield clauses.swapped({item: item.but(tag="field", value=refs[item]) for item in grains})


def months_with_their_years(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Beside a column of several years, "by month" keeps the years apart, as it does for a date."""
    tested = [t.subject for i in clauses.conditions if i.condition for t in tests_in(i.condition)]
    said = [*tested, *(item.value for item in (*clauses.nouns, *clauses.measures))]
    swaps: dict[Item, Item | None] = {}
    for item in (*clauses.nouns, *clauses.measures) if clauses.measures or clauses.rank else ():
        counted = item.measure if item.tag == "measure" else None
        month = counted.ref if counted and counted.function == "distinct" else item.value
        if not (isinstance(month, Ref) and month.name == "month" and month.column):
            continue
        for year in tables.event_times(month.place):
            calendar = None if year in said else Calendar.beside(year, tables)
            if calendar and calendar.span[0].year < calendar.span[1].year:
                ref = calendar.truncated("month")
                swaps[item] = item.but(value=replace(counted, ref=ref) if counted else ref)
    is_one_year = any(item.period and _is_in_one_year(item) for item in clauses.conditions)
    yield clauses if is_one_year or not swaps else clauses.swapped(swaps)


def _is_in_one_year(item: Item) -> bool:
    assert item.period is not None
    return not item.meaning and item.period.start.year == (item.period.end - timedelta(1)).year


def _is_yearly(time: Ref, tables: Tables) -> bool:
    table = tables.box.by_name[time.place.table]
    line = timeline_of(table, time.column) if time.column and not time.numeric else None
    is_new_year = line and line.days[1:] and all((d.month, d.day) == (1, 1) for d in line.days)
    return time.numeric or bool(is_new_year)


def date_periods(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Turns each period into a condition, once for each way of reading them."""
    absent = [item for scope in clauses.absences for item in scope]
    periods = [item for item in (*clauses.conditions, *absent) if item.tag == "period"]
    nouns = [
        item for item in (*clauses.mentions, *absent) if item.place and not item.has(Mark.NAMED)
    ]
    focus = [*_where_they_recur(clauses, tables), *_focus(clauses)] if periods else []
    readings = (_dated(period, nouns, focus, tables) for period in periods)
    for chosen in product(*readings):
        dated = clauses.swapped(dict(zip(periods, chosen, strict=True))) if periods else clauses
        yield dated.but(conditions=_joined_periods(dated.conditions))


def _focus(clauses: Clauses) -> list[Place]:
    """The places that the question is about, those that it measures first."""
    tested = places_in(*(item.condition for item in clauses.tested_totals if item.condition))
    ranked, *rest = [clauses.rank, *clauses.measures, *clauses.shown]
    places = [item.where for item in rest if item and (item.value or item.place)]
    return [*([ranked.where] if ranked else []), *tested, *places]


def _where_they_recur(clauses: Clauses, tables: Tables) -> list[Place]:
    """Each customer signs up once, so the "unique customers" of a month are those of its orders."""
    counted = [i.where for i in clauses.measures if i.has(Mark.DISTINCT) and not i.measure.ref]
    dated = [p for place in counted for p in tables.pointing_at(place) if tables.event_times(p)]
    return dated if len(dated) == 1 and all(map(tables.is_person, counted)) else []


def _time_columns(near: list[Place], tables: Tables) -> list[Ref]:
    """The event times of the first of these places with any, or of the nearest they point at."""
    for place in near:
        if not tables.box.by_name[place.table].profile.rows:
            raise NoPlanError(f"{place.table} has no rows, so it covers no period.", final=True)
        if times := tables.event_times(place):
            return times
    level = near
    for _ in range(3):
        level = list(
            dict.fromkeys(parent for place in level for parent in tables.pointed_at(place))
        )
        # A review is not dated by when its writer signed up.
        dated = (p for p in level if event_time(tables.box, tables.box.by_name[p.table]))
        if times := [ref for place in dated for ref in tables.event_times(place)]:
            return times
    raise NoPlanError(f"{near[0].table} has no date to go by." if near else "no table is named.")


def truncated(time: Ref, grain: str) -> Ref:
    if time.numeric and grain != "year":
        raise NoPlanError(f"{time.name} holds whole years, so it has no {grain}s.")
    sql, name = (
        _GRAIN_SQL[grain].format(time.sql),
        grain if time.name == grain else f"{grain} of {time.name}",
    )
    cut = Ref(
        time.place, sql, name, "dimension" if grain == "weekday" else "time", "text", heading=grain
    )
    return time if time.numeric else cut


def _dated(item: Item, nouns: list[Item], focus: list[Place], tables: Tables) -> Iterator[Item]:
    assert item.period is not None
    before = [noun.where for noun in nouns if noun.start < item.start]
    for ref in [item.ref] if item.value else _time_columns([*before[-1:], *focus], tables):
        if not item.value and item.led_by("verb") and not tables.is_plain_time(ref):
            raise NoPlanError(f"nothing says that {ref.name} is the date which the question means.")
        if item.period.clock:
            tables.require_times_of_day(ref)
        calendar = None if item.period.is_whole_years else Calendar.beside(ref, tables)
        periods = _in_which_years(item.period, ref, calendar, tables)
        for period in periods:
            test = (
                calendar.during(period, item.meaning)
                if calendar
                else predicates.during(ref, period, item.meaning)
            )
            yield item.but(tag="condition", condition=test, value=None)
        if periods[1:] and not item.meaning and item.period.start.day == item.period.end.day == 1:
            month = calendar.month if calendar else f"MONTH({ref.sql})"
            yield item.but(
                tag="condition", condition=_in_any_year(item.period, ref, month), value=None
            )


def _in_any_year(period: Period, time: Ref, month: str) -> Test:
    first, last = period.start, period.end - timedelta(1)
    months = f"{first:%B}" + f" to {last:%B}" * (first.month != last.month)
    subject = replace(time, sql=month, name="month", type="integer", column=None)
    check = f"BETWEEN {first.month} AND {last.month}"
    return Test(subject, (check,), f"is {months} of any year", period=period)


def _in_which_years(
    period: Period, ref: Ref, calendar: Calendar | None, tables: Tables
) -> list[Period]:
    """A month with no year is each such month that the data reaches."""
    table = tables.box.by_name[ref.place.table]
    line = timeline_of(table, ref.column) if period.any_year and ref.column else None
    if line is None:
        return [period]
    first, last = calendar.span if calendar else (line.days[0], line.days[-1])
    dated = (period.in_year(year) for year in range(last.year, first.year - 1, -1))
    reached = [each for each in dated if each.start <= last and each.end > first]
    return reached[:_MAX_YEARS_OFFERED] or [period]


def _joined_periods(conditions: list[Item]) -> list[Item]:
    """One row cannot be "in 2023 and 2024" at once, so either will do."""
    joined: list[Item] = []
    for item in conditions:
        last = joined[-1] if joined and joined[-1].period and item.period else None
        if last and is_time_of_day(last) != is_time_of_day(item):
            last = None
        if last and last.end == item.start and not item.meaning:
            raise NoPlanError("two periods stand side by side.")
        is_list = last and item.led_by("and", "comma") and not (item.meaning or last.meaning)
        if last and is_list and item.period and len(item.period.clock) == 1:
            raise NoPlanError("I cannot tell which times of day are meant. Say “between”, or “or”.")
        if last and last.condition and item.test and (is_list or item.led_by("or")):
            members = (*tests_in(last.condition), item.test)
            either = last.but(condition=Junction("OR", members), members=members)
            joined[-1] = either.marked(Mark.ALL_OF, item.led_by("and"))
        elif item.led_by("or"):
            raise NoPlanError("I cannot tell how far the “or” reaches.")
        else:
            joined.append(item)
    return joined
