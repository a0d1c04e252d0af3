"""A SQLite connection that can only read its own file."""

import sqlite3
import statistics
from abc import abstractmethod
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa

from kernel_tools.errors import QueryError, QueryTimeoutError, SourceError
from kernel_tools.sources.base import Engine, Reads
from kernel_tools.sources.deadline import run_with_deadline
from kernel_tools.sources.result_size import rows_from
from kernel_tools.sources.rows import arrow_table

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_CATALOG_PRAGMAS = {"table_xinfo", "foreign_key_list"}
_MAX_VALUE_BYTES = 100_000_000


class SQLiteReader(Engine):
    dialect = "sqlite"

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        return arrow_table(*self.rows(sql, max_rows))

    @abstractmethod
    def rows(self, sql: str, max_rows: int = 1_000_000) -> tuple[list[str], list[Any]]: ...

    def pragma(self, text: str) -> list[Any]:
        return self.rows(f"PRAGMA {text}")[1]


class SQLiteEngine(SQLiteReader):
    def __init__(self, timeout: float, path: Path) -> None:
        super().__init__(timeout)
        self._path = path
        self._open: sqlite3.Connection | None = None

    def rows(self, sql: str, max_rows: int = 1_000_000) -> tuple[list[str], list[Any]]:
        connection = self._connection()

        def work() -> tuple[list[str], list[Any]]:
            with closing(connection.execute(sql)) as cursor:
                return [field[0] for field in cursor.description or ()], rows_from(cursor, max_rows)

        try:
            return run_with_deadline(work, connection.interrupt, self.timeout)
        except (KeyboardInterrupt, QueryTimeoutError):
            self._open = None
            raise
        except sqlite3.Error as error:
            raise QueryError(f"SQLite says: {error}") from error

    def pragma(self, text: str) -> list[Any]:
        """It reads no rows, and a thread to time it would cost more than it does."""
        try:
            return self._connection().execute(f"PRAGMA {text}").fetchall()
        except sqlite3.Error as error:
            raise QueryError(f"SQLite says: {error}") from error

    def release(self) -> None:
        if self._open is not None:
            self._open.close()
            self._open = None

    def _connection(self) -> sqlite3.Connection:
        if self._open is None:
            address = f"{self._path.as_uri()}?mode=ro"
            try:
                connection = sqlite3.connect(address, uri=True, check_same_thread=False)
            except sqlite3.Error as error:
                raise SourceError(f"Cannot open {self._path.name}: {error}.") from error
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
            connection.create_aggregate("median", 1, _aggregate(statistics.median, 1))
            connection.create_aggregate("stddev", 1, _aggregate(statistics.stdev, 2))
            # A read-only connection would still ATTACH another file and VACUUM INTO a new one.
            connection.set_authorizer(_authorize)
            self._open = connection
        return self._open


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second != "load_extension")
        or (action == sqlite3.SQLITE_PRAGMA and first in _CATALOG_PRAGMAS)
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _aggregate(function: Callable[[list[float]], float], least: int) -> Callable[[], Any]:
    """An aggregate that DuckDB has and SQLite lacks."""

    class Aggregate(list[float]):
        def step(self, value: float | None) -> None:
            if value is not None:
                self.append(value)

        def finalize(self) -> float | None:
            return function(self) if len(self) >= least else None

    return Aggregate
