"""Gather the rows of a query's tables in memory, fetching as few as is safe."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
from sqlglot import exp

from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.sources.arrow import ArrowEngine, ArrowTable
from kernel_tools.sources.base import Reads, Table
from kernel_tools.sources.profile import value_type
from kernel_tools.sql.across.demands import Demands, first_rows
from kernel_tools.sql.across.loosening import Condition, Loosener, Operand, all_of, among
from kernel_tools.sql.across.subtotals import Subtotals, subtotals_for
from kernel_tools.sql.across.transfer import (
    TransferRefusedError,
    operand,
    transfer,
    transfer_subtotals,
)
from kernel_tools.sql.lineage import Lineage, Origin
from kernel_tools.sql.names import identifier, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

SMALL_ROWS = 10_000
_MAX_KEYS_READ = 200_000
_CONSTANT_PARTS = (
    *(exp.Literal, exp.Boolean, exp.Paren, exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div),
    *(exp.Cast, exp.DataType, exp.DataTypeParam, exp.Interval, exp.Var),
    *(exp.CurrentDate, exp.CurrentTimestamp, exp.DateTrunc, exp.TimestampTrunc, exp.DateAdd),
    *(exp.Year, exp.Extract, exp.Lower, exp.Upper),
)


class Staging:
    """The rows of each table in a FROM clause. A table that is read twice is fetched twice."""

    def __init__(self, tree: exp.Query, lineage: Lineage, reads: Reads, local: ArrowEngine) -> None:
        self._demands, self._reads, self._local = Demands(tree, lineage), reads, local
        self._lineage = lineage
        self.subtotals: list[Subtotals] = []
        """Those that were fetched in the place of rows."""
        self._waiting = [pair for pair in lineage.tables if not isinstance(pair[1], ArrowTable)]
        self._waiting.sort(key=lambda pair: first_rows(pair[0]) or pair[1].profile.rows)
        self.rows: dict[int, pa.Table] = {
            id(node): table.holding(self._columns(node, table))[: first_rows(node)]
            for node, table in lineage.tables
            if isinstance(table, ArrowTable)
        }

    def fetch_all(self) -> list[str]:
        """Small and narrowed tables first, since their keys narrow the others."""
        fetched = []
        while self._waiting:
            at, where = self._next()
            node, table = self._waiting.pop(at)
            rows, kind = self._rows_or_subtotals(node, table, where)
            self.rows[id(node)] = rows
            narrowed = f", filtered there on {', '.join(_named_in(where))}" * bool(_named_in(where))
            fetched.append(
                f"{len(rows):,} × {rows.num_columns}{kind} of {table.name} from {table.source.name}"
                + narrowed
            )
        return fetched

    def _next(self) -> tuple[int, Condition]:
        for at, (node, table) in enumerate(self._waiting):
            # A small table is sent whole, so that no key leaves this machine for nothing.
            is_small = (first_rows(node) or table.profile.rows) <= SMALL_ROWS
            where = self._narrowing(node, table, by_keys=not is_small)
            if where or is_small:
                return at, where
        return 0, None

    def _rows_or_subtotals(
        self, node: exp.Table, table: Table, where: Condition
    ) -> tuple[pa.Table, str]:
        columns = self._columns(node, table)
        try:
            fetch = partial(transfer, table, columns, first_rows=first_rows(node))
            return _fetched(fetch, table, where), ""
        except TransferRefusedError:
            plan = subtotals_for(node, table, columns, self._lineage)
            if plan is None or any(plan.select is each.select for each in self.subtotals):
                raise
            self.subtotals.append(plan)
            return _fetched(partial(transfer_subtotals, table, plan), table, where), " subtotals"

    def _narrowing(
        self,
        node: exp.Table,
        table: Table,
        by_keys: bool = True,
        behind: tuple[int, ...] = (),
    ) -> Condition:
        """The table's own filters, and the keys of the tables that are here already."""
        is_here = id(node) in self.rows
        operand_of = partial(_operand_here if is_here else operand, table)
        loosener = Loosener(operand_of, self._constant)
        conditions = [loosener.loosened(demand) for demand in self._demands.on(node)]
        for link in self._demands.links(node) if by_keys else ():
            other, own = id(link.other.through), operand_of(link.column)
            if own and other in self.rows and other not in (*behind, id(node)):
                keys = self._keys(link.other, (*behind, id(node)))
                conditions.append(None if keys is None else among(own, keys))
        return all_of(conditions)

    def _keys(self, origin: Origin, behind: tuple[int, ...]) -> list[Any] | None:
        """The values of a column in the rows that matter. None when there are too many."""
        where = self._narrowing(origin.through, origin.table, behind=behind)
        name = quoted(origin.column)
        distinct = exp.select(name, dialect=ONTOLOGY_DIALECT).from_("staged").distinct()
        sql = distinct.where(where).sql(ONTOLOGY_DIALECT)
        staged = {"staged": self.rows[id(origin.through)]}
        keys = self._local.fetch_from(staged, sql, _MAX_KEYS_READ + 1)[0].drop_null()
        return keys.to_pylist() if len(keys) < _MAX_KEYS_READ and _is_comparable(keys) else None

    def _constant(self, value: exp.Expr) -> Any:
        if not all(isinstance(part, _CONSTANT_PARTS) for part in value.walk()):
            return None
        result = self._local.fetch_from({}, exp.select(value.copy()).sql(ONTOLOGY_DIALECT), 1)[0]
        # The time of day is gone by when the query runs, but a day's margin covers that.
        is_fleeting = value.find(exp.CurrentTimestamp) and not pa.types.is_temporal(result.type)
        return result[0].as_py() if _is_comparable(result) and not is_fleeting else None

    def _columns(self, node: exp.Table, table: Table) -> list[str]:
        if node.alias_column_names or node.args.get("pivots"):
            return list(table.columns)
        return [name for name in table.columns if name in self._reads[table]] or [table.columns[0]]


def _fetched(fetch: Callable[[Condition], pa.Table], table: Table, where: Condition) -> pa.Table:
    try:
        return fetch(where and where.copy())
    except (TransferRefusedError, QueryTimeoutError):
        raise
    except QueryError:
        if where is None:
            raise
    # A strict server refuses to compare, say, a UUID with text that is none.
    for column in list(where.find_all(exp.Column)):
        if table.profile.columns[column.name].type == "text":
            column.replace(exp.cast(column.copy(), "text"))
    return fetch(where)


def _operand_here(table: Table, column: str) -> Operand | None:
    known = operand(table, column)
    return known and Operand(exp.column(identifier(column)), known.type)


def _is_comparable(values: pa.ChunkedArray) -> bool:
    """DuckDB rounds what it compares with a narrow float."""
    return values.type != pa.float32() and value_type(values.type) not in ("duration", "other")


def _named_in(where: Condition) -> list[str]:
    return sorted({column.name for column in where.find_all(exp.Column)}) if where else []
