"""The user's open DuckDB connection as a source, with its temporary and attached tables."""

from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import cast

import duckdb
import pyarrow as pa
from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.sources.base import Reads, Table
from kernel_tools.sources.duck import duck_error, locked_connection, select_in
from kernel_tools.sources.duckdb_file import DuckDBTable, duckdb_tables
from kernel_tools.sources.live import LentEngine, LiveSource, LiveTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.dialects.spelling import rename_table
from kernel_tools.sql.lineage import cte_named
from kernel_tools.sql.names import quoted
from kernel_tools.sql.screen import screened

MAX_COPIED_ROWS = 10_000_000
_ALL_ROWS = 2**62


class LentDuckEngine(LentEngine):
    """Any error or interrupt aborts DuckDB's open transaction, and it has no savepoints.

    So while the user has one open, their connection only scans the columns that a query needs,
    and the query runs on that copy.
    """

    dialect = "duckdb"

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        tree = screened(sql, self.dialect)
        if not self.in_transaction():
            return select_in(self.connection(), sql, max_rows, self.timeout)
        copies = {table: self._copy(table, columns) for table, columns in reads.items()}
        places = {_parts(cast(LiveTable, t).stored_as): f"evo_{n}" for n, t in enumerate(copies)}
        tree = tree.copy()
        for node in tree.find_all(exp.Table):
            if not cte_named(node) and (place := places.get(_parts(node))):
                rename_table(node, place)
        with closing(locked_connection()) as own:
            for place, copy in zip(places.values(), copies.values(), strict=True):
                own.register(place, copy)
            return select_in(own, tree.sql(self.dialect), max_rows, self.timeout)

    def scan(self, sql: str, max_rows: int = _ALL_ROWS) -> pa.Table:
        """For SQL that code wrote, and that neither fails nor needs interrupting."""
        timeout = None if self.in_transaction() else self.timeout
        return select_in(self.connection(), sql, max_rows, timeout)

    def try_aside(self, table: LiveTable, sql: str) -> None:
        """A view can fail, so in a transaction it is first tried where failing costs nothing."""
        if table.is_view and self.in_transaction():
            with closing(self.connection().cursor()) as other:
                try:
                    select_in(other, sql, MAX_COPIED_ROWS + 1, self.timeout)
                except QueryError as error:
                    # What is temporary or not yet committed cannot be seen from there.
                    if not isinstance(error.__cause__, duckdb.CatalogException):
                        raise

    def in_transaction(self) -> bool:
        ask = self.connection().execute
        try:
            return bool(
                ask("SELECT txid_current()").fetchall() == ask("SELECT txid_current()").fetchall()
            )
        except duckdb.Error as error:
            raise duck_error(error) from error

    def _copy(self, table: Table, columns: Collection[str]) -> pa.Table:
        assert isinstance(table, LiveTable)
        names = [name for name in table.columns if name in columns] or table.columns[:1]
        sql = f"SELECT {', '.join(map(quoted, names))} FROM {table.stored_as.sql(self.dialect)}"
        self.try_aside(table, sql)
        copy = self.scan(sql, MAX_COPIED_ROWS + 1)
        if len(copy) > MAX_COPIED_ROWS:
            raise QueryError(
                f"{table.name} has more than {MAX_COPIED_ROWS:,} rows, too many to read without "
                "risk to your open transaction. Commit it or roll it back, and ask again."
            )
        return copy


@dataclass(eq=False, kw_only=True)
class LentDuckTable(LiveTable, DuckDBTable):
    @property
    def mark_proves_all(self) -> bool:
        return not self.is_view or self.profile.complete


class DuckDBConnectionSource(LiveSource):
    kind = "DuckDB"
    engine: LentDuckEngine

    def marks(self, tables: Sequence[LiveTable]) -> list[object]:
        return list(map(self._mark, tables))

    def _mark(self, table: LiveTable) -> object:
        # A view may read files far away, so only its first rows are looked at.
        limit = f"LIMIT {SAMPLE_ROWS + 1}" if table.is_view else ""
        rows = f"(SELECT * FROM {table.stored_as.sql('duckdb')} {limit})"
        sql = f"SELECT COUNT(*), SUM(HASH(*COLUMNS(*))) FROM {rows}"
        with suppress(QueryError):
            self.engine.try_aside(table, sql)
            return self.engine.scan(sql).to_pylist()
        return None

    def _list_tables(self) -> list[LiveTable]:
        def rows(sql: str) -> list[tuple[str, ...]]:
            return [tuple(row.values()) for row in self.engine.scan(sql).to_pylist()]

        tables = duckdb_tables(
            self, self.engine, self.engine.scan, LentDuckTable, "NOT database_name = 'system'"
        )
        views = set(rows("SELECT database_name, schema_name, view_name FROM duckdb_views()"))
        (current,) = rows("SELECT current_database(), current_schema()")
        temporary = {table.stored_name for table in tables if table.stored_in[0] == "temp"}
        for table in tables:
            table.is_view = (*table.stored_in, table.stored_name) in views
            nearest = ("temp", "main") if table.stored_name in temporary else current
            telling = [part for part in table.stored_in if part not in (current[0], "main")]
            table.schema = "" if table.stored_in == nearest else "_".join(telling) or "main"
        return list(tables)


def _parts(node: exp.Table) -> tuple[str, ...]:
    return tuple(part.name for part in node.parts)
