"""A dbt metric's filter, as a condition on the rows of its measure's table."""

import re
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.ontology.exchange.dbt_semantics import Graph, Holder
from kernel_tools.ontology.exchange.dbt_shapes import Dimension, SemanticModel
from kernel_tools.ontology.exchange.expressions import UNITS, expression, substituted
from kernel_tools.ontology.exchange.model import ExchangeError

_TEMPLATE = re.compile(
    r"\{\{\s*(Dimension|TimeDimension|Entity|Metric)\s*\(([^{}]{0,500})\)\s*\}\}"
)
_PATH = re.compile(r"entity_path\s*=\s*\[([^\]]*)\]")
_QUOTED = re.compile(r"""['"](\w+)['"]""")
_MAX_HOPS = 3
# A comparison made of these alone is never true of a missing row.
_PASS_NULLS_ON = (
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Like, exp.ILike, exp.Between),
    *(exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Paren, exp.Lower, exp.Upper),
)

Hop = tuple[exp.Expr, Holder]
"""A row's own key, and the model that it leads to."""


@dataclass(frozen=True)
class _Reached:
    hops: tuple[Hop, ...]
    sql: exp.Expr


class Filters:
    def __init__(self, graph: Graph, home: SemanticModel, time: str) -> None:
        """`time` is the dimension that `metric_time` stands for."""
        self._graph, self._home, self._time = graph, home, time
        self._blanks: dict[str, _Reached] = {}

    def condition(self, template: str) -> exp.Expr:
        sql = _TEMPLATE.sub(self._blank, template)
        return self._filled(expression(sql, self._graph.dialects))

    def _blank(self, call: re.Match[str]) -> str:
        if call[1] == "Metric":
            raise ExchangeError("It filters by another metric, which takes a query of its own.")
        path = [name for listed in _PATH.findall(call[2]) for name in _QUOTED.findall(listed)]
        named, *grains = _QUOTED.findall(_PATH.sub("", call[2]).lower()) or [""]
        parts = [*path, *named.split("__")]
        if len(parts) > 1 and parts[-1] in UNITS and (len(parts) > 2 or parts[0] == "metric_time"):
            grains = [parts.pop()]
        if parts == ["metric_time"]:
            parts = [self._time]
        found = self._reach(self._home, parts[:-1], parts[-1], call[1] == "Entity", grains)
        if found is None or len(parts) > _MAX_HOPS + 1:
            raise ExchangeError(f"Its filter names {named}, which {self._home.name} cannot reach.")
        self._blanks[blank := f"_blank{len(self._blanks)}"] = found
        return blank

    def _reach(
        self, at: SemanticModel, path: list[str], name: str, is_entity: bool, grains: list[str]
    ) -> _Reached | None:
        """The last entity of a path to a model's own dimension is that model's own."""
        own = {entity.name.lower(): entity for entity in at.entities}
        identifying = [e.name.lower() for e in at.entities if e.type.lower() != "foreign"]
        if not path or (len(path) == 1 and path[0] in (*identifying, at.primary_entity.lower())):
            if is_entity and name in own:
                return _Reached((), self._graph.sql(own[name]))
            for dimension in () if is_entity else at.dimensions:
                if dimension.name.lower() == name.lower():
                    return _Reached((), self._at_its_grain(dimension, grains))
        if not path or path[0] not in own or len(path) > _MAX_HOPS:
            return None
        ways = [
            _Reached(((self._graph.sql(own[path[0]]), other), *found.hops), found.sql)
            for other in self._graph.identified_by(path[0])
            if other.semantic is not at
            and (found := self._reach(other.semantic, path[1:], name, is_entity, grains))
        ]
        if len(ways) > 1:
            raise ExchangeError(f"Its filter names {name}, which several semantic models have.")
        return ways[0] if ways else None

    def _at_its_grain(self, dimension: Dimension, grains: list[str]) -> exp.Expr:
        sql = self._graph.sql(dimension)
        if dimension.type.lower() != "time":
            return sql
        own = dimension.granularity or dimension.type_params.time_granularity or "day"
        if len(grains) > 1 or (grain := [*grains, own][0].lower()) not in UNITS:
            raise ExchangeError("Its filter uses a calendar of the project's own.")
        if grain in ("hour", "minute", "second", "millisecond", "microsecond"):
            return exp.TimestampTrunc(this=sql, unit=exp.var(grain.upper()))
        day = sql if grain == "day" else exp.TimestampTrunc(this=sql, unit=exp.var(grain.upper()))
        return exp.cast(day, "date")

    def _filled(self, test: exp.Expr) -> exp.Expr:
        inner = test.unnest()
        if isinstance(inner, exp.And | exp.Or):
            joined = exp.and_ if isinstance(inner, exp.And) else exp.or_
            return joined(*map(self._filled, inner.flatten()))
        reached = [self._blanks.get(column.name) for column in test.find_all(exp.Column)]
        ways = [each.hops if each else () for each in reached] or [()]
        if any(way != ways[0] for way in ways):
            raise ExchangeError("One comparison in its filter reads the rows of two tables.")
        blanks = self._blanks
        filled = substituted(test, lambda c: blanks[c.name].sql if c.name in blanks else None)
        if not ways[0]:
            return filled
        if all(isinstance(node, _PASS_NULLS_ON) for node in test.walk()):
            # A subtype's table marks its rows with a constant, which the filter compares to itself.
            is_given = isinstance(filled, exp.EQ) and not filled.find(exp.Column)
            return self._through(
                ways[0], None if is_given and filled.this == filled.expression else filled
            )
        # dbt joins from the left, so a row with no match is tested against NULL.
        unmatched = substituted(test, lambda _: exp.null())
        matched = self._through(ways[0], None), self._through(ways[0], filled)
        return exp.case().when(*matched).else_(unmatched)

    def _through(self, hops: tuple[Hop, ...], test: exp.Expr | None) -> exp.Expr:
        for own, other in reversed(hops):
            test = self._graph.is_among(own, other, test)
        assert test is not None
        return test
