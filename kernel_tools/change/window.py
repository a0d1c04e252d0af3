"""A query about one period, which can be moved to another."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.change.errors import NoDataError, NotComparableError
from kernel_tools.change.months import month_range
from kernel_tools.change.periods import moved_to, name_of
from kernel_tools.signals.coverage import coverage_of
from kernel_tools.signals.days import DAY, Period, period_around
from kernel_tools.signals.periods import periods_of, time_tested
from kernel_tools.signals.timeline import timeline_of
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import conjuncts, twins_in
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import Query, prepare
from kernel_tools.tools.preview import run_for_model
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.tools.wording import parsed

_NO_PERIOD = "The query's WHERE must limit one time column to one period, with a start and an end."


class Window:
    """With no `dialect`, the SQL is a model's, and in that of its source."""

    def __init__(self, box: Toolbox, sql: str, dialect: str | None = None) -> None:
        self.box, self._is_a_models = box, dialect is None
        self.query = prepare(sql, box.tables, dialect)
        self.dialect = dialect or self.query.engine.dialect
        self._months = months = month_range(self.query)
        if months:
            self.table, self.column, self.period = months.table, months.year, months.period
        else:
            (self.table, self.column), self.period = _only_period(self.query)
        timeline = months.timeline if months else timeline_of(self.table, self.column)
        if timeline is None:
            raise NoDataError(f"{self.table.name}.{self.column} holds no dates.")
        self.timeline = timeline
        self._tree = self._with_open_period()

    def over(self, period: Period) -> exp.Select:
        """Its columns are qualified, so that more tables can be joined."""
        storage = self.timeline.storage
        if any(period_around(day, storage).start != day for day in (period.start, period.end)):
            dates = [name for name, each in self.table.profile.columns.items() if each.temporal]
            advice = f" Give the period by {' or '.join(dates)} instead." * bool(dates)
            raise NotComparableError(
                f"{self.column} holds whole {storage}s, and {period} is finer.{advice}"
            )
        start, end = (parsed(self.timeline.literal(day)) for day in (period.start, period.end))
        tree = exp.replace_placeholders(self._tree, period_start=start, period_end=end)
        assert isinstance(tree, exp.Select)
        return tree

    def run(self, tree: exp.Expr) -> Result:
        sql = tree.sql(self.dialect)
        return (
            run_for_model(self.box, sql)
            if self._is_a_models
            else self.box.execute_sql(sql, self.dialect)
        )

    def gaps_in(self, period: Period) -> list[str]:
        """What makes the period incomplete. Raises NoDataError if the data does not reach it."""
        box = self.box
        query = prepare(self.over(period).sql(self.dialect), box.tables, self.dialect)
        coverage = coverage_of(box, query)
        if coverage.refusal:
            raise NoDataError(coverage.refusal)
        # A month with no orders has none. A year with no census has no population of zero.
        if self.timeline.grain != "day" and not self.timeline.has_records_in(period):
            raise NoDataError(f"{self.table.name} has no records for {name_of(period)}.")
        if period.start <= box.today < period.end - DAY:
            gone, whole = (box.today - period.start).days + 1, (period.end - period.start).days
            return [f"{name_of(period)} is incomplete: today is day {gone} of {whole}."]
        first, last = self.timeline.days[0], period_around(self.timeline.days[-1], "month")
        if self._months and (period.start < first or period.end > last.end):
            covered = f"{self.table.name} runs from {first:%B %Y} to {last.start:%B %Y}"
            return [f"{name_of(period)} is incomplete: {covered}."]
        return [f"{name_of(period)} is incomplete. {note}" for note in coverage.notes[:1]]

    def same_stretch(self, before: Period) -> Period | None:
        """As much of `before` as the records cover of this period, if they stop inside it."""
        last = self.timeline.days[-1]
        if self.timeline.grain != "day" or not self.period.start <= last < self.period.end - DAY:
            return None
        return before & moved_to(Period(self.period.start, last + DAY), before.start)

    def _with_open_period(self) -> exp.Expr:
        query, copy = self.query, self.query.tree.copy()
        twins = twins_in(copy, query.tree)
        for column, origin in query.lineage.columns:
            twins[id(column)].set("table", identifier(origin.through.alias_or_name))
        tests = list(self._time_tests())
        if not tests or not isinstance(copy, exp.Select):
            raise NotComparableError(f"{_NO_PERIOD} Write it as one plain SELECT.")
        for where in {id(where): where for where, _, _ in tests}.values():
            own = {id(test): column for at, test, column in tests if at is where}
            time = twins[id(next(iter(own.values())))]
            kept = [twins[id(test)] for test in conjuncts(where.this) if id(test) not in own]
            from_start = time >= exp.Placeholder(this="period_start")
            before_end = time < exp.Placeholder(this="period_end")
            twins[id(where)].set("this", exp.and_(*kept, from_start, before_end, copy=False))
        return copy

    def _time_tests(self) -> Iterator[tuple[exp.Where, exp.Expr, exp.Expr]]:
        if self._months:
            yield from ((self._months.where, test, test.this) for test in self._months.tests)
            return
        own = (self.table, self.column)
        for where in self.query.tree.find_all(exp.Where):
            for test in conjuncts(where.this):
                # `day = (SELECT MAX(day) ...)` picks within the period, and must stay.
                reads_data = any(inner.find(exp.Table) for inner in test.find_all(exp.Query))
                is_the_period = not reads_data and time_tested(test, self.query)
                for column in test.find_all(exp.Column) if is_the_period else ():
                    origin = self.query.lineage.origin_of(column)
                    if origin and (origin.table, origin.column) == own:
                        yield where, test, column


def _only_period(query: Query) -> tuple[tuple[Table, str], Period]:
    closed = {
        (column, period)
        for where in query.tree.find_all(exp.Where)
        for column, periods in periods_of(where.this, query).items()
        for period in periods
        if period.start != Period().start and period.end != Period().end
    }
    if len(closed) != 1:
        raise NotComparableError(_NO_PERIOD)
    return closed.pop()
