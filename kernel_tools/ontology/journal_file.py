"""The journal's SQLite file: its format, its transactions, and what its failures mean."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from kernel_tools.errors import OntologyError

Result = TypeVar("Result")

# A released migration is never edited. A new type or field of anything stored needs a new one,
# even if it is empty, so that older releases refuse the file instead of misreading it.
_MIGRATIONS = (
    (
        """CREATE TABLE versions (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, parent TEXT, at TEXT NOT NULL,
            author TEXT NOT NULL, summary TEXT NOT NULL, patch TEXT NOT NULL)""",
        """CREATE TABLE records (
            id TEXT PRIMARY KEY, origin TEXT NOT NULL, binding TEXT,
            body TEXT NOT NULL, crc INTEGER NOT NULL)""",
        "CREATE INDEX records_by_binding ON records (binding)",
        """CREATE TABLE trajectories (
            seq INTEGER PRIMARY KEY, at TEXT NOT NULL, body TEXT NOT NULL, crc INTEGER NOT NULL)""",
        """CREATE TABLE fingerprints (
            question TEXT NOT NULL, binding TEXT NOT NULL, body TEXT NOT NULL, crc INTEGER NOT NULL,
            PRIMARY KEY (question, binding))""",
        """CREATE TABLE saved_queries (
            seq INTEGER PRIMARY KEY, question TEXT NOT NULL,
            body TEXT NOT NULL, crc INTEGER NOT NULL)""",
        "CREATE INDEX saved_queries_by_question ON saved_queries (question)",
        """CREATE TABLE ledger (
            kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, crc INTEGER NOT NULL,
            PRIMARY KEY (kind, key))""",
    ),
)
FORMAT = len(_MIGRATIONS)
_APPLICATION = int.from_bytes(b"evoj")
_TABLES = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY name"

_LOCK_WAIT_SECONDS = 30
# SQLite's own wait is deaf to the stop button, so it is short, and repeated.
_SQLITE_WAIT_SECONDS = 0.2
_LOCKED = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL}
_HINDRANCES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "its folder is read-only or full",
    sqlite3.SQLITE_PERM: "permission is denied",
    **dict.fromkeys(_LOCKED, "another process holds its lock"),
}


class UnwritableError(OntologyError):
    """The journal is sound, but cannot take a write just now."""


class JournalFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: sqlite3.Connection | None = None
        self._is_checked = False

    @property
    def in_transaction(self) -> bool:
        return self._open is not None and self._open.in_transaction

    def run(self, sql: str, *parameters: object) -> list[Any]:
        """A query, or within `atomically` any statement."""
        try:
            connection = self._connection()
        except UnwritableError:
            with self._explained("read"), closing(self._only_to_read()) as connection:
                return _patiently(connection, sql, *parameters)
        with self._explained():
            return _patiently(connection, sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._explained():
            self._connection().executemany(sql, rows)

    def atomically(self, work: Callable[[], Result]) -> Result:
        """All of its writes last, or none. Other kernels' writes wait meanwhile.

        It takes a function, since the stop button can skip the exit of a Python context manager.
        """
        if self.in_transaction:
            return work()
        try:
            with self._explained(), self._connection() as connection:
                _patiently(connection, "BEGIN IMMEDIATE")
                # A kernel of a newer release may have upgraded the file meanwhile.
                if connection.execute("PRAGMA user_version").fetchone() != (FORMAT,):
                    self._format_of(connection)
                return work()
        except UnwritableError:
            # The next try is to meet the file as it is by then.
            self.close()
            raise

    def damaged(self, fault: str) -> OntologyError:
        return OntologyError(
            f"The journal {self.path} is damaged ({fault}). It was left as it is. Restore it from "
            "a backup, or move it away to start anew: the answer key and attached notebooks hold "
            "their own copies of what they know."
        )

    def close(self) -> None:
        if (connection := self._open) is not None:
            self._open = None
            connection.close()

    def _connection(self) -> sqlite3.Connection:
        if self._open is None:
            with self._explained():
                self._make_way()
                connection = _connect(self.path.absolute().as_uri())
                try:
                    self._prepare(connection)
                except BaseException:
                    connection.close()
                    raise
                self._open = connection
        return self._open

    def _make_way(self) -> None:
        if self.path.exists():
            # SQLite would open it all the same, and take it to be read-only for good.
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "it is read-only")
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # Trajectories hold what was asked, which nobody means to commit.
            ignored = self.path.with_name(".gitignore")
            if not ignored.exists() or not ignored.stat().st_size:
                ignored.write_text(f"{self.path.name}*\n")

    def _prepare(self, connection: sqlite3.Connection) -> None:
        if self._format_of(connection) < FORMAT:
            with connection:
                _patiently(connection, "BEGIN IMMEDIATE")
                _migrate(connection, self._format_of(connection))
                _patiently(connection, "COMMIT")
        _patiently(connection, "PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")

    def _only_to_read(self) -> sqlite3.Connection:
        """It is never kept, so the next call sees a disk with room, and what others wrote."""
        if self.path.exists():
            # Without these options, SQLite writes beside the journal even to read it.
            log = Path(f"{self.path}-wal")
            has_log = log.exists() and log.stat().st_size
            options = "mode=ro&readonly_shm=1" if has_log else "immutable=1"
            stored = _connect(f"{self.path.absolute().as_uri()}?{options}")
            if (applied := self._format_of(stored)) == FORMAT:
                return stored
            with closing(stored):
                stored.backup(copy := _connect(":memory:"))
        else:
            copy, applied = _connect(":memory:"), 0
        _migrate(copy, applied)
        return copy

    def _format_of(self, connection: sqlite3.Connection) -> int:
        """It writes nothing, so a file that is refused stays as it was."""
        marks = "SELECT *, (SELECT COUNT(*) FROM sqlite_master)"
        ((application, version, tables),) = _patiently(
            connection, f"{marks} FROM pragma_application_id, pragma_user_version"
        )
        if (application != _APPLICATION or version < 1) and (version or tables):
            raise self.damaged("it is a SQLite file, but no journal")
        if version > FORMAT:
            raise OntologyError(
                f"The journal {self.path} has format {version}, from a newer evo-jupyter; this one "
                f"reads format {FORMAT}. Upgrade evo-jupyter. Nothing was changed."
            )
        if version and not self._is_checked:
            # A write into damaged pages could destroy what a repair would have saved.
            if _patiently(connection, "PRAGMA quick_check(1)") != [("ok",)]:
                raise self.damaged("its pages do not fit together")
            with closing(_connect(":memory:")) as sound:
                _migrate(sound, 0, version)
                if _patiently(connection, _TABLES) != sound.execute(_TABLES).fetchall():
                    raise self.damaged("its tables are not those of its format")
            self._is_checked = True
        return int(version)

    @contextmanager
    def _explained(self, done: str = "written") -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            raise self.damaged("it holds broken text") from error
        except (sqlite3.Error, OSError) as error:
            why = error.strerror if isinstance(error, OSError) else _HINDRANCES.get(_code(error))
            if why is None:
                raise self.damaged(str(error).partition(" with text")[0]) from None
            raise UnwritableError(
                f"The journal {self.path} cannot be {done}: {why.lower()}. Put that right, or "
                "choose another folder with Evo(workspace=...)."
            ) from error


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(
        address,
        timeout=_SQLITE_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )


def _migrate(connection: sqlite3.Connection, applied: int, to: int = FORMAT) -> None:
    for statements in _MIGRATIONS[applied:to]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {_APPLICATION}")
    connection.execute(f"PRAGMA user_version = {to}")


def _patiently(connection: sqlite3.Connection, sql: str, *parameters: object) -> list[Any]:
    deadline = monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            return connection.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            if _code(error) not in _LOCKED or monotonic() > deadline:
                raise


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
