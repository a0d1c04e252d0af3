"""Puts a question into the key, and answers it from there."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlglot import exp

from evo_jupyter.answer import Answer, Status
from evo_jupyter.evolution.key.entries import AnswerKeyError, Entry, Key, same_words
from evo_jupyter.evolution.key.file import KeyFile
from evo_jupyter.evolution.key.scope import is_about, is_still_unknown, means_the_same_days
from evo_jupyter.planner import refusal
from evo_jupyter.sentences import describe_result
from kernel_tools.errors import QueryError
from kernel_tools.sql.query import Query, prepare
from kernel_tools.sql.sqlite_functions import with_sqlite_functions
from kernel_tools.tools.hops import hops_of
from kernel_tools.tools.mentions import find_mentions, resolutions
from kernel_tools.tools.toolbox import Toolbox

_LONGER_THAN_ANY_PERIOD = timedelta(days=400)


@dataclass(frozen=True)
class KeyChange:
    summary: str
    entry: Entry
    path: Path

    def __repr__(self) -> str:
        return self.summary


class Teacher:
    def __init__(self, file: KeyFile) -> None:
        self._file = file
        self._latest: dict[str, tuple[Status, str | None]] = {}
        """Kept here and not in the journal, where another notebook's answer may be the latest."""

    def note(self, answer: Answer, box: Toolbox) -> None:
        result = box.result_of(answer.df)
        sql = _in_source_dialect(result.query) if result else None
        self._latest[same_words(answer.question)] = (answer.status, sql)

    def teach(self, box: Toolbox, question: str, sql: str | None, unknown: bool) -> KeyChange:
        if sql is not None and unknown:
            raise AnswerKeyError("Give SQL or say that the answer is unknown, not both.")
        if not box.tables:
            raise AnswerKeyError("No data is connected, and an entry is about its data.")
        if sql is None and not unknown:
            sql = self._confirmed(question)
        if sql is None:
            tables = {table.name: list(table.columns) for table in box.tables}
            entry, outcome = Entry(question=question, unknown=True, tables=tables), "No answer."
        else:
            result = box.execute_sql(sql)
            entry = _entry_for(question, sql, result.query, box)
            outcome = describe_result("today's result", result.frame)
        old = self._file.replace(lambda each: each.asks(question) and is_about(each, box), entry)
        summary = f"Taught “{question}”{' again' if old else ''}. {outcome}"
        if entry.today:
            summary += " Its dates are fixed, so it is asked afresh once the period moves on."
        return KeyChange(summary, entry, self._file.path)

    def forget(self, box: Toolbox, question: str) -> KeyChange | None:
        def is_old(entry: Entry) -> bool:
            return entry.asks(question) and (not box.tables or is_about(entry, box))

        if any(map(is_old, self._file.read().questions)):
            for entry in self._file.replace(is_old, None):
                return KeyChange(f"Forgot “{entry.question}”.", entry, self._file.path)
        return None

    def _confirmed(self, question: str) -> str | None:
        """The SQL of the latest answer, or None if that was "I don't know"."""
        advice = "Give its SQL, or say that its answer is unknown."
        if same_words(question) not in self._latest:
            raise AnswerKeyError(f"“{question}” has no answer to confirm. Ask it first. {advice}")
        status, sql = self._latest[same_words(question)]
        if status != "unknown" and sql is None:
            fault = "was ambiguous" if status == "ambiguous" else "had no query to keep"
            raise AnswerKeyError(f"The latest answer to “{question}” {fault}. {advice}")
        return sql


def taught_answer(question: str, key: Key, box: Toolbox, notes: list[str]) -> Answer | None:
    """None leaves the question to the backbone, with `notes` on entries that no longer hold.

    Literal rows never answer: they are not today's data.
    """
    for entry in reversed(key.questions):
        if entry.rows is not None or not (entry.asks(question) and is_about(entry, box)):
            continue
        if lapse := _lapse(entry, key, box):
            notes.append(f"The answer key's entry for this question was not used. {lapse}")
            continue
        with box.step("answer_key", entry.question) as step:
            step.output = entry.sql or "unknown"
        if entry.sql:
            return _answered(question, entry.sql, box)
        reason = "The answer key says that this data holds no answer, as it was taught."
        return refusal.unknown(question, reason, ["Ask with `--fresh` to work it out anew."])
    return None


def _lapse(entry: Entry, key: Key, box: Toolbox) -> str | None:
    if entry.sql is None:
        return None if is_still_unknown(entry, box) else "The data has changed since it was taught."
    try:
        query = prepare(entry.sql, box.tables)
    except QueryError as error:
        return str(error)
    missing = {c.name for c in query.lineage.unresolved if _was_a_column(c.name, entry)}
    if missing:
        return f"There is no column {', '.join(sorted(missing))}."
    day = entry.today or key.today
    if day and not _reads_clock(query) and not means_the_same_days(entry.question, day, box.today):
        return f"Its dates are those that the question meant on {day}."
    return None


def _was_a_column(name: str, entry: Entry) -> bool:
    """A name such as `rowid` is in no catalog, and yet it ran when it was taught."""
    columns = {column.lower() for columns in entry.tables.values() for column in columns}
    return not columns or name.lower() in columns


def _answered(question: str, sql: str, box: Toolbox) -> Answer:
    result = box.execute_sql(sql)
    tables = [table.name for table in result.query.reads]
    box.build(" ".join([question, *tables]))
    return Answer(
        question=question,
        status="answered",
        text=describe_result("result", result.frame),
        df=result.frame,
        sql=result.query.sql,
        notes=["From the answer key: the taught query, run on today's data."],
        resolved=resolutions(box, find_mentions(box, question), tables),
        path=hops_of(box, result.query),
    )


def _entry_for(question: str, sql: str, query: Query, box: Toolbox) -> Entry:
    moves = not means_the_same_days(question, box.today, box.today + _LONGER_THAN_ANY_PERIOD)
    return Entry(
        question=question,
        sql=sql.replace("\r\n", "\n"),
        today=box.today if moves and not _reads_clock(query) else None,
        tables={table.name: list(table.columns) for table in query.reads},
    )


def _reads_clock(query: Query) -> bool:
    clock = query.tree.find(exp.CurrentDate, exp.CurrentTimestamp)
    return bool(clock) or any(
        literal.name.lower() == "now" for literal in query.tree.find_all(exp.Literal)
    )


def _in_source_dialect(query: Query) -> str:
    """`query.sql` will not do: it converts mistyped columns, and a second run would do so twice."""
    dialect = query.engine.dialect
    tree = with_sqlite_functions(query.tree.copy()) if dialect == "sqlite" else query.tree
    return tree.sql(dialect, pretty=True, comments=False)
