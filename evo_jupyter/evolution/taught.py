"""Answers a taught question from its entry."""

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.key.scope import (
    is_about,
    is_still_unknown,
    means_the_same_days,
    reads_clock,
)
from evo_jupyter.planner import refusal
from evo_jupyter.sentences import describe_result
from kernel_tools.errors import QueryError
from kernel_tools.sql.checks import faults
from kernel_tools.sql.query import prepare
from kernel_tools.tools.mentions import find_mentions, resolutions
from kernel_tools.tools.toolbox import Result, Toolbox

_FROM_THE_KEY = "From the answer key: the taught query, run on today's data."


def taught_answer(question: str, key: Key, box: Toolbox, notes: list[str]) -> Answer | None:
    """None leaves the question to the backbone, with `notes` on entries that no longer hold."""
    for entry in reversed(key.questions):
        if not (entry.can_answer and entry.asks(question) and is_about(entry, box)):
            continue
        if lapse := lapse_of(entry, key, box):
            notes.append(f"The answer key's entry for this question was not used. {lapse}")
            continue
        with box.step("answer_key", entry.question) as step:
            step.output = entry.sql or "unknown"
        if entry.sql:
            return _answered(question, entry.sql, box)
        reason = "The answer key says that this data holds no answer, as it was taught."
        return refusal.unknown(question, reason, ["Ask with `--fresh` to work it out anew."])
    return None


def lapse_of(entry: Entry, key: Key, box: Toolbox) -> str | None:
    if entry.unknown and not is_still_unknown(entry, box):
        return "The data has changed since it was taught."
    try:
        query = prepare(entry.sql, [*box.tables, *box.set_aside]) if entry.sql else None
    except QueryError as error:
        return str(error)
    if query:
        for table in query.reads.keys() & box.set_aside.keys():
            return f"It reads {table.name}, which {box.set_aside[table]} replaces."
        if gone := {c.name for c in query.lineage.unresolved if _was_a_column(c.name, entry)}:
            return f"There is no column {', '.join(sorted(gone))}."
    day = entry.today or key.today
    if day and not reads_clock(query) and not means_the_same_days(entry.question, day, box.today):
        return f"It is about the period that the question meant on {day}."
    return None


def _was_a_column(name: str, entry: Entry) -> bool:
    """A name such as `rowid` is in no catalog, and yet it ran when it was taught."""
    columns = {column.lower() for columns in entry.tables.values() for column in columns}
    return not columns or name.lower() in columns


def _answered(question: str, sql: str, box: Toolbox) -> Answer:
    result = box.execute_sql(sql)
    return as_answer(question, result, box, [_FROM_THE_KEY, *doubts_about(question, result, box)])


def as_answer(question: str, result: Result, box: Toolbox, notes: list[str]) -> Answer:
    """For a query that was kept, and that no backbone has just written."""
    from kernel_tools.tools.hops import hops_of

    tables = [table.name for table in result.query.reads]
    return Answer(
        question=question,
        status="answered",
        text=describe_result("result", result.frame),
        df=result.frame,
        sql=result.query.sql,
        notes=notes,
        resolved=resolutions(box, find_mentions(box, question), tables),
        path=hops_of(box, result.query),
    )


def doubts_about(question: str, result: Result, box: Toolbox) -> list[str]:
    """What the query checks find. It is shown and not enforced: the query is the user's own."""
    box.build(" ".join([question, *(table.name for table in result.query.reads)]))
    return [fault.message for fault in faults(box, result, question)]
