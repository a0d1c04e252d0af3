"""A condition rewritten so that any database lets through every row that DuckDB would.

Collations, time zones and float widths differ between engines. So text is only ever tested for
being alike, never for being unequal or in order, and ranges get a margin.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import product
from math import isfinite, prod
from typing import Any

from sqlglot import exp

from kernel_tools.ontology.records import ValueType
from kernel_tools.sql.across.demands import Demand

MAX_KEYS = 10_000
_KEYS_PER_LIST = 1_000
_MAX_RANGES = 100
_MAX_SPELLINGS = 64
_MIRRORED: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.EQ: exp.EQ,
    exp.NEQ: exp.NEQ,
    exp.GT: exp.LT,
    exp.GTE: exp.LTE,
    exp.LT: exp.GT,
    exp.LTE: exp.GTE,
}
_OPPOSITE: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.EQ: exp.NEQ,
    exp.NEQ: exp.EQ,
    exp.GT: exp.LTE,
    exp.GTE: exp.LT,
    exp.LT: exp.GTE,
    exp.LTE: exp.GT,
}
_DAYS_IN = {"DAY": 1, "WEEK": 7, "MONTH": 31, "QUARTER": 92, "YEAR": 366}
# Backslashes mean different things to different servers, and some refuse NUL.
_UNSAFE = re.compile(r"[\\\x00-\x1f\ufffd]")

Condition = exp.Expr | None
"""None lets every row through."""


@dataclass(frozen=True)
class Operand:
    """A column as its database is asked for it."""

    sql: exp.Expr
    type: ValueType
    days: int = 1
    """The stretch of time that each of its values was cut down from."""
    is_year: bool = False
    is_folded: bool = False
    """It was put in upper or lower case."""


class Loosener:
    def __init__(
        self, operand: Callable[[str], Operand | None], constant: Callable[[exp.Expr], Any]
    ) -> None:
        self._operand_of, self._constant = operand, constant

    def loosened(self, demand: Demand, test: exp.Expr | None = None) -> Condition:
        test = (test or demand.condition).unnest()
        if isinstance(test, exp.And | exp.Or):
            parts = [self.loosened(demand, part) for part in test.flatten(unnest=False)]
            return all_of(parts) if isinstance(test, exp.And) else _any_of(parts)
        if type(test) in _MIRRORED:
            kind, left, right = type(test), test.this, test.expression
            return self._compared(demand, kind, left, right) or self._compared(
                demand, _MIRRORED[kind], right, left
            )
        if isinstance(test, exp.Not) and type(denied := test.this.unnest()) in _OPPOSITE:
            return self._compared(demand, _OPPOSITE[type(denied)], denied.this, denied.expression)
        if isinstance(test, exp.Between) and not test.args.get("symmetric"):
            ends = ((exp.GTE, test.args["low"]), (exp.LTE, test.args["high"]))
            return all_of([self._compared(demand, kind, test.this, end) for kind, end in ends])
        if isinstance(test, exp.In) and test.expressions:
            operand = self._operand(demand, test.this)
            values = [self._value(each, operand) for each in test.expressions] if operand else []
            return among(operand, values) if operand and None not in values else None
        if isinstance(test, exp.Like | exp.ILike) and not test.args.get("negate"):
            operand, pattern = self._operand(demand, test.this), test.expression
            if operand and operand.type == "text" and pattern.is_string:
                return _like(operand, pattern.name, isinstance(test, exp.ILike))
        return self._of_one_column(demand, test)

    def _of_one_column(self, demand: Demand, test: exp.Expr) -> Condition:
        """`paid`, `NOT paid`, and whether `x` or `NULLIF(x, '')` is NULL."""
        is_negated = isinstance(test, exp.Not)
        test = test.this.unnest() if is_negated else test
        if not (isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)):
            return self._compared(demand, exp.EQ, test, exp.convert(not is_negated))
        subject = test.this.this if isinstance(test.this, exp.Nullif) else test.this
        column = demand.stored(subject)
        if not column or not (operand := self._operand_of(column)):
            return None
        is_null = operand.sql.copy().is_(exp.null())
        if is_negated != bool(test.args.get("negate")):
            return exp.not_(is_null)
        if demand.may_be_padded or operand.type == "number":  # NaN arrives as NULL.
            return None
        if subject is test.this:
            return is_null
        return _any_of([is_null, self._compared(demand, exp.EQ, subject, test.this.expression)])

    def _compared(
        self, demand: Demand, kind: type[exp.Expr], subject: exp.Expr, other: exp.Expr
    ) -> Condition:
        operand = self._operand(demand, subject)
        value = self._value(other, operand) if operand else None
        if operand is None or value is None:
            return None
        if kind is exp.EQ:
            return among(operand, [value])
        if kind is exp.NEQ and operand.type == "boolean" and type(value) is bool:
            return among(operand, [not value])
        if operand.type == "integer" and type(value) is int:
            return kind(this=operand.sql.copy(), expression=exp.convert(value))
        if operand.is_year and type(value) is int:
            value += (kind is exp.GT) - (kind is exp.LT)
        span = _span(operand, value)
        if span is None or kind is exp.NEQ:
            return None
        end = span[0] if kind in (exp.GT, exp.GTE) else span[1]
        return kind(this=operand.sql.copy(), expression=_literal(end))

    def _operand(self, demand: Demand, value: exp.Expr) -> Operand | None:
        value = value.unnest()
        if column := demand.stored(value):
            return self._operand_of(column)
        argument = value.expression if isinstance(value, exp.Extract) else value.args.get("this")
        inner = self._operand(demand, argument) if isinstance(argument, exp.Expr) else None
        if inner is None or inner.is_year:
            return None
        if inner.type == "text" and isinstance(value, exp.Lower | exp.Upper):
            return Operand(inner.sql, "text", is_folded=True)
        if inner.type not in ("date", "timestamp"):
            return None
        if isinstance(value, exp.Year) or (
            isinstance(value, exp.Extract) and value.name.upper() == "YEAR"
        ):
            return Operand(inner.sql, "date", days=inner.days + 366, is_year=True)
        if isinstance(value, exp.DateTrunc | exp.TimestampTrunc):
            days = _DAYS_IN.get(value.text("unit").upper())
            return Operand(inner.sql, "date", inner.days + days) if days else None
        if isinstance(value, exp.Cast) and value.to.is_type("date", "timestamp", "timestampntz"):
            return inner
        return None

    def _value(self, value: exp.Expr, operand: Operand) -> Any:
        """None when it is no constant."""
        value = value.unnest()
        if isinstance(value, exp.Cast) and value.to.is_type("date") and value.this.is_string:
            value = value.this if operand.type in ("date", "timestamp") else value
        if not value.is_string:
            is_known = isinstance(value, exp.Literal | exp.Boolean)
            return value.to_py() if is_known else self._constant(value)
        if operand.type == "text":
            return value.name
        day = re.match(r"\d{4}-\d\d-\d\d(?!\d)", value.name)
        try:
            return date.fromisoformat(day[0]) if day else None
        except ValueError:
            return None


def among(operand: Operand, values: Collection[Any]) -> Condition:
    """The column equals one of the values."""
    if not values:
        return exp.convert(1).eq(0)
    types = set(map(type, values))
    if operand.type == "text":
        if types != {str} or len(values) > MAX_KEYS:
            return None
        if operand.is_folded:
            patterns = [_like(operand, value.replace("%", "_"), True) for value in values]
            return _any_of(patterns) if len(patterns) <= _MAX_RANGES else None
        spellings = [_spellings(value) for value in values]
        return _listed(operand, [s for each in spellings for s in each]) if all(spellings) else None
    if operand.type == "boolean":
        return _listed(operand, list(values)) if types == {bool} else None
    if operand.type == "integer" and len(values) <= MAX_KEYS and all(map(_is_exact, values)):
        return _listed(operand, [int(value) for value in values])
    spans = [span for value in values if (span := _span(operand, value))]
    if len(spans) < len(values):
        return None
    if len(spans) > _MAX_RANGES:
        spans = [(min(low for low, _ in spans), max(high for _, high in spans))]
    return _any_of([operand.sql.between(_literal(low), _literal(high)) for low, high in spans])


def all_of(conditions: Sequence[Condition]) -> Condition:
    present = [each for each in conditions if each is not None]
    return exp.and_(*present, copy=False) if present else None


def _any_of(conditions: Sequence[Condition]) -> Condition:
    present = [each for each in conditions if each is not None]
    return exp.or_(*present, copy=False) if len(present) == len(conditions) else None


def _listed(operand: Operand, values: list[Any]) -> Condition:
    starts, values = range(0, len(values), _KEYS_PER_LIST), sorted(values)
    lists = ([exp.convert(v) for v in values[at : at + _KEYS_PER_LIST]] for at in starts)
    return _any_of([exp.In(this=operand.sql.copy(), expressions=each) for each in lists])


def _is_exact(value: Any) -> bool:
    """A float stands for several whole numbers once it has no digits to spare."""
    is_precise = type(value) in (int, Decimal) or (type(value) is float and abs(value) < 2**53)
    return is_precise and value == int(value)


def _span(operand: Operand, value: Any) -> tuple[Any, Any] | None:
    """The least and the most that the database may hold for a row that equals the value here."""
    if operand.is_year:
        value = date(value, 1, 1) if type(value) is int and 1 <= value <= 9999 else None
    if operand.type in ("date", "timestamp"):
        if not isinstance(value, date) or not 1000 < value.year < 9990:
            return None
        day = date(value.year, value.month, value.day)
        return day - timedelta(1), day + timedelta(operand.days + 1)
    if operand.type not in ("integer", "number") or type(value) not in (int, float, Decimal):
        return None
    # A single-precision float may travel with six digits.
    number = float(value)
    margin = abs(number) * 1e-5
    return (number - margin, number + margin) if isfinite(number) and margin < 1e25 else None


def _literal(value: date | float) -> exp.Expr:
    if isinstance(value, date):
        return exp.cast(exp.Literal.string(value.isoformat()), "date")
    return exp.convert(value)


def _spellings(text: str) -> list[str]:
    """Accents are composed on arrival, and a database may hold each either way."""
    if _UNSAFE.search(text):
        return []
    if text.isascii():
        return [text]
    apart = [unicodedata.normalize("NFD", char) for char in text]
    forms = [{char, parts} for char, parts in zip(text, apart, strict=True)]
    is_stacked = any(len(parts) > 2 and unicodedata.combining(parts[1]) for parts in apart)
    if is_stacked or prod(map(len, forms)) > _MAX_SPELLINGS:
        return []
    return ["".join(chars) for chars in product(*forms)]


def _like(operand: Operand, pattern: str, ignores_case: bool) -> Condition:
    subject = operand.sql.copy()
    if ignores_case := ignores_case or operand.is_folded:
        subject = exp.Lower(this=subject)
    chars = (_in_pattern(char, ignores_case) for char in pattern)
    return exp.Like(this=subject, expression=exp.Literal.string(re.sub("%+", "%", "".join(chars))))


def _in_pattern(char: str, ignores_case: bool) -> str:
    """A wildcard for whatever a database may store, escape or fold in a way of its own."""
    if char in "_[" or _UNSAFE.match(char) or unicodedata.normalize("NFD", char) != char:
        return "%"
    if not ignores_case or char.lower() == char.upper():
        return char
    # Letters outside ASCII fold to these three.
    return char.lower() if char.isascii() and char.lower() not in "iks" else "%"
