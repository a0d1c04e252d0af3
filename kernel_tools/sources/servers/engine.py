"""Runs each query on a server in a read-only transaction that is then rolled back."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from itertools import chain
from threading import Lock
from typing import Any

import pyarrow as pa

from kernel_tools.errors import ConnectionLostError, EvoError, QueryError
from kernel_tools.sources.base import Engine, Reads
from kernel_tools.sources.deadline import run_with_deadline
from kernel_tools.sources.result_size import row_limit, rows_from
from kernel_tools.sources.rows import arrow_table
from kernel_tools.sources.servers.links import Link
from kernel_tools.sql.screen import screened

Rows = tuple[list[str], Sequence[Any]]

BATCH_ROWS = 200
_MAX_CATALOG_ROWS = 10_000_000
# After a restart of the server, every connection that waits in a pool is dead.
_MAX_RECONNECTS = 20


class _WasLostError(ConnectionLostError):
    """The connection had dropped before the query was sent."""


class ServerEngine(Engine):
    is_locked = False
    product: str
    """The server's name in messages."""

    def __init__(self, timeout: float, link: Link) -> None:
        super().__init__(timeout)
        self.link = link

    def needs_quotes(self, name: str) -> bool:
        return self.link.engine.dialect.identifier_preparer.quote(name) != name

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        tree = screened(sql, self.dialect)
        is_limited = tree.args.get("limit")
        # In MySQL, LIMIT cannot follow OFFSET.
        if (row_limit(tree) or 0) > max_rows or (tree.args.get("offset") and not is_limited):
            return self.fetch(tree.limit(max_rows).sql(self.dialect), reads, max_rows)
        if not is_limited:
            sql = self._limited(sql, max_rows)
        return arrow_table(*self.rows(sql, max_rows))

    def rows(self, sql: str, max_rows: int = _MAX_CATALOG_ROWS) -> Rows:
        """For SQL that code wrote: it is not screened."""
        for _ in range(_MAX_RECONNECTS):
            with suppress(_WasLostError):
                return self._attempt(sql, max_rows)
        return self._attempt(sql, max_rows)

    def release(self) -> None:
        self.link.release()

    @abstractmethod
    def _reading(self, connection: Any, cursor: Any) -> AbstractContextManager[None]:
        """Within it nothing can be written, and after it the connection is as it was."""

    @abstractmethod
    def _cancel(self, connection: Any, cursor: Any) -> None:
        """Called from another thread, while the query runs."""

    def _limited(self, sql: str, max_rows: int) -> str:
        """The server would otherwise send every row, wanted or not."""
        return f"{sql}\nLIMIT {max_rows}"

    def _read(self, connection: Any, cursor: Any, sql: str, max_rows: int) -> Rows:
        cursor.execute(sql)
        names = [str(field[0]) for field in cursor.description or ()]
        batches = iter(lambda: cursor.fetchmany(BATCH_ROWS) or None, None)
        return names, rows_from(chain.from_iterable(batches), max_rows)

    def _cursor(self, connection: Any) -> Any:
        return connection.cursor()

    def _attempt(self, sql: str, max_rows: int) -> Rows:
        connection, flight = self.link.connection(), _Flight()

        def work() -> Rows:
            try:
                with ExitStack() as stack:
                    cursor = stack.enter_context(closing(self._cursor(connection)))
                    stack.enter_context(self._reading(connection, cursor))
                    with flight.under_way(cursor):
                        return self._read(connection, cursor, sql, max_rows)
            finally:
                flight.is_over = True

        def interrupt() -> None:
            with flight.lock, suppress(Exception):
                flight.is_called_off = True
                if flight.cursor is not None:
                    self._cancel(connection, flight.cursor)

        try:
            return run_with_deadline(work, interrupt, self.timeout)
        except EvoError:
            raise
        except Exception as error:  # Drivers share no base class.
            raise self._failure(error, connection, flight.was_sent) from error
        finally:
            if not flight.is_over:
                self.link.abandon()

    def _failure(self, error: Exception, connection: Any, was_sent: bool) -> EvoError:
        if not self.link.is_lost(error, connection):
            return QueryError(f"{self.product} says: {self.link.said(error)}")
        self.link.forget(connection)
        return (ConnectionLostError if was_sent else _WasLostError)(
            f"The connection to {self.product} was lost. Ask again, and it will be reopened."
        )


class _Flight:
    """Lets a cancellation hit the query alone, and never the rollback that follows it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.cursor: Any = None
        self.was_sent = self.is_called_off = self.is_over = False

    @contextmanager
    def under_way(self, cursor: Any) -> Iterator[None]:
        with self.lock:
            if self.is_called_off:
                raise QueryError("The query was called off.")
            self.cursor, self.was_sent = cursor, True
        try:
            yield
        finally:
            with self.lock:
                self.cursor = None
