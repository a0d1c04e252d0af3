"""Puts a question into the key, or takes it out."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from evo_jupyter.answer import Answer, Status
from evo_jupyter.evolution.key.entries import AnswerKeyError, Entry, same_words
from evo_jupyter.evolution.key.file import KeyFile
from evo_jupyter.evolution.key.scope import (
    is_about,
    means_the_same_days,
    reads_clock,
)
from evo_jupyter.evolution.taught import doubts_about
from evo_jupyter.sentences import describe_result
from kernel_tools.errors import QueryError
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.query import Query, prepare
from kernel_tools.tools.toolbox import Toolbox

_LONGER_THAN_ANY_PERIOD = timedelta(days=400)
LOOK_UPS = frozenset(
    {"traverse", "search_documents", "supersession", "execute_python", "explain_change"}
)


@dataclass(frozen=True)
class KeyChange:
    summary: str
    entry: Entry
    path: Path

    def __repr__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class _Latest:
    status: Status
    sql: str | None
    holds_findings: bool
    """Its SQL lists what a tool found that day, such as the ends of a path."""


class Teacher:
    def __init__(self, file: KeyFile) -> None:
        self._file = file
        self._latest: dict[str, _Latest] = {}
        """Kept here and not in the journal, where another notebook's answer may be the latest."""

    def note(self, answer: Answer, box: Toolbox) -> None:
        result = box.result_of(answer.df)
        sql = in_source_dialect(result.query) if result and not answer.python else None
        holds_findings = any(step.tool in LOOK_UPS for step in box.trace) or any(
            each.set_aside and each.source not in box.by_name for each in answer.superseded
        )
        self._latest[same_words(answer.question)] = _Latest(answer.status, sql, holds_findings)

    def teach(self, box: Toolbox, question: str, sql: str | None, unknown: bool) -> KeyChange:
        if sql is not None and unknown:
            raise AnswerKeyError("Give SQL or say that the answer is unknown, not both.")
        if not box.tables:
            raise AnswerKeyError("No data is connected, and an entry is about its data.")
        confirmed = self._confirmed(question) if sql is None and not unknown else None
        sql = confirmed.sql if confirmed else sql
        result = None if sql is None else box.execute_sql(sql)
        entry = _entry_for(question, sql, result.query if result else None, box)
        entry.check_only = bool(confirmed and confirmed.sql and confirmed.holds_findings)
        outcome = "Its answer is “I don't know”."
        if result:
            sentence = describe_result("today's result", result.frame)
            outcome = " ".join([sentence, *doubts_about(question, result, box)])
        old = self._file.replace(lambda each: each.asks(question) and is_about(each, box), entry)
        summary = f"Taught “{question}”{' again' if old else ''}. {outcome}"
        if entry.check_only:
            summary += " Its query lists today's findings, so it serves `check` only."
        elif entry.today:
            summary += " It is asked afresh once its period moves on."
        return KeyChange(summary, entry, self._file.path)

    def forget(self, box: Toolbox, question: str) -> KeyChange | None:
        def is_old(entry: Entry) -> bool:
            return entry.asks(question) and (not box.tables or is_about(entry, box))

        if any(map(is_old, self._file.read().questions)):
            for entry in self._file.replace(is_old, None):
                return KeyChange(f"Forgot “{entry.question}”.", entry, self._file.path)
        return None

    def retract(self, box: Toolbox, question: str) -> None:
        """Drop the entry that confirmed an answer now called wrong. A correction stays."""
        latest = self._latest.get(same_words(question))

        def gave_it(entry: Entry) -> bool:
            # After a restart, the answer on show is the one that the key would give.
            is_same = _confirms(entry, latest, box) if latest else entry.can_answer
            return entry.asks(question) and is_about(entry, box) and is_same

        if any(map(gave_it, self._file.read().questions)):
            self._file.replace(gave_it, None)

    def _confirmed(self, question: str) -> _Latest:
        advice = "Give its SQL, or say that its answer is unknown."
        if same_words(question) not in self._latest:
            raise AnswerKeyError(f"“{question}” has no answer to confirm. Ask it first. {advice}")
        latest = self._latest[same_words(question)]
        if latest.status != "unknown" and latest.sql is None:
            fault = "was ambiguous" if latest.status == "ambiguous" else "had no query to keep"
            raise AnswerKeyError(f"The latest answer to “{question}” {fault}. {advice}")
        return latest


def _confirms(entry: Entry, latest: _Latest, box: Toolbox) -> bool:
    if entry.sql is None:
        return entry.unknown and latest.status == "unknown"
    try:
        query = prepare(entry.sql, box.tables)
        return latest.sql in (entry.sql, in_source_dialect(query))
    except QueryError:
        return False


def _entry_for(question: str, sql: str | None, query: Query | None, box: Toolbox) -> Entry:
    moves = not means_the_same_days(question, box.today, box.today + _LONGER_THAN_ANY_PERIOD)
    return Entry(
        question=question,
        sql=sql and sql.replace("\r\n", "\n"),
        unknown=sql is None,
        today=box.today if moves and not reads_clock(query) else None,
        tables={
            table.name: list(table.columns) for table in (query.reads if query else box.tables)
        },
    )
