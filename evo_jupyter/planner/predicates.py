"""Building the tests of a plan, each with its SQL and its words."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import Measure, NoPlanError, Plan, Ref, Test, Value
from kernel_tools.sql.names import literal

COMPARISONS = {">": "above", "<": "below", ">=": "at least", "<=": "at most", "=": ""}
REFERRED_TO = "is referred to"
_SINCE = {">": "after", "<": "before", ">=": "on or after", "<=": "on or before"}
_LIKE = {
    "contains": ("%{}%", "contains"),
    "starts": ("{}%", "starts with"),
    "ends": ("%{}", "ends with"),
}


def equals(subject: Value, values: Sequence[str | float]) -> Test:
    literals = [literal(value) for value in dict.fromkeys(values)]
    check = f"= {literals[0]}" if len(literals) == 1 else f"IN ({', '.join(literals)})"
    return Test(subject, (check,), f"is {' or '.join(literals)}", equals=tuple(values))


def compares(subject: Value, operator: str, number: float) -> Test:
    if operator == "=":
        return equals(subject, [number])
    test = Test(subject, (f"{operator} {number}",), f"is {COMPARISONS[operator]} {number}")
    return replace(test, low=number) if ">" in operator else replace(test, high=number)


def between(subject: Value, low: float, high: float) -> Test:
    low, high = sorted((low, high))
    return Test(
        subject, (f"BETWEEN {low} AND {high}",), f"is from {low} to {high}", low=low, high=high
    )


def against(subject: Value, operator: str, inner: Plan) -> Test:
    """Compared with what another plan finds, or "IN" it."""
    words = "is that of the" if operator in ("IN", "=") else f"is {COMPARISONS[operator]} the"
    return Test(subject, (operator,), words, inner=inner)


def against_its_group(subject: Ref, operator: str, inner: Plan, group: str) -> Test:
    """`inner` gives each group's key and its figure."""
    assert isinstance(inner.columns[-1], Measure)
    figure = inner.columns[-1].function.replace("avg", "average")
    words = f"is {COMPARISONS[operator]} the {figure} of all the rows of its {group}"
    return Test(subject, (operator,), words, inner=inner, within=inner.groups[0])


def referred_to(key: Ref, reference: Ref) -> Test:
    inner = Plan(reference.place, (reference,))
    return Test(key, ("IN",), REFERRED_TO, inner=inner, keeps_missing=True)


def holds(ref: Ref) -> Test:
    return Test(ref, ("",), "")


def is_missing(ref: Ref) -> Test:
    if ref.type == "text":
        ref = replace(ref, sql=f"NULLIF({ref.sql}, '')", column=None)
    return Test(ref, ("IS NULL",), "is missing")


def took_place(time: Ref) -> Test:
    return Test(time, ("IS NOT NULL",), "is recorded")


def resembles(ref: Ref, how: str, text: str) -> Test:
    pattern, words = _LIKE[how]
    escaped = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    check = f"ILIKE {literal(pattern.format(escaped))}" + (" ESCAPE '!'" if escaped != text else "")
    return Test(ref, (check,), f"{words} {literal(text)}")


def during(
    ref: Ref, period: Period, operator: str = "", written: Callable[[date], str] | None = None
) -> Test:
    """Inside the period or, with an operator, on one side of it. `written` gives a day's SQL."""
    if period.clock:
        return _at_those_times(ref, period, operator)
    if period.weekdays:
        if operator or ref.numeric:
            raise NoPlanError(f"{ref.name} cannot be compared with a day of the week.")
        day = replace(ref, sql=f"DAYOFWEEK({ref.sql})", column=None)
        return replace(equals(day, period.weekdays), words=f"is a {period}", equals=())
    last = period.end - timedelta(1)
    start, end = period.sides(operator)
    bound = written or partial(_bound, ref)
    checks = [f"{sign} {bound(day)}" for sign, day in ((">=", start), ("<", end)) if day]
    if ref.numeric and not (operator or written) and last.year == period.start.year:
        checks = [f"= {last.year}"]
    words = f"is {'on' if last == period.start else 'in'} {period}"
    if operator:
        edge = period.start if operator in ("<", ">=") else last
        words = f"is {_SINCE[operator]} {edge.year if ref.numeric and not written else edge}"
    covered = Period(start or date.min, end or date.max)
    low, high = covered.start.toordinal(), covered.end.toordinal() - 1
    if ref.numeric and not written:
        # Years can also be compared as plain numbers.
        low, high = covered.start.year, (covered.end - timedelta(1)).year
    return Test(ref, tuple(checks), words, period=covered, low=low, high=high)


def _at_those_times(ref: Ref, period: Period, operator: str) -> Test:
    if operator:
        raise NoPlanError("I cannot tell which times of day are meant.")
    second = f"HOUR({ref.sql}) * 3600 + MINUTE({ref.sql}) * 60 + SECOND({ref.sql})"
    checks = [f"{side} {minute * 60}" for side, minute in period.clock]
    if period.spans_midnight:
        (side, start), (_, end) = period.clock
        margin = int("=" in side)
        checks = [f"NOT BETWEEN {end * 60 + margin} AND {start * 60 - margin}"]
    time = replace(ref, sql=second, name=f"time of day of {ref.name}", column=None)
    return Test(time, tuple(checks), f"is {period}")


def _bound(ref: Ref, day: date) -> str:
    if not ref.numeric:
        return f"'{day}'"
    if (day.month, day.day) != (1, 1):
        raise NoPlanError(f"{ref.name} holds whole years, and the period asked for is finer.")
    return str(day.year)
