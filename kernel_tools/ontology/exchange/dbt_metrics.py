"""dbt's measures and its simple, ratio and derived metrics, each as one aggregate expression."""

from collections.abc import Sequence

from sqlglot import exp

from kernel_tools.ontology.exchange.dbt_docs import Docs, table_key
from kernel_tools.ontology.exchange.dbt_filters import Filters
from kernel_tools.ontology.exchange.dbt_semantics import Graph
from kernel_tools.ontology.exchange.dbt_shapes import Input, Measure, Metric, SemanticModel
from kernel_tools.ontology.exchange.expressions import Trail, expression, substituted
from kernel_tools.ontology.exchange.model import ExchangeError, Formula, Model
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_AGGREGATES = {
    "sum": "SUM(x)",
    "min": "MIN(x)",
    "max": "MAX(x)",
    "average": "AVG(x)",
    "avg": "AVG(x)",
    "median": "MEDIAN(x)",
    "count": "COUNT(x)",
    "count_distinct": "COUNT(DISTINCT x)",
    "sum_boolean": "SUM(CASE WHEN x THEN 1 ELSE 0 END)",
}
_OVER_TIME = "It compares or accumulates over time, which one aggregate cannot do."

Spelled = tuple[str, exp.Expr]
"""A table, and an aggregate over its rows."""


class Metrics:
    def __init__(self, model: Model, docs: Docs, graph: Graph) -> None:
        self._model, self._docs, self._graph = model, docs, graph
        self._metrics: dict[str, tuple[Metric, SemanticModel | None]] = {}
        self._measures: dict[str, tuple[Measure, SemanticModel]] = {}
        self._trail = Trail()

    def add(self, metric: Metric, within: SemanticModel | None = None) -> None:
        if self._metrics.setdefault(metric.name.lower(), (metric, within))[0] != metric:
            self._model.leave_out(f"the metric {metric.name}", "An earlier one has its name.")

    def read(self) -> None:
        for semantic in self._graph.semantics:
            for measure in semantic.measures:
                first = self._measures.setdefault(measure.name.lower(), (measure, semantic))
                if first[0] is not measure:
                    what = f"the measure {measure.name} of {semantic.name}"
                    self._model.leave_out(what, "An earlier one has its name.")
        measures = {name: found[0] for name, found in self._measures.items()}
        for name, part in (measures | {n: m for n, (m, _) in self._metrics.items()}).items():
            noun = "metric" if isinstance(part, Metric) else "measure"
            with self._model.attempting(f"the {noun} {part.name}"):
                table, sql = self._spelled(Input(name=name), [])
                self._model.define(Formula(part.name, table, sql, self._docs.meaning(part)))

    def _spelled(self, used: Input, filters: Sequence[str]) -> Spelled:
        if used.offset_window or used.offset_to_grain:
            raise ExchangeError(_OVER_TIME)
        if used.name.lower() not in self._metrics:
            return self._of_measure(used, filters)
        metric, within = self._metrics[used.name.lower()]
        given, filters = metric.type_params or metric, [*filters, *used.filter, *metric.filter]
        kind = metric.type.lower()
        with self._trail.through(metric.name):
            if metric.config.enabled is False:
                raise ExchangeError(f"{metric.name} is disabled.")
            if kind == "simple" and given.measure:
                return self._of_measure(given.measure, filters)
            if kind == "simple" and within:
                return self._aggregate(metric, within, filters, metric.fill_nulls_with)
            if kind == "ratio" and given.numerator and given.denominator:
                ratio = expression("a / NULLIF(b, 0)", [ONTOLOGY_DIALECT])
                return self._combined(
                    ratio, {"a": given.numerator, "b": given.denominator}, filters
                )
            if kind == "derived" and given.expr:
                inputs = {(each.alias or each.name).lower(): each for each in given.metrics}
                return self._combined(expression(given.expr, self._graph.dialects), inputs, filters)
        if kind in ("cumulative", "conversion"):
            raise ExchangeError(_OVER_TIME)
        raise ExchangeError(
            f"{metric.name} is no complete simple, ratio or derived metric. Its type is “{kind}”."
        )

    def _combined(self, sql: exp.Expr, inputs: dict[str, Input], filters: Sequence[str]) -> Spelled:
        names = dict.fromkeys(column.name.lower() for column in sql.find_all(exp.Column))
        parts = {n: self._spelled(inputs.get(n) or Input(name=n), filters) for n in names}
        tables = sorted({table for table, _ in parts.values()})
        if len(tables) != 1 or sql.find(exp.AggFunc, exp.Select):
            raise ExchangeError(
                f"It combines totals of {' and '.join(tables) or 'no table'}, and a definition "
                "totals the rows of one table."
            )
        return tables[0], self._trail.counted(substituted(sql, lambda c: parts[c.name.lower()][1]))

    def _of_measure(self, used: Input, filters: Sequence[str]) -> Spelled:
        if used.name.lower() not in self._measures:
            raise ExchangeError(f"There is no measure or metric {used.name} in what was loaded.")
        measure, semantic = self._measures[used.name.lower()]
        return self._aggregate(measure, semantic, [*filters, *used.filter], used.fill_nulls_with)

    def _aggregate(
        self, measure: Measure, within: SemanticModel, filters: Sequence[str], fill: float | None
    ) -> Spelled:
        if measure.non_additive_dimension:
            raise ExchangeError(f"{measure.name} is not additive, so it takes a query of its own.")
        time = measure.agg_time_dimension or within.defaults.agg_time_dimension
        tests = [Filters(self._graph, within, time).condition(each) for each in filters]
        value = expression(measure.expr or quoted(measure.name), self._graph.dialects)
        if tests:
            value = exp.case().when(exp.and_(*tests), value)
        sql = substituted(expression(_template(measure), [ONTOLOGY_DIALECT]), lambda _: value)
        if fill is not None:
            sql = exp.func("COALESCE", sql, exp.convert(int(fill) if fill.is_integer() else fill))
        return table_key(within.model), self._trail.counted(sql)


def _template(measure: Measure) -> str:
    given, name = measure.agg_params, measure.agg.lower()
    share = given.percentile or measure.percentile
    if name == "percentile" and share and 0 < share <= 1:
        is_discrete = given.use_discrete_percentile or measure.percentile_type.lower() == "discrete"
        return f"QUANTILE_{'DISC' if is_discrete else 'CONT'}(x, {share})"
    if name not in _AGGREGATES:
        raise ExchangeError(f"{measure.name} has no aggregation that is known.")
    return _AGGREGATES[name]
