"""The periods that a query asks about, read from its conditions on time columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import cast, get_args

from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.signals.days import Period, Unit, day_of, period_around
from kernel_tools.signals.meanings import defined
from kernel_tools.signals.timeline import time_storage
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import conjuncts
from kernel_tools.sql.lineage import Origin
from kernel_tools.sql.query import Query

Periods = dict[tuple[Table, str], list[Period]]
"""For each time column, the periods in one of which its value must lie."""

_UNIT_OF_FORMAT = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day", "%m": "month of year"}
_UNIT_OF_LENGTH = {4: "year", 7: "month", 10: "day"}
_UNIT_OF_PART = {"year": "year", "month": "month of year", "quarter": "quarter of year"}
_MONTHS_IN_PART = {"month of year": 1, "quarter of year": 3}
_CONVERSIONS = (exp.Cast, exp.Date, exp.TsOrDsToDate, exp.TsOrDsToTimestamp)
_MIRRORED = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE, exp.EQ: exp.EQ}
_AFTER_MIDNIGHT = re.compile(r"[ T][0:.]*[1-9]")


@dataclass(frozen=True)
class _Time:
    """A time column, as coarsely as a condition looks at it."""

    column: tuple[Table, str]
    unit: str


def periods_asked(query: Query) -> Periods:
    asked: Periods = {}
    for condition in _row_conditions(query.tree):
        for column, periods in periods_of(condition, query).items():
            asked[column] = sorted({*asked.get(column, ()), *periods})
    return asked


def periods_of(condition: exp.Expr, query: Query) -> Periods:
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        parts = conjuncts(condition)
        periods = reduce(_both, (periods_of(part, query) for part in parts))
        return reduce(lambda found, part: _in_part_of_year(found, part, query), parts, periods)
    if isinstance(condition, exp.Or):
        left, right = periods_of(condition.left, query), periods_of(condition.right, query)
        return {column: left[column] + right[column] for column in left if column in right}
    return _tested(condition, query)


def time_tested(condition: exp.Expr, query: Query) -> bool:
    """Whether it picks rows by a period, or by a month or quarter of any year."""
    is_part = isinstance(condition, exp.EQ) and _time(condition.this, query) is not None
    return is_part or bool(periods_of(condition, query))


def _row_conditions(tree: exp.Expr) -> Iterator[exp.Expr]:
    for node in tree.find_all(exp.Where, exp.Join, exp.If, exp.CountIf):
        # Outside an aggregate, CASE labels rows and leaves none out.
        is_label = isinstance(node, exp.If) and not node.find_ancestor(exp.AggFunc)
        condition = node.args.get("on" if isinstance(node, exp.Join) else "this")
        if condition and not is_label:
            yield condition


def _both(left: Periods, right: Periods) -> Periods:
    shared = {
        column: [a & b for a in left[column] for b in right[column] if a & b]
        for column in left.keys() & right.keys()
    }
    return left | right | shared


def _in_part_of_year(periods: Periods, test: exp.Expr, query: Query) -> Periods:
    """`MONTH(x) = 3` narrows `YEAR(x) = 2024`."""
    time = _time(test.this, query) if isinstance(test, exp.EQ) else None
    if not time or time.unit not in _MONTHS_IN_PART or not test.expression.name.isdigit():
        return periods
    month = (int(test.expression.name) - 1) * _MONTHS_IN_PART[time.unit] + 1
    years = periods.get(time.column, [])
    if not (years and 1 <= month <= 12 and all(y == period_around(y.start, "year") for y in years)):
        return periods
    unit = cast(Unit, time.unit.split()[0])
    return periods | {
        time.column: [period_around(y.start.replace(month=month), unit) for y in years]
    }


def _tested(test: exp.Expr, query: Query) -> Periods:
    kind = type(test)
    if not isinstance(test, exp.Predicate) or test.args.get("negate") or not test.this:
        return {}
    time, value = _time(test.this, query), test.expression
    if time is None and kind in _MIRRORED:
        time, value, kind = _time(value, query), test.this, _MIRRORED[kind]
    if time is None or time.unit in _MONTHS_IN_PART:
        return {}
    periods: list[Period | None]
    if kind is exp.Between:
        low = _compared(time, exp.GTE, test.args["low"], query)
        high = _compared(time, exp.LTE, test.args["high"], query)
        periods = [low & high if low and high else None]
    elif kind is exp.In:
        periods = [_compared(time, exp.EQ, each, query) for each in test.expressions]
    elif kind in (exp.Like, exp.ILike):
        prefix = value.name.rstrip("%_- ")
        day, unit = day_of(prefix), _UNIT_OF_LENGTH.get(len(prefix))
        periods = [period_around(day, cast(Unit, unit)) if day and unit else None]
    else:
        periods = [_compared(time, kind, value, query) if kind in _MIRRORED else None]
    return {time.column: list(filter(None, periods))} if periods and all(periods) else {}


def _compared(time: _Time, kind: type[exp.Expr], value: exp.Expr, query: Query) -> Period | None:
    text = _constant(value, query)
    day = day_of(text)
    if day is None:
        return None
    is_instant = time.unit == "instant"
    around = period_around(day, "day" if is_instant else cast(Unit, time.unit))
    is_inside = day > around.start or (is_instant and _AFTER_MIDNIGHT.search(text))
    bounds: dict[type[exp.Expr], Period] = {
        exp.EQ: around,
        exp.GTE: Period(around.start),
        exp.GT: Period(around.start if is_instant else around.end),
        exp.LTE: Period(date.min, around.end),
        exp.LT: Period(date.min, around.end if is_inside else around.start),
    }
    return bounds[kind]


def _constant(value: exp.Expr, query: Query) -> str:
    """The engine works out such bounds as `CURRENT_DATE - INTERVAL 1 MONTH`."""
    while isinstance(value, exp.Cast):
        value = value.this
    if isinstance(value, exp.Literal):
        return value.name
    if value.find(exp.Column, exp.Query):
        return ""
    try:
        return str(query.engine.fetch(exp.select(value).sql(query.engine.dialect), {}, 1)[0][0])
    except QueryError:
        return ""


def _time(node: exp.Expr, query: Query) -> _Time | None:
    meaning = defined(node, query.lineage)
    if isinstance(meaning, Origin):
        column = meaning.table.profile.columns[meaning.column]
        unit = "instant" if column.type == "timestamp" else time_storage(column)
        return _Time((meaning.table, meaning.column), unit) if unit else None
    coarser, argument = _coarsening(meaning)
    inner = _time(argument, query) if argument else None
    if inner is None or coarser is None:
        return None
    return _Time(inner.column, coarser or inner.unit)


def _coarsening(node: exp.Expr) -> tuple[str | None, exp.Expr | None]:
    """The unit that a function cuts a time down to ("" if it keeps it), and its argument."""
    if isinstance(node, _CONVERSIONS):
        is_day = node.is_type("date") or isinstance(node, exp.Date)
        return "day" if is_day else "", node.this
    if isinstance(node, exp.Year | exp.Month | exp.Quarter):
        return _UNIT_OF_PART[node.key], node.this
    if isinstance(node, exp.Extract):
        return _UNIT_OF_PART.get(node.name.lower()), node.expression
    if isinstance(node, exp.TimeToStr):
        return _UNIT_OF_FORMAT.get(node.text("format")), node.this
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        unit = node.text("unit").lower()
        return unit if unit in get_args(Unit) else None, node.this
    if isinstance(node, exp.Left) or (
        isinstance(node, exp.Substring) and node.text("start") == "1"
    ):
        length = node.text("length") or node.text("expression")
        return _UNIT_OF_LENGTH.get(int(length)) if length.isdigit() else None, node.this
    if isinstance(node, exp.Anonymous):
        match node.name.lower(), node.expressions:
            case "date_part" | "datepart", [part, argument]:
                return _UNIT_OF_PART.get(part.name.lower()), argument
            case "datetime", [argument]:
                return "", argument
    return None, None
