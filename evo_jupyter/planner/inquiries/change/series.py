"""A measure for each month, quarter or year, beside that of the one before."""

from dataclasses import replace

from sqlglot import exp

from evo_jupyter.planner.inquiries.change.comparison import (
    is_a_total,
    numbered,
    side,
    with_changes,
)
from evo_jupyter.planner.inquiries.change.movement import Leading
from evo_jupyter.planner.inquiries.change.subject import time_of
from evo_jupyter.planner.meaning.calendars import Calendar
from evo_jupyter.planner.meaning.times import truncated
from evo_jupyter.planner.plan import NoPlanError, Plan, Ref
from evo_jupyter.planner.tables import Tables
from kernel_tools.change.periods import MONTHS_IN
from kernel_tools.signals.days import Unit

_DAYS = "DATE_DIFF('day', DATE '1970-01-05', CAST({0} AS DATE))"
_NUMBERS: dict[Unit, str] = {
    "year": "YEAR({0})",
    "quarter": "YEAR({0}) * 4 + QUARTER({0})",
    "month": "YEAR({0}) * 12 + MONTH({0})",
    "week": f"FLOOR({_DAYS} / 7)",
    "day": _DAYS,
}
"""Steps are matched by number, since the row above may be two months back."""


def lag_of(grain: Unit, step: Unit) -> int:
    if grain in MONTHS_IN and step in MONTHS_IN and MONTHS_IN[step] >= MONTHS_IN[grain]:
        return MONTHS_IN[step] // MONTHS_IN[grain]
    if grain == step or (grain, step) == ("day", "week"):
        return 1 if grain == step else 7
    raise NoPlanError(f"a {grain} has no one match a {step} earlier.")


def stepped(plan: Plan, grain: Unit, tables: Tables) -> Plan:
    """With the step's number and label in front of its columns."""
    time = time_of(plan)
    sql = time.sql if time.numeric else _NUMBERS[grain].format(time.sql)
    calendar = Calendar.behind(time, tables)
    label = calendar.truncated(grain) if calendar else truncated(time, grain)
    if calendar and grain not in MONTHS_IN:
        raise NoPlanError(f"{time.place.table} keeps its dates in parts. Compare whole months.")
    if calendar:
        months = MONTHS_IN[grain]
        sql = f"{calendar.year.sql} * {12 // months} + FLOOR(({calendar.month} - 1) / {months})"
    steps = (Ref(time.place, f"({sql})", "step", "time", "integer"), label)
    return replace(plan, columns=(*steps, *plan.columns), groups=(*steps, *plan.groups))


def series_query(
    wide: exp.Select,
    shown: exp.Select,
    names: list[str],
    lag: int,
    leading: Leading | None,
    key: str,
) -> exp.Expr:
    """`wide` reaches back `lag` steps before `shown`. `names` lacks the step's number."""
    keys, value = [f"c{at}" for at in range(2, len(names))], f"c{len(names)}"
    is_total, carried = is_a_total(wide.selects[-1]), ", ".join([*keys, value])
    earlier = side(0, value, is_total)
    if is_total:
        earlier = f"CASE WHEN sides.step - {lag} IN (SELECT c0 FROM series) THEN {earlier} END"
    outputs = ["c1", *keys, f"{side(1, value, is_total)} AS later", f"{earlier} AS earlier"]
    steps = numbered(shown.select(*shown.selects[:2], append=False).distinct())
    ctes = (
        f"series AS ({numbered(wide)}), steps AS ({steps}), "
        f"sides AS (SELECT 1 AS side, c0 AS step, {carried} FROM series "
        f"UNION ALL SELECT 0, c0 + {lag}, {carried} FROM series), "
        f"pairs AS (SELECT sides.step, {', '.join(outputs)} FROM sides "
        f"JOIN steps ON steps.c0 = sides.step GROUP BY {', '.join(['sides.step', 'c1', *keys])})"
    )
    headings = dict(zip(["c1", *keys, "later", "earlier"], [*names, "previous"], strict=True))
    return with_changes(ctes, headings, leading, key if leading else ", ".join(["step", *keys]))
