"""From a plan to SQL. No join may repeat a row that is counted or added up.

Joins that reach one row are plain joins. Conditions on many related rows become `IN (SELECT ...)`,
and groups taken from many related rows are made distinct before they are joined.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sqlglot

from evo_jupyter.builder.definitions import own_columns
from evo_jupyter.planner.joins import Edge, JoinTree
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    NoPlanError,
    Place,
    Plan,
    Ranking,
    Ref,
    Related,
    Rollup,
    Value,
    is_aggregate,
    places_in,
    tests_in,
)
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_PREFIXES = {"sum": "total", "avg": "average", "distinct": "distinct"}


@dataclass(frozen=True)
class Compiled:
    sql: str
    edges: list[Edge]
    notes: list[str]


def compile_plan(plan: Plan, tables: Tables) -> Compiled:
    compiler = _Compiler(plan, tables)
    return Compiled(compiler.statement(), compiler.walked, compiler.notes)


class _Compiler:
    def __init__(self, plan: Plan, tables: Tables) -> None:
        self.plan, self.tables = plan, tables
        tested = [test.subject for test in tests_in(*plan.conditions)]
        values = [*plan.values, *tested]
        self.measures = [value for value in values if isinstance(value, Measure)]
        self.rollups = list(dict.fromkeys(v for v in values if isinstance(v, Rollup)))
        self.needed = [
            place for value in (*plan.values, *self.measures) for place in _places(value)
        ]
        owner = [Place(plan.root.via.table)] if plan.root.via else []
        self.wanted = [
            *owner,
            *plan.mentions,
            *(place for value in tested for place in _places(value)),
        ]
        related = [p for each in plan.related for p in (*each.places, *places_in(*each.conditions))]
        self.tree = JoinTree(plan.root, [*self.needed, *self.wanted, *related], tables)
        self.edges = list(self.tree.edges.values())
        self.walked = list(self.edges)
        self.notes: list[str] = []
        self.names = _aliases([plan.root, *self.tree.edges])
        self.qualifies = bool(self.edges or self.rollups)
        self.exposed: dict[Ref, str] = {}
        if self.measures and any(isinstance(v, Ref) and v not in plan.groups for v in plan.values):
            raise NoPlanError("the question mixes single rows with totals.")

    def statement(self) -> str:
        plan = self.plan
        body = self._body()
        names = _distinct([self._name(value) for value in plan.columns], plan.columns)
        outputs = [
            _aliased(self._value(v), name) for v, name in zip(plan.columns, names, strict=True)
        ]
        if plan.ranking:
            sql = self._ranked(plan.ranking, outputs, names, body)
        else:
            keys = [f"{self._sort_key(k.value, names)}{' DESC' * k.descending}" for k in plan.order]
            sql = f"SELECT {'DISTINCT ' * plan.distinct}{', '.join(outputs)} {body}"
            sql += _clause("ORDER BY", keys, ", ")
        if plan.outer == "count":
            return f"SELECT COUNT(*) AS count FROM ({sql})"
        if plan.outer:
            name = quoted(f"{_PREFIXES.get(plan.outer, plan.outer)}_{names[-1]}")
            return f"SELECT {plan.outer.upper()}({quoted(names[-1])}) AS {name} FROM ({sql})"
        return sql

    def _ranked(self, ranking: Ranking, outputs: list[str], names: list[str], body: str) -> str:
        """RANK, so that everyone who is tied at the cut is shown."""
        value, place = self._value(ranking.value), _distinct([*names, "place"])[-1]
        if self._sums_fractions(ranking.value):
            # Equal sums of floats can differ in their last digits.
            value = f"ROUND({value}, 6)"
        partition = _clause("PARTITION BY", map(self._value, ranking.within), ", ")
        window = f"RANK() OVER ({partition} ORDER BY {value}{' DESC' * ranking.descending})"
        shown = dict(zip(self.plan.columns, map(quoted, names), strict=True))
        if any(key.value not in shown for key in self.plan.order):
            raise NoPlanError("the question ranks by one thing and sorts by another.")
        keys = [f"{shown[key.value]}{' DESC' * key.descending}" for key in self.plan.order]
        keys += [*(shown[ref] for ref in ranking.within if ref in shown), place, quoted(names[0])]
        return (
            f"WITH ranked AS (SELECT {', '.join(outputs)}, {window} AS {place} {body}) "
            f"SELECT {', '.join(shown.values())} FROM ranked WHERE {place} <= {ranking.count} "
            f"AND {shown[ranking.value]} IS NOT NULL ORDER BY {', '.join(keys)}"
        )

    def _body(self) -> str:
        plan, tree = self.plan, self.tree
        shown = {edge.far for place in self.needed for edge in tree.path_to(place)}
        tested = {edge.far for place in self.wanted for edge in tree.path_to(place)}
        core = {plan.root, *(place for place in shown | tested if tree.is_single(place))}
        joined = core if self.measures else core | shown
        where: list[str] = []
        outside: dict[Edge, list[Condition]] = {
            edge: []
            for edge in self.edges
            if edge.near in joined and edge.far in (shown | tested) - joined
        }
        for condition in plan.conditions:
            if not is_aggregate(condition):
                branch = self._branch(places_in(condition), joined)
                outside[branch].append(condition) if branch else where.append(
                    self._condition(condition)
                )
        sources = [self._table(plan.root)]
        sources += (self._join(edge) for edge in self.edges if edge.far in joined)
        for branch, conditions in outside.items():
            members = [p for p in shown | tested if branch in tree.path_to(p)]
            if branch.far in shown:
                sources.append(self._distinct_groups(branch, members, conditions))
            else:
                where.append(self._has_rows(branch, members, conditions))
        sources += (self._rollup_join(rollup) for rollup in self.rollups)
        for related in plan.related:
            where += self._related(related, joined)
        if plan.ranking and self.measures:
            # "No region" is not a region that can win.
            where += (
                f"{self._value(ref)} IS NOT NULL"
                for ref in plan.groups[:1]
                if self._may_be_missing(ref)
            )
        having = (self._condition(c) for c in plan.conditions if is_aggregate(c))
        return (
            f"FROM {' '.join(sources)}{_clause('WHERE', where, ' AND ')}"
            f"{_clause('GROUP BY', map(self._value, plan.groups), ', ')}"
            f"{_clause('HAVING', having, ' AND ')}"
        )

    def _branch(self, places: Sequence[Place], joined: set[Place]) -> Edge | None:
        """The edge by which these places hang off the joined tables, if they do."""
        branches = {
            next((e for e in self.tree.path_to(p) if e.far not in joined), None) for p in places
        }
        if len(branches) > 1:
            raise NoPlanError("one condition reaches into rows that are not related to each other.")
        return branches.pop()

    def _join(self, edge: Edge) -> str:
        """An inner join only where a row without a match is not wanted anyway."""
        plan = self.plan
        simple = [c for c in plan.conditions if len(places_in(c)) == 1 and not is_aggregate(c)]
        required = [*plan.mentions, *places_in(*simple), *(ref.place for ref in plan.groups)]
        required += [ref.place for ref in plan.columns[:1]] + ([plan.root] if plan.root.via else [])
        is_required = any(edge in self.tree.path_to(place) for place in required)
        is_total = (
            edge.upward
            and edge.join.total
            and not any(not e.upward or not e.join.total for e in self.tree.path_to(edge.near))
        )
        multiplies = not self.tree.is_single(edge.far)
        if (
            edge.upward
            and not edge.join.total
            and any(edge in self.tree.path_to(r.place) for r in plan.groups)
        ):
            self.notes.append(
                f"Rows of {edge.near.table} with no {self.tables.noun(edge.far)} are in no group."
            )
        kind = "JOIN" if is_required or is_total or multiplies else "LEFT JOIN"
        return f"{kind} {self._table(edge.far)} ON {self._on(edge)}"

    def _on(self, edge: Edge) -> str:
        near, far = self.names[edge.near], self.names[edge.far]
        return " AND ".join(f"{far}.{quoted(b)} = {near}.{quoted(a)}" for a, b in edge.column_pairs)

    def _subquery(
        self, branch: Edge, members: Iterable[Place], conditions: Iterable[Condition]
    ) -> str:
        below = {edge.far for place in members for edge in self.tree.path_to(place)}
        edges = [e for e in self.edges if e.far in below and branch in self.tree.path_to(e.near)]
        joins = "".join(f" JOIN {self._table(edge.far)} ON {self._on(edge)}" for edge in edges)
        return f"FROM {self._table(branch.far)}{joins}{_clause('WHERE', map(self._condition, conditions), ' AND ')}"

    def _has_rows(self, branch: Edge, members: Iterable[Place], conditions: list[Condition]) -> str:
        near, far = (
            ", ".join(f"{self.names[place]}.{quoted(pair[side])}" for pair in branch.column_pairs)
            for side, place in enumerate((branch.near, branch.far))
        )
        near = f"({near})" if len(branch.column_pairs) > 1 else near
        return f"{near} IN (SELECT {far} {self._subquery(branch, members, conditions)})"

    def _distinct_groups(
        self, branch: Edge, members: list[Place], conditions: list[Condition]
    ) -> str:
        if any(p in members for measure in self.measures for p in _places(measure)):
            raise NoPlanError("the total would be taken over rows that repeat.")
        alias = self.names[branch.far]
        refs = [ref for ref in self.plan.groups if ref.place in members]
        links = [far for _, far in branch.column_pairs]
        names = _distinct([*links, *map(self._name, refs)])[len(links) :]
        outputs = [f"{alias}.{quoted(link)}" for link in links]
        outputs += (_aliased(self._value(r), name) for r, name in zip(refs, names, strict=True))
        rows = self._subquery(branch, members, conditions)
        self.exposed |= {r: f"{alias}.{quoted(name)}" for r, name in zip(refs, names, strict=True)}
        if any(measure.function in ("sum", "metric") for measure in self.measures):
            self.notes.append(
                f"Each {self.tables.noun(self.plan.root)} counts in full in every group that it "
                "belongs to, so the groups may add up to more than the overall total."
            )
        return (
            f"JOIN (SELECT DISTINCT {', '.join(outputs)} {rows}) AS {alias} ON {self._on(branch)}"
        )

    def _related(self, related: Related, joined: set[Place]) -> list[str]:
        """Conditions on the joined tables themselves just narrow: "no orders, in Chile"."""
        own = [c for c in related.conditions if joined.issuperset(places_in(c))]
        others = [c for c in related.conditions if c not in own]
        members = [*related.places, *places_in(*others)]
        branch = self._branch(members, joined) if members else None
        if branch is None or any(map(is_aggregate, related.conditions)):
            raise NoPlanError("I cannot tell what it is that should be absent.")
        has_rows = self._has_rows(branch, members, others)
        return [
            f"({has_rows}) IS NOT TRUE" if related.negated else has_rows,
            *map(self._condition, own),
        ]

    def _rollup_join(self, rollup: Rollup) -> str:
        key = self.tables.key(rollup.place) or self.tables.labels(rollup.place)
        columns = (*key, rollup.measure)
        inner = _Compiler(
            Plan(rollup.measure.place, columns, tuple(key), rollup.conditions, rollup.mentions),
            self.tables,
        )
        sql, alias = inner.statement(), self._rollup_alias(rollup)
        self.walked += inner.walked
        on = " AND ".join(f"{alias}.{ref.sql} = {self._value(ref)}" for ref in key)
        return f"LEFT JOIN ({sql}) AS {alias} ON {on}"

    def _rollup_alias(self, rollup: Rollup) -> str:
        return quoted(f"{self._name(rollup)}_{self.rollups.index(rollup) + 1}")

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Junction):
            sql = f"({f' {condition.operator} '.join(map(self._condition, condition.parts))})"
        else:
            subject = self._value(condition.subject)
            sql = " AND ".join(f"{subject} {check}".strip() for check in condition.checks)
        return f"NOT ({sql})" if condition.negated else sql

    def _value(self, value: Value) -> str:
        if isinstance(value, Rollup):
            column = f"{self._rollup_alias(value)}.{quoted(self._name(value))}"
            adds = value.measure.function in ("count", "distinct", "sum") or _is_sum(value.measure)
            return f"COALESCE({column}, 0)" if adds else column
        if isinstance(value, Measure):
            return self._measure(value)
        if value in self.exposed:
            return self.exposed[value]
        if value.column:
            return f"{self.names[value.place]}.{value.sql}" if self.qualifies else value.sql
        sql = _qualified(value.sql, self.names[value.place]) if self.qualifies else value.sql
        return sql if _is_call(sql) else f"({sql})"

    def _measure(self, measure: Measure) -> str:
        argument = self._value(measure.ref) if measure.ref else "*"
        if measure.function == "metric":
            return argument
        only = f" FILTER (WHERE {self._condition(measure.where)})" if measure.where else ""
        if measure.function == "share":
            whole = f"SUM({argument})" if measure.ref else "COUNT(*)"
            return f"100.0 * COALESCE({whole}{only}, 0) / NULLIF({whole}, 0)"
        if measure.function == "distinct":
            return f"COUNT(DISTINCT {argument})"
        sql = f"{measure.function.upper()}({argument}){only}"
        adds_nothing = measure.function == "sum" and self.plan.conditions and not self.plan.groups
        return f"COALESCE({sql}, 0)" if adds_nothing else sql

    def _name(self, value: Value) -> str:
        if isinstance(value, Rollup):
            return self._name(value.measure)
        if isinstance(value, Ref):
            if value.place.via and self.tables.labels(value.place) == [value]:
                return _snake(self.tables.noun(value.place))
            return value.column or _snake(
                value.name.partition(" of ")[0]
                if "(" in value.sql and value.kind != "metric" and " of " in value.name
                else value.name
            )
        if value.function == "share":
            return "percent"
        if value.ref is None:
            return _snake(f"{self.tables.noun(value.place)} count")
        name = _snake(value.ref.name)
        prefix = _PREFIXES.get(value.function, value.function)
        return name if value.function == "metric" or name.startswith(prefix) else f"{prefix}_{name}"

    def _sort_key(self, value: Value, names: list[str]) -> str:
        if value in self.plan.columns and not (isinstance(value, Ref) and value.column):
            return quoted(names[self.plan.columns.index(value)])
        return self._value(value)

    def _table(self, place: Place) -> str:
        name = quoted(place.table)
        return name if self.names[place] == name else f"{name} AS {self.names[place]}"

    def _sums_fractions(self, value: Value) -> bool:
        measure = value.measure if isinstance(value, Rollup) else value
        if not isinstance(measure, Measure) or not measure.ref or measure.ref.type != "number":
            return False
        profile = self.tables.box.by_name[measure.place.table].profile
        largest = profile.columns[measure.ref.column].high if measure.ref.column else 1
        return measure.function in ("sum", "avg", "metric") and abs(largest or 0) >= 0.1

    def _may_be_missing(self, ref: Ref) -> bool:
        profile = self.tables.box.by_name[ref.place.table].profile
        return not ref.column or profile.columns[ref.column].filled < profile.rows


def _places(value: Value) -> list[Place]:
    """Its own place, and those of the other tables that its SQL reads."""
    if isinstance(value, Measure):
        where = places_in(value.where) if value.where else []
        return [value.place, *where, *(_places(value.ref) if value.ref else ())]
    foreign = _foreign_tables(value.sql) if isinstance(value, Ref) and not value.column else ()
    return [value.place, *map(Place, foreign)]


@lru_cache(maxsize=1024)
def _foreign_tables(sql: str) -> tuple[str, ...]:
    columns = own_columns(sqlglot.parse_one(sql, ONTOLOGY_DIALECT)) if "." in sql else []
    return tuple(column.table for column in columns if column.table)


@lru_cache(maxsize=1024)
def _qualified(sql: str, alias: str) -> str:
    expression = sqlglot.parse_one(sql, ONTOLOGY_DIALECT)
    for column in own_columns(expression):
        if not column.table:
            column.set("table", sqlglot.exp.parse_identifier(alias, ONTOLOGY_DIALECT))
    return expression.sql(ONTOLOGY_DIALECT)


def _is_call(sql: str) -> bool:
    return re.fullmatch(r"\w+\([^()]*\)", sql) is not None


def _is_sum(measure: Measure) -> bool:
    sql = measure.ref.sql if measure.ref else ""
    return measure.function == "metric" and _is_call(sql) and sql.startswith(("SUM(", "COUNT("))


def _aliases(places: Sequence[Place]) -> dict[Place, str]:
    plain = [place for place in places if not place.via]
    roles = [place for place in places if place.via]
    names = [place.table for place in plain]
    names += (
        _snake(re.sub(r"(?i)_?id$", "", place.via.columns[0])) or "other"
        for place in roles
        if place.via
    )
    return dict(zip([*plain, *roles], map(quoted, _distinct(names)), strict=True))


def _distinct(names: list[str], values: Sequence[Value] = ()) -> list[str]:
    """Two columns called `name` become `artist_name` and `album_name`."""
    lower = [name.lower() for name in names]
    if values:
        pairs = zip(names, values, strict=True)
        names = [f"{v.place.table}_{n}" if lower.count(n.lower()) > 1 else n for n, v in pairs]
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_"
        taken[name.lower()] = name
    return list(taken.values())


def _snake(name: str) -> str:
    return "_".join(name.split())


def _aliased(sql: str, name: str) -> str:
    return sql if sql.rpartition(".")[2] == quoted(name) else f"{sql} AS {quoted(name)}"


def _clause(keyword: str, parts: Iterable[str], separator: str) -> str:
    listed = separator.join(parts)
    return f" {keyword} {listed}" if listed else ""
