"""The FROM and WHERE of a plan. No join may repeat a row that is counted or added up.

A join that reaches one row is a plain join. A condition on many related rows becomes
`IN (SELECT ...)`, and groups taken from many related rows are made distinct before the join.
"""

from collections.abc import Iterable, Sequence

from evo_jupyter.planner.joins import Edge, JoinTree
from evo_jupyter.planner.plan import (
    Condition,
    Measure,
    NoPlanError,
    Place,
    Plan,
    Related,
    Rollup,
    is_aggregate,
    places_in,
    tests_in,
)
from evo_jupyter.planner.sql import naming
from evo_jupyter.planner.sql.expressions import Expressions, clause, places_read
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted


class Rows:
    def __init__(self, plan: Plan, tables: Tables) -> None:
        self._plan, self._tables = plan, tables
        tested = [test.subject for test in tests_in(*plan.conditions)]
        self.measures = [v for v in (*plan.values, *tested) if isinstance(v, Measure)]
        self.rollups = list(
            dict.fromkeys(v for v in (*plan.values, *tested) if isinstance(v, Rollup))
        )
        shown = [place for value in (*plan.values, *self.measures) for place in places_read(value)]
        owner = [Place(plan.root.via.table)] if plan.root.via else []
        wanted = [*owner, *plan.mentions, *(p for value in tested for p in places_read(value))]
        related = [p for each in plan.related for p in (*each.places, *places_in(*each.conditions))]
        self._tree = JoinTree(plan.root, [*shown, *wanted, *related], tables)
        self.edges = list(self._tree.edges.values())
        self._shown, self._used = self._on_the_way(shown), self._on_the_way([*shown, *wanted])
        self._joined = {plan.root, *filter(self._tree.is_single, self._used)}
        if not self.measures:
            self._joined |= self._shown
        self.notes: list[str] = []
        self.sql = Expressions(
            naming.table_aliases([plan.root, *self._tree.edges], tables),
            qualify=bool(self.edges or self.rollups),
            empty_sum_is_zero=bool(plan.conditions or plan.related) and not plan.groups,
        )

    def sources(self) -> list[str]:
        """The FROM clause. Ask for it first, since it exposes the values of its subqueries."""
        joins = [self._join(edge) for edge in self.edges if edge.far in self._joined]
        groups = [self._distinct_groups(b) for b in self._branches() if b.far in self._shown]
        return [self._table(self._plan.root), *joins, *groups]

    def where(self) -> list[str]:
        tests = list(map(self.sql.condition, self._conditions_in(None)))
        for branch in self._branches():
            if branch.far not in self._shown:
                tests.append(self._has_rows(branch, self._used, self._conditions_in(branch)))
        return tests + [test for related in self._plan.related for test in self._related(related)]

    def _on_the_way(self, places: Iterable[Place]) -> set[Place]:
        return {edge.far for place in places for edge in self._tree.path_to(place)}

    def _branches(self) -> list[Edge]:
        """The edges that lead from the joined tables to many rows."""
        outside = self._used - self._joined
        return [edge for edge in self.edges if edge.near in self._joined and edge.far in outside]

    def _branch_of(self, places: Sequence[Place]) -> Edge | None:
        paths = map(self._tree.path_to, places)
        branches = {next((e for e in path if e.far not in self._joined), None) for path in paths}
        if len(branches) > 1:
            raise NoPlanError("one condition reaches into rows that are not related to each other.")
        return branches.pop() if branches else None

    def _conditions_in(self, branch: Edge | None) -> list[Condition]:
        plain = (c for c in self._plan.conditions if not is_aggregate(c))
        return [condition for condition in plain if self._branch_of(places_in(condition)) == branch]

    def _join(self, edge: Edge) -> str:
        """An inner join only where no row lacks a match, or such a row is not wanted anyway."""
        plan, path = self._plan, self._tree.path_to(edge.far)
        simple = (c for c in plan.conditions if len(places_in(c)) == 1 and not is_aggregate(c))
        grouped = [ref.place for ref in plan.groups]
        references = {(ref.place, ref.column) for ref in plan.groups}
        if edge.upward and (edge.near, edge.join.columns[0]) in references:
            grouped = [place for place in grouped if place != edge.far]
        required = self._on_the_way(
            [*plan.mentions, *places_in(*simple), *(grouped or [plan.columns[0].place])]
        )
        loses_rows = not all(step.upward and step.join.total for step in path)
        is_breakdown = not plan.ranking and edge.far in self._on_the_way(grouped)
        if is_breakdown and edge.upward and not edge.join.total:
            noun = self._tables.noun(edge.far)
            self.notes.append(f"Rows of {edge.near.table} with no {noun} are in no group.")
        is_optional = edge.far not in required and self._tree.is_single(edge.far)
        join = "LEFT JOIN" if loses_rows and is_optional else "JOIN"
        return f"{join} {self._table(edge.far)} ON {self._on(edge)}"

    def _has_rows(self, branch: Edge, places: Iterable[Place], conditions: list[Condition]) -> str:
        near, far = zip(*self._linked_columns(branch), strict=True)
        key = near[0] if len(near) == 1 else f"({', '.join(near)})"
        return f"{key} IN (SELECT {', '.join(far)} {self._subquery(branch, places, conditions)})"

    def _related(self, related: Related) -> list[str]:
        """Conditions on the joined tables themselves just narrow: "no orders, in Chile"."""
        own = [c for c in related.conditions if self._joined.issuperset(places_in(c))]
        others = [condition for condition in related.conditions if condition not in own]
        places = [*related.places, *places_in(*others)]
        branch = self._branch_of(places)
        if branch is None or any(map(is_aggregate, related.conditions)):
            raise NoPlanError("I cannot tell what it is that should be absent.")
        test = self._has_rows(branch, places, others)
        return [f"({test}) IS NOT TRUE" if related.negated else test, *map(self.sql.condition, own)]

    def _distinct_groups(self, branch: Edge) -> str:
        if any(self._branch_of([p]) for measure in self.measures for p in places_read(measure)):
            raise NoPlanError("the total would be taken over rows that repeat.")
        alias, links = self.sql.aliases[branch.far], [far for _, far in branch.column_pairs]
        refs = [ref for ref in self._plan.groups if self._branch_of([ref.place]) == branch]
        names = naming.distinct([*links, *naming.headings(refs, self._tables)])[len(links) :]
        outputs = [far for _, far in self._linked_columns(branch)]
        outputs += (naming.aliased(self.sql.value(r), n) for r, n in zip(refs, names, strict=True))
        rows = self._subquery(branch, self._used, self._conditions_in(branch))
        self.sql.exposed |= {r: f"{alias}.{quoted(n)}" for r, n in zip(refs, names, strict=True)}
        if any(measure.function in ("sum", "metric") for measure in self.measures):
            self.notes.append(
                f"Each {self._tables.noun(self._plan.root)} counts in full in every group that it "
                "belongs to, so the groups may add up to more than the overall total."
            )
        return (
            f"JOIN (SELECT DISTINCT {', '.join(outputs)} {rows}) AS {alias} ON {self._on(branch)}"
        )

    def _subquery(self, branch: Edge, places: Iterable[Place], conditions: list[Condition]) -> str:
        needed = self._on_the_way(places)
        below = (e for e in self.edges if e.far in needed and branch in self._tree.path_to(e.near))
        joins = "".join(f" JOIN {self._table(edge.far)} ON {self._on(edge)}" for edge in below)
        where = clause("WHERE", map(self.sql.condition, conditions), " AND ")
        return f"FROM {self._table(branch.far)}{joins}{where}"

    def _linked_columns(self, edge: Edge) -> list[tuple[str, str]]:
        near, far = self.sql.aliases[edge.near], self.sql.aliases[edge.far]
        return [(f"{near}.{quoted(a)}", f"{far}.{quoted(b)}") for a, b in edge.column_pairs]

    def _on(self, edge: Edge) -> str:
        return " AND ".join(f"{far} = {near}" for near, far in self._linked_columns(edge))

    def _table(self, place: Place) -> str:
        name, alias = quoted(place.table), self.sql.aliases[place]
        return name if alias == name else f"{name} AS {alias}"
