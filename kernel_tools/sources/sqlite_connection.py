"""The user's open sqlite3 connection as a source, with its temporary and attached tables.

Nothing is set on it: an authorizer or a progress handler would replace the user's own, and there
is no way to put that back.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from sqlglot import exp

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.sources.base import Reads
from kernel_tools.sources.deadline import run_here_with_deadline
from kernel_tools.sources.live import LentEngine, LiveSource, LiveTable
from kernel_tools.sources.result_size import rows_from
from kernel_tools.sources.sqlite_engine import SQLiteReader
from kernel_tools.sources.sqlite_file import SQLiteTable, sqlite_tables
from kernel_tools.sql.names import quoted
from kernel_tools.sql.screen import screened


class LentSQLiteEngine(LentEngine, SQLiteReader):
    lacks = (exp.Median, exp.Stddev, exp.StddevSamp)

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        screened(sql, self.dialect)
        return super().fetch(sql, reads, max_rows)

    def rows(self, sql: str, max_rows: int = 1_000_000) -> tuple[list[str], list[Any]]:
        connection = self.connection()

        def work() -> tuple[list[str], list[Any]]:
            with closing(connection.cursor()) as cursor:
                cursor.row_factory = None
                rows = rows_from(cursor.execute(sql), max_rows)
                return [field[0] for field in cursor.description or ()], rows

        try:
            if connection.text_factory is bytes:
                raise SourceError("This connection gives text as bytes. Connect its file instead.")
            return run_here_with_deadline(work, connection.interrupt, self.timeout)
        except sqlite3.Error as error:
            raise QueryError(f"SQLite says: {error}") from error


@dataclass(eq=False, kw_only=True)
class LentSQLiteTable(LiveTable, SQLiteTable):
    pass


class SQLiteConnectionSource(LiveSource):
    kind = "SQLite"
    engine: LentSQLiteEngine

    def marks(self, tables: Sequence[LiveTable]) -> list[object]:
        return [self._activity()] * len(tables)

    def _activity(self) -> object:
        versions, connection = self._versions("data_version"), self.engine.connection()
        # A rollback to a savepoint leaves no trace.
        if connection.in_transaction:
            return None
        return versions, self._layout(), id(connection), connection.total_changes

    def _layout(self) -> object:
        return self._versions("schema_version")

    def _versions(self, which: str) -> dict[str, object]:
        return {s: self.engine.rows(f"PRAGMA {quoted(s)}.{which}")[1] for s in self._schemas()}

    def _schemas(self) -> list[str]:
        return [name for _, name, _ in self.engine.rows("PRAGMA database_list")[1]]

    def _list_tables(self) -> list[LiveTable]:
        self.notes = []
        tables = [
            table
            for schema in self._schemas()
            for table in sqlite_tables(self, self.engine, LentSQLiteTable, schema)
        ]
        temporary = {table.stored_name for table in tables if table.stored_in == ("temp",)}
        for table in tables:
            nearest = "temp" if table.stored_name in temporary else "main"
            table.schema = "" if table.stored_in == (nearest,) else table.stored_in[0]
        return list(tables)
