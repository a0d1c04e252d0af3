"""The SQL of a plan's values and conditions."""

import re
from collections.abc import Iterable
from functools import lru_cache

import sqlglot
from sqlglot import exp

from evo_jupyter.builder.definition_sql import own_columns
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    Place,
    Plan,
    Ref,
    Rollup,
    Value,
    adds_up,
    percentile_in,
    places_in,
    skips_rows,
)
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_CALL = re.compile(r"\w+\([^()]*\)")


class Expressions:
    def __init__(self, aliases: dict[Place, str], qualify: bool, empty_sum_is_zero: bool) -> None:
        self.aliases = aliases
        self.exposed: dict[Value, str] = {}
        """Values that a joined subquery computes, each with the column that holds it."""
        self.subqueries: dict[Plan, str] = {}
        self._qualify = qualify
        self._empty_sum_is_zero = empty_sum_is_zero

    def condition(self, condition: Condition) -> str:
        if isinstance(condition, Junction):
            sql = f"({f' {condition.operator} '.join(map(self.condition, condition.parts))})"
        else:
            subject = self.value(condition.subject)
            sql = " AND ".join(f"{subject} {check}".strip() for check in condition.checks)
            sql += f" ({self.subqueries[condition.inner]})" if condition.inner else ""
            if condition.negated and condition.keeps_missing:
                return f"({sql}) IS NOT TRUE"
        return f"NOT ({sql})" if condition.negated else sql

    def value(self, value: Value) -> str:
        if isinstance(value, Rollup):
            column = self.exposed[value]
            return f"COALESCE({column}, 0)" if adds_up(value.measure) else column
        if isinstance(value, Measure):
            sql = self._measure(value)
            may_be_empty = self._empty_sum_is_zero or skips_rows(value)
            is_zero = may_be_empty and adds_up(value) and not sql.startswith("COUNT")
            return f"COALESCE({sql}, 0)" if is_zero else sql
        return self.exposed.get(value) or self._ref(value)

    def _ref(self, ref: Ref) -> str:
        alias = self.aliases[ref.place]
        if ref.column:
            return f"{alias}.{ref.sql}" if self._qualify else ref.sql
        sql = _qualified(ref.sql, alias) if self._qualify else ref.sql
        return sql if _CALL.fullmatch(sql) else f"({sql})"

    def _measure(self, measure: Measure) -> str:
        argument = self.value(measure.ref) if measure.ref else "*"
        only = f" FILTER (WHERE {self.condition(measure.where)})" if measure.where else ""
        operands = [self._operand(operand) for operand in measure.operands]
        match measure.function:
            case "ratio":
                return f"CAST({operands[0]} AS DOUBLE) / NULLIF({operands[1]}, 0)"
            case "percent":
                return f"100 * CAST({operands[0]} AS DOUBLE) / NULLIF({operands[1]}, 0)"
            case "portion":
                return (
                    f"100 * CAST({operands[0]} AS DOUBLE) / NULLIF(SUM({operands[0]}) OVER (), 0)"
                )
            case "difference":
                return f"({operands[0]} - {operands[1]})"
            case "running":
                return f"SUM({operands[0]}) OVER (ORDER BY {argument})"
            case "correlation":
                return f"CORR({', '.join(self.value(o.ref) for o in measure.operands if o.ref)})"
            case "metric":
                return argument
            case "distinct":
                return f"COUNT(DISTINCT {argument}){only}"
            case "share":
                whole = f"SUM({argument})" if measure.ref else "COUNT(*)"
                return f"100 * CAST(COALESCE({whole}{only}, 0) AS DOUBLE) / NULLIF({whole}, 0)"
            case function:
                return aggregated(function, argument, only)

    def _operand(self, measure: Measure) -> str:
        sql = self._measure(measure)
        may_be_empty = skips_rows(measure) or (measure.where and measure.function == "sum")
        return f"COALESCE({sql}, 0)" if may_be_empty else sql


def aggregated(function: str, argument: str, only: str = "") -> str:
    if percentile := percentile_in(function):
        return f"QUANTILE_CONT({argument}, {percentile / 100}){only}"
    if function == "variance":
        # Every engine has the deviation.
        return f"(STDDEV({argument}){only} * STDDEV({argument}){only})"
    return f"{function.upper()}({argument}){only}"


def clause(keyword: str, parts: Iterable[str], separator: str = ", ") -> str:
    listed = separator.join(parts)
    return f" {keyword} {listed}" if listed else ""


def places_read(value: Value) -> list[Place]:
    """Its own place, and those of the other tables that its SQL reads."""
    if isinstance(value, Measure):
        tested = places_in(value.where) if value.where else []
        parts: list[Value] = [*value.operands, *([value.ref] if value.ref else ())]
        return [value.place, *tested, *(place for part in parts for place in places_read(part))]
    others = _other_tables(value.sql) if isinstance(value, Ref) and not value.column else ()
    return [value.place, *map(Place, others)]


@lru_cache(maxsize=1024)
def _other_tables(sql: str) -> tuple[str, ...]:
    columns = own_columns(sqlglot.parse_one(sql, ONTOLOGY_DIALECT)) if "." in sql else []
    return tuple(column.table for column in columns if column.table)


@lru_cache(maxsize=1024)
def _qualified(sql: str, alias: str) -> str:
    expression = sqlglot.parse_one(sql, ONTOLOGY_DIALECT)
    for column in own_columns(expression):
        if not column.table:
            column.set("table", exp.parse_identifier(alias, ONTOLOGY_DIALECT))
    return expression.sql(ONTOLOGY_DIALECT)
