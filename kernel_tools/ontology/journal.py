"""What lasts: versions, their records, trajectories and saved queries, in one SQLite file.

Several kernels may share it. Each write is one transaction.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.patches import RECORD, AnyRecord, Change, Diff, Version, version_id
from kernel_tools.ontology.records import Origin, Record

Kind = TypeVar("Kind", bound=Record)

# The format version is the number of migrations applied. A released one is never edited.
_MIGRATIONS = (
    (
        """CREATE TABLE versions (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, parent TEXT, at TEXT NOT NULL,
            author TEXT NOT NULL, summary TEXT NOT NULL, patch TEXT NOT NULL)""",
        """CREATE TABLE records (
            id TEXT PRIMARY KEY, type TEXT NOT NULL, origin TEXT NOT NULL, binding TEXT,
            body TEXT NOT NULL)""",
        "CREATE INDEX records_by_binding ON records (binding)",
        "CREATE TABLE trajectories (seq INTEGER PRIMARY KEY, at TEXT NOT NULL, body TEXT NOT NULL)",
    ),
    (
        """CREATE TABLE fingerprints (
            question TEXT NOT NULL, binding TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (question, binding))""",
    ),
    (
        """CREATE TABLE saved_queries (
            seq INTEGER PRIMARY KEY, question TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX saved_queries_by_question ON saved_queries (question)",
    ),
    (
        """CREATE TABLE ledger (
            kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, key))""",
    ),
)
_VERSION_FIELDS = ("id", "parent", "at", "author", "summary")
_LOCK_WAIT_SECONDS = 30


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite"
        self._open: sqlite3.Connection | None = None

    def head(self) -> str | None:
        rows = self._read("SELECT id FROM versions ORDER BY seq DESC LIMIT 1")
        return rows[0][0] if rows else None

    def history(self) -> list[Version]:
        rows = self._read(f"SELECT {', '.join(_VERSION_FIELDS)} FROM versions ORDER BY seq")
        return [Version(**dict(zip(_VERSION_FIELDS, row, strict=True))) for row in rows]

    def version(self, prefix: str) -> Version:
        matches = [version for version in self.history() if version.id.startswith(prefix)]
        if len(matches) != 1 or not prefix:
            found = "several versions" if matches else "no version"
            raise OntologyError(f"{prefix!r} matches {found}. `history` lists them.")
        return matches[0]

    def diff(self, start: str | None, end: str | None) -> Diff:
        """The net change from one version to another. None is the empty ontology."""
        places = dict(self._read("SELECT id, seq FROM versions WHERE id IN (?, ?)", start, end))
        first, last = places.get(start, 0), places.get(end, 0)
        between = "SELECT patch FROM versions WHERE seq > ? AND seq <= ? ORDER BY seq"
        patches = self._read(between, *sorted((first, last)))
        net = Diff.of(c for (patch,) in patches for c in Diff.model_validate_json(patch).changes)
        return net if first <= last else net.inverse()

    def earlier(self, key: str, kind: type[Kind]) -> Iterator[Kind]:
        """What a record was before each change to it, the latest first."""
        holding = "SELECT patch FROM versions WHERE instr(patch, ?) ORDER BY seq DESC"
        for (patch,) in self._read(holding, json.dumps(key, ensure_ascii=False)):
            changes = Diff.model_validate_json(patch).changes
            yield from (c.before for c in changes if c.id == key and isinstance(c.before, kind))

    def standing(self) -> dict[str, AnyRecord]:
        """Every record but those that the builder proves afresh in each kernel."""
        return self._records("origin != 'builder' OR binding IS NULL")

    def built_for(self, binding: str) -> dict[str, AnyRecord]:
        return self._records("binding = ? AND origin = 'builder'", binding)

    def commit(
        self, writes: Mapping[str, AnyRecord | None], author: Origin, summary: str
    ) -> Version | None:
        """Put records, or remove those given as None. None when that changes nothing."""
        with self._transaction() as connection:
            changes = [
                Change(id=key, before=before, after=after)
                for key, after in writes.items()
                if (before := self._records("id = ?", key).get(key)) != after
            ]
            if not changes:
                return None
            patch, parent = Diff(changes=changes).model_dump_json(), self.head()
            now = datetime.now(UTC)
            version = Version(
                id=version_id(parent, patch), parent=parent, at=now, author=author, summary=summary
            )
            connection.execute(
                "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (version.id, parent, now.isoformat(), author, summary, patch),
            )
            connection.executemany("DELETE FROM records WHERE id = ?", [(c.id,) for c in changes])
            connection.executemany(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?)",
                _record_rows(change.after for change in changes if change.after),
            )
            return version

    def add_trajectory(self, body: str) -> int:
        """Returns its number."""
        with self._transaction() as connection:
            now = datetime.now(UTC).isoformat()
            insert = "INSERT INTO trajectories VALUES (NULL, ?, ?)"
            return connection.execute(insert, (now, body)).lastrowid or 0

    def trajectories(self, latest: int = -1) -> list[str]:
        """Oldest first: all of them, or the `latest` so many."""
        newest_first = self._read("SELECT body FROM trajectories ORDER BY seq DESC LIMIT ?", latest)
        return [body for (body,) in reversed(newest_first)]

    def trajectories_of(self, is_asked: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
        """Those whose question passes the test, newest first, each with its number."""
        questions = "SELECT seq, json_extract(body, '$.question') FROM trajectories"
        for seq, question in self._read(f"{questions} ORDER BY seq DESC"):
            if is_asked(question):
                yield from self._read("SELECT seq, body FROM trajectories WHERE seq = ?", seq)

    def amend_trajectory(self, seq: int, body: str) -> None:
        with self._transaction() as connection:
            connection.execute("UPDATE trajectories SET body = ? WHERE seq = ?", (body, seq))

    def saved_queries(self, question: str | None = None) -> dict[int, str]:
        """Those of one question, or all. Newest first, by number."""
        where, given = ("", ()) if question is None else ("WHERE question = ?", (question,))
        return dict(
            self._read(f"SELECT seq, body FROM saved_queries {where} ORDER BY seq DESC", *given)
        )

    def save_query(self, question: str, body: str | None, replacing: Iterable[int]) -> None:
        """With no `body`, it only removes."""
        with self._transaction() as connection:
            old = [(seq, question) for seq in replacing]
            connection.executemany("DELETE FROM saved_queries WHERE seq = ? AND question = ?", old)
            if body is not None:
                insert = "INSERT INTO saved_queries VALUES (NULL, ?, ?)"
                connection.execute(insert, (question, body))

    def fingerprints(self, question: str) -> dict[str, str]:
        """Of the data that the question was last answered from, by binding."""
        kept = "SELECT binding, body FROM fingerprints WHERE question = ?"
        return dict(self._read(kept, question))

    def keep_fingerprints(self, question: str, by_binding: Mapping[str, str]) -> None:
        with self._transaction() as connection:
            rows = [(question, *pair) for pair in by_binding.items()]
            connection.executemany("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?)", rows)

    def ledger(self, kind: str) -> dict[str, str]:
        """What evolution has noted down, by key and oldest first."""
        return dict(self._read("SELECT key, body FROM ledger WHERE kind = ? ORDER BY rowid", kind))

    def note_down(self, kind: str, entries: Mapping[str, str | None]) -> None:
        """An entry given as None is removed."""
        with self._transaction() as connection:
            keys = [(kind, key) for key in entries]
            connection.executemany("DELETE FROM ledger WHERE kind = ? AND key = ?", keys)
            rows = [(kind, key, body) for key, body in entries.items() if body is not None]
            connection.executemany("INSERT INTO ledger VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._open is not None:
            self._open.close()
            self._open = None

    def _records(self, condition: str, *parameters: object) -> dict[str, AnyRecord]:
        rows = self._read(f"SELECT id, body FROM records WHERE {condition}", *parameters)
        return {key: RECORD.validate_json(body) for key, body in rows}

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._connection().execute(sql, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise OntologyError(
                f"The journal {self.path} cannot be used ({error}). It was left as it is. "
                "Free it or restore it, or choose another folder with Evo(workspace=...)."
            ) from error

    def _connection(self) -> sqlite3.Connection:
        if self._open is None:
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # Trajectories hold what was asked, which nobody means to commit.
                with suppress(FileExistsError), (self.path.parent / ".gitignore").open("x") as file:
                    file.write(f"{self.path.name}*\n")
            connection = sqlite3.connect(
                self.path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._migrate(connection)
            self._open = connection
        return self._open

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            (applied,) = connection.execute("PRAGMA user_version").fetchone()
            if applied > len(_MIGRATIONS):
                raise OntologyError(f"{self.path} was written by a newer evo-jupyter. Upgrade it.")
            for number, statements in enumerate(_MIGRATIONS[applied:], applied + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    connection.execute(statement)
        # The switch does not wait for locks. If another kernel holds one, that kernel makes it.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")


def _record_rows(records: Iterable[AnyRecord]) -> Iterator[tuple[str | None, ...]]:
    for record in records:
        binding = getattr(record, "binding", None)
        yield record.id, record.type, record.origin, binding, record.model_dump_json()
