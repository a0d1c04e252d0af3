"""The typed plan: what a question asks, with no words and no joins left in it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Literal

import sqlglot
from sqlglot import exp

from evo_jupyter.planner.periods import Period
from kernel_tools.ontology.records import Join, TermKind, ValueType
from kernel_tools.sql.query import ONTOLOGY_DIALECT

TWO_TABLES = "the question measures two tables at once. Ask for each in turn."


class NoPlanError(Exception):
    """These words cannot be read as a question. The message completes "I don't know: ..."."""

    def __init__(self, reason: str, options: Sequence[str] = (), final: bool = False) -> None:
        super().__init__(reason)
        self.options = list(options)
        self.final = final or bool(options)
        """The words were understood, so a less likely reading must not take this one's place."""


@dataclass(frozen=True)
class Place:
    """A table, and the join that leads to it when that matters: a city as *home* city."""

    table: str
    via: Join | None = None


@dataclass(frozen=True)
class Ref:
    """A value of each row of a place."""

    place: Place
    sql: str
    name: str
    kind: TermKind
    type: ValueType
    column: str | None = None
    """Set when `sql` is just this column."""
    heading: str = ""
    """What to call it in a result, where its name would be clumsy."""
    unit: str = ""
    """Of a quantity that the planner works out. A column's is read from its name."""

    @property
    def numeric(self) -> bool:
        return self.type in ("integer", "number")

    def at(self, place: Place) -> Ref:
        return self if place == self.place else replace(self, place=place)


@dataclass(frozen=True)
class Measure:
    """One value from many rows. With no `ref` it counts them."""

    function: str
    """count, distinct, sum, avg, min, max, median, stddev, variance, a percentile such as p95,
    share, or metric for the ref's own.

    Of `operands`: ratio, percent, difference, correlation, portion for a group's part of all the
    groups, or running for the total so far along `ref`.
    """
    place: Place
    ref: Ref | None = None
    where: Condition | None = None
    operands: tuple[Measure, ...] = ()


@dataclass(frozen=True)
class Rollup:
    """A measure taken for each row of `place` over its related rows, of which there may be none."""

    place: Place
    measure: Measure
    conditions: tuple[Condition, ...] = ()
    mentions: tuple[Place, ...] = ()


Value = Ref | Measure | Rollup


@dataclass(frozen=True)
class Test:
    subject: Value
    checks: tuple[str, ...]
    """SQL to follow the subject, such as "> 5". All must hold."""
    words: str
    negated: bool = False
    equals: tuple[str | float, ...] = ()
    period: Period | None = None
    low: float = -math.inf
    high: float = math.inf
    """Numbers outside these fail the test."""
    path: tuple[tuple[str, str, str, str], ...] | None = None
    """For rows that a walk reached: each edge's source, relation, target and detail."""
    inner: Plan | None = None
    """The check is completed by this plan's first column: "IN" the top three."""
    within: Ref | None = None
    """`inner` has a row for each value of this, and each row is held against its own."""
    keeps_missing: bool = False
    """When negated, it holds for the rows with no value too."""

    @property
    def is_bound(self) -> bool:
        return math.isfinite(self.low) or math.isfinite(self.high)


@dataclass(frozen=True)
class Junction:
    operator: Literal["AND", "OR"]
    parts: tuple[Condition, ...]
    negated: bool = False


Condition = Test | Junction


@dataclass(frozen=True)
class Related:
    """Rows must have related rows in these places that meet these conditions, or have none."""

    places: tuple[Place, ...]
    conditions: tuple[Condition, ...] = ()
    negated: bool = False


@dataclass(frozen=True)
class Ordering:
    value: Value
    descending: bool


@dataclass(frozen=True)
class Ranking:
    value: Value
    descending: bool
    count: int
    within: tuple[Ref, ...] = ()
    only_last: bool = False
    """The second highest, and not the two highest."""
    is_percent: bool = False
    """`count` is a percentage of those that have a value."""


@dataclass(frozen=True)
class Plan:
    root: Place
    """Each of its rows is counted, added or listed once."""
    columns: tuple[Value, ...]
    groups: tuple[Ref, ...] = ()
    conditions: tuple[Condition, ...] = ()
    mentions: tuple[Place, ...] = ()
    """Places in which a row must have a related row."""
    related: tuple[Related, ...] = ()
    ranking: Ranking | None = None
    order: tuple[Ordering, ...] = ()
    distinct: bool = False
    outer: str | None = None
    """A function over the whole result's last column: "how many", "on average"."""
    beside: tuple[Plan, ...] = ()
    """Totals of other rows, for the same groups."""

    @property
    def parts(self) -> tuple[Plan, ...]:
        return (replace(self, beside=()), *self.beside)

    def only_in(self, part: Plan) -> list[Condition]:
        """Its conditions, apart from periods, that not every part has."""
        own = (c for c in part.conditions if not all(c in each.conditions for each in self.parts))
        return [c for c in own if not any(test.period for test in tests_in(c))]

    @property
    def values(self) -> list[Value]:
        """Everything that is shown, grouped, ranked or sorted."""
        ranked = (self.ranking.value, *self.ranking.within) if self.ranking else ()
        return [*self.columns, *self.groups, *ranked, *(key.value for key in self.order)]


def tests_in(*conditions: Condition) -> Iterator[Test]:
    for condition in conditions:
        if isinstance(condition, Test):
            yield condition
        else:
            yield from tests_in(*condition.parts)


def places_in(*conditions: Condition) -> list[Place]:
    return list(dict.fromkeys(test.subject.place for test in tests_in(*conditions)))


def negate(condition: Condition) -> Condition:
    return replace(condition, negated=not condition.negated)


def moved(condition: Condition, place: Place) -> Condition:
    """The same condition on another role of its table."""
    if isinstance(condition, Junction):
        return replace(condition, parts=tuple(moved(part, place) for part in condition.parts))
    assert isinstance(condition.subject, Ref)
    return replace(condition, subject=condition.subject.at(place))


def is_aggregate(condition: Condition) -> bool:
    return any(isinstance(test.subject, Measure) for test in tests_in(condition))


def exclude_each_other(a: Condition, b: Condition) -> bool:
    return any(
        x.subject == y.subject
        and not (x.negated or y.negated)
        and (max(x.low, y.low) > min(x.high, y.high) or bool(x.equals and y.equals and x != y))
        for x, y in product(tests_in(a), tests_in(b))
    )


def adds_up(measure: Measure) -> bool:
    """Over no rows it is zero, where an average has no value."""
    if metric := _metric(measure):
        return isinstance(
            metric.this if isinstance(metric, exp.Filter) else metric, exp.Sum | exp.Count
        )
    return measure.function in ("count", "distinct", "sum")


def skips_rows(measure: Measure) -> bool:
    """It is a metric that adds up only some rows, of which a group may have none."""
    metric = _metric(measure)
    return bool(metric and metric.find(exp.Filter, exp.Case)) and adds_up(measure)


def narrowable(measure: Measure) -> Measure:
    """A metric that is one sum, as that sum, so that it can be taken over some of the rows."""
    metric = _metric(measure)
    if measure.ref and isinstance(metric, exp.Sum) and not isinstance(metric.this, exp.Distinct):
        added = metric.this.sql(ONTOLOGY_DIALECT)
        return Measure("sum", measure.place, replace(measure.ref, sql=added, kind="measure"))
    return measure


def percentile_in(function: str) -> int | None:
    return int(function[1:]) if function[0] == "p" and function[1:].isdigit() else None


def _metric(measure: Measure) -> exp.Expr | None:
    return _parsed(measure.ref.sql) if measure.ref and measure.function == "metric" else None


@lru_cache(maxsize=256)
def _parsed(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, ONTOLOGY_DIALECT)
