"""A locked DuckDB connection: in memory for frames and files, or on a database file."""

from pathlib import Path

import duckdb
import pyarrow as pa

from kernel_tools.errors import QueryError, QueryTimeoutError, SourceError
from kernel_tools.sources.base import Engine, Reads
from kernel_tools.sources.deadline import run_with_deadline
from kernel_tools.sources.wide_numbers import exact_table

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    # Without this, a large query would spill into a folder beside the notebook.
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# Apart from the settings, because DuckDB would apply it before them and then refuse them.
_LOCK = """SET enable_external_access = false; SET allowed_configs = ['enable_progress_bar'];
SET lock_configuration = true"""


class DuckEngine(Engine):
    dialect = "duckdb"

    def __init__(self, timeout: float, path: Path | None = None) -> None:
        super().__init__(timeout)
        self._path = path
        self._open: duckdb.DuckDBPyConnection | None = None

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        try:
            return select_in(self._connection(), sql, max_rows, self.timeout)
        except (KeyboardInterrupt, QueryTimeoutError):
            self._open = None
            raise

    def release(self) -> None:
        # An open file would keep its owner from writing to it.
        if self._open is not None:
            self._open.close()
            self._open = None

    def _connection(self) -> duckdb.DuckDBPyConnection:
        if self._open is None:
            self._open = locked_connection(self._path)
        return self._open


def locked_connection(path: Path | None = None) -> duckdb.DuckDBPyConnection:
    try:
        connection = duckdb.connect(path or ":memory:", bool(path), _SETTINGS)
    except duckdb.Error as error:
        raise SourceError(
            f"Cannot open {path.name if path else 'DuckDB'}. If another connection has it open, "
            f"connect that connection instead, or close it first. DuckDB says: {error}"
        ) from error
    # Connections to one file share their settings, so another Evo may have locked them.
    if connection.sql("SELECT current_setting('lock_configuration')").fetchall() != [(True,)]:
        connection.sql(_LOCK)
    # In Jupyter it is on, and would leave a widget of its own beside any slow answer.
    connection.sql("SET enable_progress_bar = false")
    return connection


def select_in(
    connection: duckdb.DuckDBPyConnection, sql: str, max_rows: int, timeout: float | None
) -> pa.Table:
    """With no timeout, it is never interrupted."""
    # Only a query can stand in a subquery, whatever the guard may have missed.
    wrapped = f"SELECT * FROM (\n{sql}\n) LIMIT {max_rows}"

    def work() -> pa.Table:
        return exact_table(connection.sql(wrapped))

    try:
        if len(connection.extract_statements(wrapped)) != 1:
            raise QueryError("Only one statement can be run.")
        return run_with_deadline(work, connection.interrupt, timeout) if timeout else work()
    # An error after the first rows comes through Arrow, as an OSError.
    except (duckdb.Error, OSError) as error:
        raise duck_error(error) from error


def duck_error(error: duckdb.Error | OSError) -> QueryError:
    return QueryError(str(error).split("\n\nLINE ")[0].strip())
