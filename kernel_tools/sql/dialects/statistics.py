"""Quantiles, deviations and correlations for engines that lack them, out of window functions.

SELECT g, MEDIAN(x) FROM t GROUP BY g   ->
SELECT c1 AS g, SUM(CASE WHEN ABS(off1) < 1 THEN v1 * (1 - ABS(off1)) END)
FROM (SELECT g AS c1, x AS v1, <its place in the group, less the middle> AS off1 FROM t) GROUP BY c1
"""

from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.sql.dialects.grammar import without_filter
from kernel_tools.sql.dialects.templates import filled

_PLACE = (
    "ROW_NUMBER() OVER (ORDER BY x IS NULL, x NULLS FIRST) - 1 - share * (COUNT(x) OVER () - 1)"
)
_BETWEEN_NEIGHBOURS = "SUM(CASE WHEN ABS(off) < 1 THEN x * (1 - ABS(off)) END)"
_DEVIATION = "SQRT(SUM(off * off) / NULLIF(COUNT(x) - 1, 0))"
_OFF_THE_MEAN = "x - AVG(x) OVER ()"
_IF_PAIRED = "CASE WHEN y IS NOT NULL THEN x END"
_CORRELATION = "(SUM(x * y) / NULLIF(SQRT(SUM(x * x) * SUM(y * y)), 0))"
_BEFORE_GROUPING = ("from_", "joins", "where")


def with_windowed_statistics(tree: exp.Expr, lacking: tuple[type[exp.Expr], ...]) -> None:
    for select in reversed(list(tree.find_all(exp.Select))):
        calls = [
            call
            for call in select.find_all(*lacking)
            if call.parent_select is select
            and not isinstance(call.parent, exp.Window | exp.WithinGroup)
        ]
        if calls:
            _Lifted(select).rewrite(calls)


class _Lifted:
    """Moves a SELECT's rows into a subquery, where windows can be computed on them."""

    def __init__(self, select: exp.Select) -> None:
        self._select = select
        self._outputs: dict[exp.Expr, str] = {}
        group = select.args.get("group")
        self._groups = [self._grouped_by(key) for key in (group.expressions if group else ())]

    def rewrite(self, calls: list[exp.Expr]) -> None:
        select = self._select
        aliases = {output.alias.lower() for output in select.expressions}
        for output in select.expressions:
            if isinstance(output, exp.Column):
                output.replace(exp.alias_(output.copy(), output.this.copy()))
        rows = exp.Select()
        for clause in _BEFORE_GROUPING:
            rows.set(clause, select.args.pop(clause, None))
        columns = [each for each in select.find_all(exp.Column) if each.parent_select is select]
        for call in calls:
            if isinstance(call.parent, exp.Filter):
                call.parent.replace(without_filter(call.parent))
            call.replace(self._statistic(call))
        for column in columns:
            is_output = column.name.lower() in aliases and not column.table
            is_output &= not column.find_ancestor(exp.Alias, exp.AggFunc)
            if column.parent_select is select and not is_output:
                column.replace(self._exposed(column))
        rows.set("expressions", [exp.alias_(value, name) for value, name in self._outputs.items()])
        select.set("from_", exp.From(this=rows.subquery("evo_rows", copy=False)))

    def _grouped_by(self, key: exp.Expr) -> exp.Expr:
        outputs = self._select.expressions
        if key.is_int and not 0 < int(key.name) <= len(outputs):
            raise QueryError(f"There is no column {key.name} to group by.")
        named = (o for o in outputs if key.sql().lower() == o.alias.lower())
        meant = outputs[int(key.name) - 1] if key.is_int else next(named, key)
        return meant.unalias().copy()

    def _statistic(self, call: exp.Expr) -> exp.Expr:
        x, y = call.this, call.expression
        if isinstance(call, exp.Corr):
            pair = (filled(_IF_PAIRED, "sqlite", x=a, y=b) for a, b in ((x, y), (y, x)))
            x, y = (self._in_groups(_OFF_THE_MEAN, x=each) for each in pair)
            return filled(_CORRELATION, "sqlite", x=x, y=y)
        if isinstance(call, exp.Median | exp.PercentileCont):
            off = self._in_groups(_PLACE, x=x, share=y or exp.Literal.number(0.5))
            return filled(_BETWEEN_NEIGHBOURS, "sqlite", x=self._exposed(x), off=off)
        off = self._in_groups(_OFF_THE_MEAN, x=x)
        return filled(_DEVIATION, "sqlite", x=self._exposed(x), off=off)

    def _in_groups(self, template: str, **parts: exp.Expr) -> exp.Column:
        value = filled(template, "sqlite", **parts)
        for window in value.find_all(exp.Window):
            window.set("partition_by", [group.copy() for group in self._groups])
        return self._exposed(value)

    def _exposed(self, value: exp.Expr) -> exp.Column:
        return exp.column(self._outputs.setdefault(value.copy(), f"evo_{len(self._outputs) + 1}"))
