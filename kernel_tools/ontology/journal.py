"""What lasts: versions, their records, trajectories and saved queries, in one SQLite file.

Several kernels may share it. Each write is one transaction. Each body is read against its
checksum, since a flipped bit in a definition would still be valid JSON.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from zlib import crc32

from pydantic import ValidationError

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.journal_file import JournalFile, UnwritableError
from kernel_tools.ontology.patches import RECORD, AnyRecord, Change, Diff, Version, version_id
from kernel_tools.ontology.records import Origin, Record

Kind = TypeVar("Kind", bound=Record)
Given = ParamSpec("Given")
Result = TypeVar("Result")
Writes = Mapping[str, AnyRecord | None]

_VERSION_FIELDS = ("id", "parent", "at", "author", "summary")


def _atomic(
    method: Callable[Concatenate["Journal", Given], Result],
) -> Callable[Concatenate["Journal", Given], Result]:
    @wraps(method)
    def whole(journal: "Journal", /, *given: Given.args, **named: Given.kwargs) -> Result:
        return journal.atomically(lambda: method(journal, *given, **named))

    return whole


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite"
        self.problem: str | None = None
        """Why a write was left out. None once one has worked again."""
        self._file = JournalFile(self.path)
        self._run = self._file.run
        self._findings: list[tuple[Writes, str]] = []
        """The builder's versions that could not be written yet. Definitions rest on them."""

    def atomically(self, work: Callable[[], Result]) -> Result:
        """All of its writes last, or none."""
        if self._file.in_transaction:
            return work()

        def after_findings() -> Result:
            for writes, summary in self._findings:
                self.commit(writes, "builder", summary)
            return work()

        result = self._file.atomically(after_findings)
        self._findings, self.problem = [], None
        return result

    @contextmanager
    def if_possible(self) -> Iterator[None]:
        """For what is written by the way: a full disk is no reason to withhold an answer."""
        try:
            yield
        except UnwritableError as error:
            if self._file.in_transaction:
                raise
            self.problem = f"Nothing of this is remembered. {error}"

    def head(self) -> str | None:
        rows = self._run("SELECT id FROM versions ORDER BY seq DESC LIMIT 1")
        return rows[0][0] if rows else None

    def history(self) -> list[Version]:
        rows = self._run(f"SELECT {', '.join(_VERSION_FIELDS)} FROM versions ORDER BY seq")
        try:
            return [Version(**dict(zip(_VERSION_FIELDS, row, strict=True))) for row in rows]
        except ValidationError as error:
            raise self._file.damaged("a version cannot be read") from error

    def version(self, prefix: str) -> Version:
        matches = [version for version in self.history() if version.id.startswith(prefix)]
        if len(matches) != 1 or not prefix:
            found = "several versions" if matches else "no version"
            raise OntologyError(f"{prefix!r} matches {found}. `history` lists them.")
        return matches[0]

    def diff(self, start: str | None, end: str | None) -> Diff:
        """The net change from one version to another. None is the empty ontology."""
        places = dict(self._run("SELECT id, seq FROM versions WHERE id IN (?, ?)", start, end))
        first, last = places.get(start, 0), places.get(end, 0)
        net = Diff.of(self._changes("seq > ? AND seq <= ? ORDER BY seq", *sorted((first, last))))
        return net if first <= last else net.inverse()

    def earlier(self, key: str, kind: type[Kind]) -> Iterator[Kind]:
        """What a record was before each change to it, the latest first."""
        quoted = json.dumps(key, ensure_ascii=False)
        changes = self._changes("instr(patch, ?) ORDER BY seq DESC", quoted)
        return (c.before for c in changes if c.id == key and isinstance(c.before, kind))

    def standing(self) -> dict[str, AnyRecord]:
        """Every record but those that the builder proves afresh in each kernel."""
        return self._records("origin != 'builder' OR binding IS NULL")

    def built_for(self, binding: str) -> dict[str, AnyRecord]:
        return self._records("binding = ? AND origin = 'builder'", binding)

    @_atomic
    def commit(self, writes: Writes, author: Origin, summary: str) -> Version | None:
        """Put records, or remove those given as None. None when that changes nothing."""
        before = self._records("id IN (SELECT value FROM json_each(?))", json.dumps(list(writes)))
        changes = [
            Change(id=key, before=before.get(key), after=after)
            for key, after in writes.items()
            if before.get(key) != after
        ]
        if not changes:
            return None
        patch, parent = Diff(changes=changes).model_dump_json(), self.head()
        now = datetime.now(UTC)
        version = Version(
            id=version_id(parent, patch), parent=parent, at=now, author=author, summary=summary
        )
        row = (version.id, parent, now.isoformat(), author, summary, patch)
        self._run("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
        replaced = [(change.id,) for change in changes if change.before]
        self._file.run_many("DELETE FROM records WHERE id = ?", replaced)
        rows = [_record_row(change.after) for change in changes if change.after]
        self._file.run_many("INSERT INTO records VALUES (?, ?, ?, ?, ?)", rows)
        return version

    def commit_findings(self, writes: Writes, summary: str) -> None:
        """What the builder found is written now, or else ahead of the next write that works."""
        with self.if_possible():
            self.commit(writes, "builder", summary)
            return
        self._findings.append((writes, summary))

    @_atomic
    def add_trajectory(self, body: str) -> int:
        """Returns its number."""
        now = datetime.now(UTC).isoformat()
        self._run("INSERT INTO trajectories VALUES (NULL, ?, ?, ?)", now, *_sealed(body))
        return int(self._run("SELECT last_insert_rowid()")[0][0])

    def trajectories(self, latest: int = -1) -> list[str]:
        """Oldest first: all of them, or the `latest` so many."""
        newest_first = self._bodies("seq", "trajectories ORDER BY seq DESC LIMIT ?", latest)
        return [*reversed(newest_first.values())]

    def trajectories_of(self, is_asked: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
        """Those whose question passes the test, newest first, each with its number."""
        questions = "SELECT seq, json_extract(body, '$.question') FROM trajectories"
        page, before = f"{questions} WHERE seq < ? ORDER BY seq DESC LIMIT 200", float("inf")
        # A page at a time, since most callers want only the latest.
        while rows := self._run(page, before):
            for seq, question in rows:
                if not isinstance(question, str) or is_asked(question):
                    yield from self._bodies("seq", "trajectories WHERE seq = ?", seq).items()
            before = rows[-1][0]

    @_atomic
    def amend_trajectory(self, seq: int, body: str) -> None:
        self._run("UPDATE trajectories SET body = ?, crc = ? WHERE seq = ?", *_sealed(body), seq)

    def saved_queries(self, question: str | None = None) -> dict[int, str]:
        """Those of one question, or all. Newest first, by number."""
        where, given = ("", ()) if question is None else ("WHERE question = ?", (question,))
        return self._bodies("seq", f"saved_queries {where} ORDER BY seq DESC", *given)

    @_atomic
    def save_query(self, question: str, body: str | None, replacing: Iterable[int]) -> None:
        """With no `body`, it only removes."""
        for seq in replacing:
            self._run("DELETE FROM saved_queries WHERE seq = ? AND question = ?", seq, question)
        if body is not None:
            self._run("INSERT INTO saved_queries VALUES (NULL, ?, ?, ?)", question, *_sealed(body))

    def fingerprints(self, question: str) -> dict[str, str]:
        """Of the data that the question was last answered from, by binding."""
        return self._bodies("binding", "fingerprints WHERE question = ?", question)

    def keep_fingerprints(self, question: str, by_binding: Mapping[str, str]) -> None:
        insert = "INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?, ?)"
        rows = [(question, binding, *_sealed(body)) for binding, body in by_binding.items()]
        with self.if_possible():
            self.atomically(lambda: self._file.run_many(insert, rows))

    def ledger(self, kind: str) -> dict[str, str]:
        """What evolution has noted down, by key and oldest first."""
        return self._bodies("key", "ledger WHERE kind = ? ORDER BY rowid", kind)

    @_atomic
    def note_down(self, kind: str, entries: Mapping[str, str | None]) -> None:
        """An entry given as None is removed."""
        for key, body in entries.items():
            self._run("DELETE FROM ledger WHERE kind = ? AND key = ?", kind, key)
            if body is not None:
                self._run("INSERT INTO ledger VALUES (?, ?, ?, ?)", kind, key, *_sealed(body))

    def close(self) -> None:
        self._file.close()

    def _records(self, condition: str, *parameters: object) -> dict[str, AnyRecord]:
        bodies = self._bodies("id", f"records WHERE {condition}", *parameters).values()
        records = (self._parsed(RECORD.validate_json, body) for body in bodies)
        return {record.id: record for record in records}

    def _changes(self, condition: str, *parameters: object) -> Iterator[Change]:
        versions = f"SELECT id, parent, patch FROM versions WHERE {condition}"
        for version, parent, patch in self._run(versions, *parameters):
            if version != version_id(parent, patch):
                raise self._file.damaged(f"version {version} is not as it was written")
            yield from self._parsed(Diff.model_validate_json, patch).changes

    def _bodies(self, key: str, rows: str, *parameters: object) -> dict[Any, str]:
        found = self._run(f"SELECT {key}, body, crc FROM {rows}", *parameters)
        if not all(isinstance(body, str) and _sealed(body)[1] == crc for _, body, crc in found):
            raise self._file.damaged(f"a row of {rows.split()[0]} is not as it was written")
        return {name: body for name, body, _ in found}

    def _parsed(self, parse: Callable[[str], Result], body: str) -> Result:
        """The body is whole, so a newer kernel must have upgraded the file since it was opened."""
        try:
            return parse(body)
        except ValidationError as error:
            raise OntologyError(
                f"The journal {self.path} holds a record from a newer evo-jupyter. Upgrade it."
            ) from error


def _sealed(body: str) -> tuple[str, int]:
    return body, crc32(body.encode())


def _record_row(record: AnyRecord) -> tuple[object, ...]:
    binding = getattr(record, "binding", None)
    return record.id, record.origin, binding, *_sealed(record.model_dump_json())
