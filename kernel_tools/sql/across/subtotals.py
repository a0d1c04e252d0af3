"""Lets a database send subtotals in the place of rows that are too many.

SELECT c.segment, AVG(o.amount), COUNT(*) FROM orders o JOIN c USING (customer_id) GROUP BY 1
  there:  SELECT customer_id, COUNT(*), SUM(amount), COUNT(amount) FROM orders GROUP BY 1
  here:   SELECT c.segment, SUM(o.sum) / SUM(o.count), SUM(o.rows) FROM ... GROUP BY 1

A column that is only ever aggregated is a measure, and every other is a key. Rows with equal keys
pass the same filters, meet the same rows and fall into the same group, so one can stand for all.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import Table
from kernel_tools.sql.across.demands import select_of
from kernel_tools.sql.clauses import aggregates, merges_rows, window_of, with_filter
from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.lineage import Lineage
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import ONTOLOGY_DIALECT

ROWS = "evo_rows"
PARTS: dict[str, type[exp.AggFunc]] = {
    "sum": exp.Sum,
    "count": exp.Count,
    "min": exp.Min,
    "max": exp.Max,
}
_OF_MEASURE = {
    "sum": "SUM(sum)",
    "count": "CAST(COALESCE(SUM(count), 0) AS BIGINT)",
    "avg": "(SUM(sum) / SUM(count))",
    "min": "MIN(min)",
    "max": "MAX(max)",
}
# Any other value `x` counts once for each of the `n` rows that its row stands for.
_WEIGHTED = {
    "sum": "SUM((x) * n)",
    "count": "CAST(COALESCE(SUM(CASE WHEN (x) IS NOT NULL THEN n END), 0) AS BIGINT)",
    "avg": "(SUM((x) * n) / SUM(CASE WHEN (x) IS NOT NULL THEN n END))",
    "min": "MIN(x)",
    "max": "MAX(x)",
}
# An unknown function may be an aggregate, or differ from one row to the next.
_UNFORESEEABLE = (exp.Anonymous, exp.Rand, exp.Uuid, exp.Columns, exp.PositionalColumn, exp.Lateral)
_DAY_OR_LONGER = ("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")


@dataclass(frozen=True)
class Subtotals:
    select: exp.Select
    lineage: Lineage
    keys: list[str]
    measures: list[str]
    by_day: list[str]
    """The keys that hold a time of day which makes no difference to the query."""

    def part_name(self, measure: str, part: str) -> str:
        return f"evo_{part}_{self.measures.index(measure)}"

    def add_up(self) -> None:
        """Edits the query to read subtotals."""
        for output in self.select.expressions:
            if not output.alias and aggregates(output):
                name = identifier(output.sql(ONTOLOGY_DIALECT))
                output.replace(alias := exp.Alias(alias=name))
                alias.set("this", output)
        for call in aggregates(self.select):
            if not isinstance(call.this, exp.Distinct):
                whole, made = with_filter(call), exp.Paren(this=self._from_parts(call))
                for part in aggregates(made) if whole is not call else ():
                    part.replace(exp.Filter(this=part.copy(), expression=whole.expression.copy()))
                whole.replace(made)

    def _from_parts(self, call: exp.AggFunc) -> exp.Expr:
        name = call.this.name.lower() if isinstance(call.this, exp.Column) else None
        if measure := next((each for each in self.measures if each.lower() == name), None):
            parts = {part: exp.column(self.part_name(measure, part)) for part in PARTS}
            return filled(_OF_MEASURE[call.key], ONTOLOGY_DIALECT, **parts)
        value = exp.convert(1) if call.this is None or call.this.is_star else call.this
        if call.key == "sum" and _type_of(value, self.lineage) == "boolean":
            value = exp.cast(value, "int")
        # A row that an outer join makes up stands for itself.
        rows = exp.func("COALESCE", exp.column(ROWS), exp.convert(1))
        return filled(_WEIGHTED[call.key], ONTOLOGY_DIALECT, x=value, n=rows)


def subtotals_for(
    node: exp.Table, table: Table, columns: Sequence[str], lineage: Lineage
) -> Subtotals | None:
    """None unless the query that reads the table gives the same result from subtotals."""
    select = select_of(node)
    if select is None or lineage.unresolved or not _only_adds_up(select):
        return None
    averaged = (call.this for call in aggregates(select) if isinstance(call, exp.Avg))
    if any(_type_of(value, lineage) in ("date", "timestamp") for value in averaged):
        return None
    calls = {id(call) for call in aggregates(select)}
    own = {id(column) for column, origin in lineage.columns if origin.through is node}
    names = [name for name in select.find_all(exp.Identifier) if not _names_an_output(name, select)]

    def is_only_used(column: str, within: Callable[[exp.Expr], bool]) -> bool:
        uses = (name.parent for name in names if name.name.lower() == column.lower())
        return all(use and id(use) in own and use.parent and within(use.parent) for use in uses)

    held = table.profile.columns
    measures = [c for c in columns if held[c].numeric and is_only_used(c, lambda p: id(p) in calls)]
    by_day = [c for c in columns if held[c].type == "timestamp" and is_only_used(c, _takes_the_day)]
    keys = [name for name in columns if name not in measures]
    return Subtotals(select, lineage, keys, measures, by_day)


def _type_of(value: exp.Expr, lineage: Lineage) -> ValueType | None:
    """Of a stored column or a condition, since not all that can be aggregated can be multiplied."""
    value = value.unnest()
    if isinstance(value, exp.Column) and (origin := lineage.origin_of(value)):
        return origin.table.profile.columns[origin.column].type
    return "boolean" if isinstance(value, exp.Predicate | exp.Connector | exp.Not) else None


def _takes_the_day(use: exp.Expr) -> bool:
    """Whether it gives the same for a moment as for the midnight before."""
    if isinstance(use, exp.GTE | exp.LT):
        bound = use.expression.this if isinstance(use.expression, exp.Cast) else use.expression
        return bound.is_string and bool(re.fullmatch(r"\d{4}-\d\d-\d\d", bound.name))
    if isinstance(use, exp.DateTrunc | exp.TimestampTrunc):
        return use.text("unit").upper() in _DAY_OR_LONGER
    if isinstance(use, exp.TimeToStr):
        return bool(re.fullmatch("(%[Ymd]-?)+", use.text("format")))
    is_date = isinstance(use, exp.Cast) and use.to.is_type("date")
    return is_date or isinstance(use, exp.Year | exp.Quarter | exp.Month)


def _only_adds_up(select: exp.Select) -> bool:
    own = {id(call) for call in aggregates(select)}
    # One in a subquery belongs to the outer query, if only that one's columns are in it.
    calls = (call for call in select.find_all(exp.AggFunc) if not window_of(call))
    return (
        merges_rows(select)
        and not (select.is_star or select.find(*_UNFORESEEABLE))
        and not any(join.is_semi_or_anti_join for join in select.args.get("joins") or ())
        and all(id(c) in own and c.key in _WEIGHTED and not c.find(exp.Order) for c in calls)
    )


def _names_an_output(name: exp.Identifier, select: exp.Select) -> bool:
    """As `amount` does twice in `SELECT SUM(t.amount) AS amount ... ORDER BY amount`."""
    column, order = name.parent, select.args.get("order")
    if isinstance(column, exp.Column) and not column.table and order:
        is_key = any(key.this is column for key in order.expressions)
        return is_key and name.name.lower() in {each.alias.lower() for each in select.expressions}
    return isinstance(column, exp.Alias)
