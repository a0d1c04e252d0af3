"""From a plan to one SQL statement."""

from evo_jupyter.planner.plan import (
    Measure,
    NoPlanError,
    Ordering,
    Plan,
    Ranking,
    Ref,
    Rollup,
    Value,
    is_aggregate,
    tests_in,
)
from evo_jupyter.planner.sql import naming
from evo_jupyter.planner.sql.expressions import aggregated, clause
from evo_jupyter.planner.sql.rows import Rows
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted
from kernel_tools.tools.results import Hop


class Statement:
    """A plan's SQL, the joins that it walks, and what should be said about its result."""

    def __init__(self, plan: Plan, tables: Tables) -> None:
        self._plan, self._tables, self._rows = plan, tables, Rows(plan, tables)
        self._value = self._rows.sql.value
        self.names = naming.headings(plan.columns, tables)
        if self._rows.measures and any(
            isinstance(v, Ref) and v not in plan.groups for v in plan.values
        ):
            raise NoPlanError("the question mixes single rows with totals.")
        is_cut = plan.ranking or any(map(is_aggregate, plan.conditions))
        if is_cut and any(m.function in ("portion", "running") for m in self._rows.measures):
            raise NoPlanError("I cannot tell of which total those are to be parts.", final=True)
        self.edges = list(self._rows.edges)
        self.notes = self._rows.notes
        parts = (part for whole in self._rows.measures for part in (whole, *whole.operands))
        for test in tests_in(*plan.conditions, *(part.where for part in parts if part.where)):
            if test.inner and test.within:
                self._rows.sql.subqueries[test.inner] = self._for_its_group(test.inner, test.within)
            elif test.inner:
                self._rows.sql.subqueries[test.inner] = self._first_column(test.inner)
        self.sql = self._summed_up(self._select())

    @property
    def path(self) -> list[Hop]:
        """The links between rows that were walked to find some of them, then the joins."""
        walks = (test.path for test in tests_in(*self._plan.conditions) if test.path)
        links = [
            Hop(source=a, relation=role, target=b, detail=d) for w in walks for a, role, b, d in w
        ]
        return links + [
            Hop(source=e.near.table, relation="association", target=e.far.table, detail=str(e.join))
            for e in self.edges
        ]

    def _first_column(self, plan: Plan) -> str:
        inner = Statement(plan, self._tables)
        self.notes += (note for note in inner.notes if note not in self.notes)
        if plan.outer or not (plan.ranking or plan.columns[1:]):
            return inner.sql
        return f"SELECT {quoted(inner.names[0])} FROM ({inner.sql}) AS picked"

    def _for_its_group(self, plan: Plan, group: Ref) -> str:
        inner = Statement(plan, self._tables)
        key, figure = map(quoted, inner.names)
        own = f"peers.{key} = {self._value(group)}"
        return f"SELECT MAX(peers.{figure}) FROM ({inner.sql}) AS peers WHERE {own}"

    def _select(self) -> str:
        plan, body = self._plan, self._body()
        pairs = zip(plan.columns, self.names, strict=True)
        outputs = ", ".join(naming.aliased(self._value(value), name) for value, name in pairs)
        if plan.ranking:
            return self._ranked(plan.ranking, outputs, body)
        order = clause("ORDER BY", map(self._sort_key, plan.order))
        return f"SELECT {'DISTINCT ' * plan.distinct}{outputs} {body}{order}"

    def _summed_up(self, sql: str) -> str:
        function, last = self._plan.outer, self.names[-1]
        if function == "count":
            return f"SELECT COUNT(*) AS count FROM ({sql}) AS counted"
        name = quoted(naming.prefixed(function or "", last))
        return (
            f"SELECT {aggregated(function, quoted(last))} AS {name} FROM ({sql}) AS each_one"
            if function
            else sql
        )

    def _body(self) -> str:
        plan, rows = self._plan, self._rows
        sources = [*rows.sources(), *map(self._rollup_join, rows.rollups)]
        where = rows.where()
        if plan.ranking or any(map(is_aggregate, plan.conditions)):
            # "No region" is not a region that can win, or pass a test.
            missable = filter(self._tables.may_be_missing, plan.groups[:1])
            where += (f"{self._value(ref)} IS NOT NULL" for ref in missable)
        having = (rows.sql.condition(c) for c in plan.conditions if is_aggregate(c))
        grouping = clause("GROUP BY", map(self._value, plan.groups)) + clause(
            "HAVING", having, " AND "
        )
        return f"FROM {' '.join(sources)}{clause('WHERE', where, ' AND ')}{grouping}"

    def _rollup_join(self, rollup: Rollup) -> str:
        key, measure = tuple(self._tables.distinguishing(rollup.place)), rollup.measure
        plan = Plan(measure.place, (*key, measure), key, rollup.conditions, rollup.mentions)
        inner = Statement(plan, self._tables)
        self.edges += inner.edges
        *links, column = map(quoted, inner.names)
        alias = quoted(f"{inner.names[-1]}_{self._rows.rollups.index(rollup) + 1}")
        self._rows.sql.exposed[rollup] = f"{alias}.{column}"
        on = (f"{alias}.{link} = {self._value(ref)}" for link, ref in zip(links, key, strict=True))
        return f"LEFT JOIN ({inner.sql}) AS {alias} ON {' AND '.join(on)}"

    def _ranked(self, ranking: Ranking, outputs: str, body: str) -> str:
        """RANK, so that everyone who is tied at the cut is shown."""
        value, place = self._value(ranking.value), naming.distinct([*self.names, "place"])[-1]
        if self._sums_fractions(ranking.value):
            # Equal sums of floats can differ in their last digits.
            value = f"ROUND({value}, 6)"
        partition = clause("PARTITION BY", map(self._value, ranking.within))
        function, cut = ("DENSE_RANK", "=") if ranking.only_last else ("RANK", "<=")
        window = f"{function}() OVER ({partition} ORDER BY {value}{' DESC' * ranking.descending})"
        windows, is_in = f"{window} AS {place}", f"{place} {cut} {ranking.count}"
        if ranking.is_percent:
            size = naming.distinct([*self.names, place, "ranked_count"])[-1]
            windows += f", COUNT({value}) OVER ({partition}) AS {size}"
            is_in = f"100 * ({place} - 1) < {ranking.count} * {size}"
        shown = dict(zip(self._plan.columns, map(quoted, self.names), strict=True))
        if any(key.value not in shown for key in self._plan.order):
            raise NoPlanError("the question ranks by one thing and sorts by another.")
        keys = [f"{shown[key.value]}{' DESC' * key.descending}" for key in self._plan.order]
        keys += [
            *(shown[ref] for ref in ranking.within if ref in shown),
            place,
            quoted(self.names[0]),
        ]
        # Those who tie for one place would show as the same value several times.
        if len(shown) == 1 and (ranking.count == 1 or ranking.only_last) and not ranking.is_percent:
            outputs_once, keys = f"DISTINCT {quoted(self.names[0])}", [quoted(self.names[0])]
        else:
            outputs_once = ", ".join(shown.values())
        return (
            f"WITH ranked AS (SELECT {outputs}, {windows} {body}) "
            f"SELECT {outputs_once} FROM ranked WHERE {is_in} "
            f"AND {shown[ranking.value]} IS NOT NULL ORDER BY {', '.join(keys)}"
        )

    def _sort_key(self, key: Ordering) -> str:
        columns, is_column = self._plan.columns, isinstance(key.value, Ref) and key.value.column
        is_computed = key.value in columns and not is_column
        sql = (
            quoted(self.names[columns.index(key.value)]) if is_computed else self._value(key.value)
        )
        return f"{sql}{' DESC' * key.descending}"

    def _sums_fractions(self, value: Value) -> bool:
        measure = value.measure if isinstance(value, Rollup) else value
        if not isinstance(measure, Measure) or not measure.ref or measure.ref.type != "number":
            return False
        profile = self._tables.box.by_name[measure.place.table].profile
        largest = profile.columns[measure.ref.column].high if measure.ref.column else 1
        return measure.function in ("sum", "avg", "metric") and abs(largest or 0) >= 0.1
