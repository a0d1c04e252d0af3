"""Turns a ranking's query into one that says how often and how lately each actor was seen.

It keeps the joins and the filters, and drops the cut. A period limits the count alone: whether
someone is still around cannot be told from inside the period.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from kernel_tools.signals.days import DAY
from kernel_tools.signals.events import Dating, dating_of
from kernel_tools.signals.meanings import ingredients
from kernel_tools.signals.periods import time_tested
from kernel_tools.signals.quiet import lately_days
from kernel_tools.signals.ranking import Ranking, is_computed_on_groups
from kernel_tools.signals.timeline import Timeline, timeline_of
from kernel_tools.sql.clauses import conjuncts, row_conditions, twins_in
from kernel_tools.sql.lineage import Origin
from kernel_tools.sql.names import identifier, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.toolbox import Result, Toolbox

COUNT, EVENTS, RECENT, FIRST, LAST = (
    f"evo_{fact}" for fact in ("count", "events", "recent", "first", "last")
)
_TIME, _PARENT = "evo_time", "evo_parent"


@dataclass(frozen=True)
class _Events:
    dating: Dating
    node: exp.Table
    reached_through: list[tuple[Scope, str]]
    """Each query on the way out from the table, with the name of its source."""


def sightings_tree(box: Toolbox, result: Result, ranking: Ranking) -> tuple[exp.Query, int] | None:
    """The query, and the number of days that count as lately."""
    events = _events_counted(box, result, ranking)
    timeline = events and timeline_of(events.dating.table, events.dating.column)
    latest = timeline and timeline.latest(box.today)
    if not (events and timeline and latest):
        return None
    lately = lately_days(timeline, box.today)
    rewrite = _Rewrite(result, ranking)
    rewrite.drop_the_cut()
    rewrite.add_facts(rewrite.time_of(events), timeline, latest, latest - timedelta(lately))
    return rewrite.tree, lately


def _events_counted(box: Toolbox, result: Result, ranking: Ranking) -> _Events | None:
    """Those that the total reads, or else the most numerous. A parent already joined is used."""
    lineage = result.query.lineage
    read = {p.table for p in ingredients(ranking.volume, lineage) if isinstance(p, Origin)}

    def within(scope: Scope) -> Iterator[_Events]:
        for alias, (node, source) in scope.selected_sources.items():
            if isinstance(node, exp.Table) and (table := lineage.table_of(node)):
                if dating := dating_of(box, table):
                    yield _Events(dating, node, [(scope, alias)])
            elif isinstance(source, Scope) and _keeps_rows(source.expression):
                for inner in within(source):
                    way = [*inner.reached_through, (scope, alias)]
                    yield _Events(inner.dating, inner.node, way)

    def fitness(events: _Events) -> tuple[bool, bool, int]:
        is_read = lineage.table_of(events.node) in read
        return not events.dating.join, is_read, events.dating.table.profile.rows

    return max(within(ranking.scopes[0]), key=fitness, default=None)


def _keeps_rows(query: exp.Expr) -> bool:
    return isinstance(query, exp.Select) and not any(map(query.args.get, ("group", "distinct")))


class _Rewrite:
    """Reads the original tree, which has the lineage, and edits a copy."""

    def __init__(self, result: Result, ranking: Ranking) -> None:
        self._query, self._ranking, self._columns = result.query, ranking, result.frame.columns
        self.tree = result.query.tree.copy()
        self._twins = twins_in(self.tree, of=result.query.tree)

    def drop_the_cut(self) -> None:
        lineage = self._query.lineage
        for scope in self._ranking.scopes:
            for clause in ("having", "qualify", "order", "limit", "offset"):
                self._twin(scope.expression).set(clause, None)
        for scope in self._ranking.scopes[1:]:
            for test in row_conditions(scope.expression):
                if is_computed_on_groups(test, lineage):
                    self._twin(test).replace(exp.true())
        top = self._ranking.scopes[-1].expression
        for name, output in zip(
            self._columns, [] if top.is_star else top.expressions, strict=False
        ):
            if name not in self._ranking.identity:
                # The engine then skips the totals that nothing reads any more.
                self._twin(output).replace(exp.alias_(exp.null(), identifier(name)))

    def time_of(self, events: _Events) -> exp.Expr:
        """The event time, as the grouping query can read it."""
        (scope, alias), *outer = events.reached_through
        time = _column(events.dating.column, alias)
        if join := events.dating.join:
            # Under new names, so that none of the query's own becomes ambiguous.
            pairs = list(enumerate(join.pairs))
            keys = ", ".join(f"{quoted(far)} AS evo_key{n}" for n, (_, far) in pairs)
            on = " AND ".join(
                f"evo_key{n} = {quoted(alias)}.{quoted(own)}" for n, (own, _) in pairs
            )
            parent = (
                f"LEFT JOIN (SELECT {keys}, {quoted(events.dating.column)} AS evo_happened "
                f"FROM {quoted(join.to_table)}) AS {_PARENT} ON {on}"
            )
            joined = sqlglot.parse_one(parent, ONTOLOGY_DIALECT, into=exp.Join)
            self._twin(scope.expression).append("joins", joined)
            time = _column("evo_happened", _PARENT)
        for reader, alias in outer:
            self._twin(scope.expression).append("expressions", exp.alias_(time, _TIME))
            scope, time = reader, _column(_TIME, alias)
        return time

    def add_facts(self, time: exp.Expr, timeline: Timeline, latest: date, since: date) -> None:
        ranking, volume = self._ranking, self._ranking.volume
        grouping = ranking.scopes[0].expression
        periods = [test for test in row_conditions(grouping) if time_tested(test, self._query)]
        own = (
            conjuncts(volume.parent.expression.this)
            if isinstance(volume.parent, exp.Filter)
            else []
        )
        own += [volume.this] if isinstance(volume, exp.CountIf) else _case_tests(volume)
        lasting = [test for test in own if not time_tested(test, self._query)]
        for test in periods:
            self._twin(test).replace(exp.true())
        if timeline.days[-1] > latest:
            upcoming = timeline.days[timeline.days.index(latest) + 1]
            lasting.append(exp.LT(this=time.copy(), expression=_sql(timeline.literal(upcoming))))
        seen = _only(time, lasting)
        is_recent = exp.GTE(this=time.copy(), expression=_sql(timeline.literal(since + DAY)))
        # The lines of one order are one sighting, but telling so is slow in a large table.
        is_small = all(table.profile.complete for table in self._query.reads)
        facts = {
            COUNT: _count(volume, time, [*periods, *own]),
            EVENTS: exp.Count(this=exp.Distinct(expressions=[seen]) if is_small else seen),
            RECENT: exp.Count(this=_only(exp.Literal.number(1), [*lasting, is_recent])),
            FIRST: exp.Min(this=seen.copy()),
            LAST: exp.Max(this=seen.copy()),
        }
        for name, fact in facts.items():
            self._twin(grouping).append("expressions", exp.alias_(fact, name))
            for scope, alias in zip(ranking.scopes[1:], ranking.aliases, strict=True):
                if not scope.expression.is_star:
                    self._twin(scope.expression).append("expressions", _column(name, alias))

    def _twin(self, node: exp.Expr) -> exp.Expr:
        return self._twins[id(node)]


def _case_tests(volume: exp.Expr) -> list[exp.Expr]:
    """`SUM(CASE WHEN test THEN amount ELSE 0 END)` is a filter by other means."""
    case = volume.this
    if not isinstance(case, exp.Case) or case.this or len(case.args["ifs"]) != 1:
        return []
    otherwise = case.args.get("default")
    is_filter = otherwise is None or otherwise.sql() in ("0", "NULL")
    return conjuncts(case.args["ifs"][0].this) if is_filter else []


def _count(volume: exp.Expr, time: exp.Expr, tests: list[exp.Expr]) -> exp.Expr:
    """The ranking's own count, so that the two agree; for a sum, the events added up."""
    counted = volume.this if isinstance(volume, exp.Count) else time
    if isinstance(counted, exp.Distinct):
        return exp.Count(this=exp.Distinct(expressions=[_only(counted.expressions[0], tests)]))
    is_every_row = counted is None or counted.is_star
    return exp.Count(this=_only(exp.Literal.number(1) if is_every_row else counted, tests))


def _only(value: exp.Expr, tests: list[exp.Expr]) -> exp.Expr:
    return exp.case().when(exp.and_(*tests), value) if tests else value.copy()


def _column(name: str, table: str) -> exp.Expr:
    return exp.column(identifier(name), identifier(table) if table else None)


def _sql(text: str) -> exp.Expr:
    return sqlglot.parse_one(text, ONTOLOGY_DIALECT)
