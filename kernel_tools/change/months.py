"""A period of a table that keeps years and months apart: `year * 100 + month >= 202403`."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from sqlglot import exp

from kernel_tools.signals.days import Period
from kernel_tools.signals.timeline import Timeline, time_storage
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import conjuncts
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare
from kernel_tools.sql.run import run


class MonthNumbers(Timeline):
    def literal(self, day: date) -> str:
        return f"{day:%Y%m}"


@dataclass(frozen=True)
class MonthRange:
    table: Table
    year: str
    timeline: Timeline | None
    period: Period
    where: exp.Where
    tests: tuple[exp.Expr, exp.Expr]


def month_range(query: Query) -> MonthRange | None:
    where = query.tree.args.get("where")
    tests = [test for test in conjuncts(where.this) if _year_in(test)] if where else []
    if not where or list(map(type, tests)) != [exp.GTE, exp.LT] or tests[0].this != tests[1].this:
        return None
    year, (start, end) = _year_in(tests[0]), (_month(test.expression.name) for test in tests)
    origin = query.lineage.origin_of(year) if year else None
    if not (origin and start and end):
        return None
    if time_storage(origin.table.profile.columns[origin.column]) != "year":
        return None
    timeline = timeline_by_month(origin.table, tests[0].this)
    period = Period(start, end)
    return MonthRange(origin.table, origin.column, timeline, period, where, (tests[0], tests[1]))


def timeline_by_month(table: Table, number: exp.Expr) -> Timeline | None:
    number = number.unnest().copy()
    columns = list(number.find_all(exp.Column))
    for column in columns:
        column.set("table", None)
    sql = f"SELECT DISTINCT {number.sql(ONTOLOGY_DIALECT)} FROM {quoted(table.name)}"
    read = {table: [column.name for column in columns]}
    days = table.engine.recall(("months", sql), read, partial(_recorded, table, sql))
    return MonthNumbers(days, "month") if days else None


def _recorded(table: Table, sql: str) -> tuple[date, ...]:
    numbers = run(prepare(sql, [table], ONTOLOGY_DIALECT))[0].drop_null().to_pylist()
    return tuple(sorted(filter(None, (_month(str(int(number))) for number in numbers))))


def _year_in(test: exp.Expr) -> exp.Column | None:
    """Of `year * 100 + month`, compared with something."""
    number = test.this.unnest() if isinstance(test, exp.GTE | exp.LT) else None
    product = number.this if isinstance(number, exp.Add) else None
    is_hundreds = isinstance(product, exp.Mul) and product.expression.name == "100"
    return product.this.find(exp.Column) if product and is_hundreds else None


def _month(number: str) -> date | None:
    is_one = len(number) == 6 and number.isdigit() and 1 <= int(number[4:]) <= 12
    return date(int(number[:4]), int(number[4:]), 1) if is_one else None
