"""Adds freshness, coverage and activity to an answer, whichever backbone gave it."""

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.drifted import marked_for_drift
from kernel_tools.signals.activity import activity_of
from kernel_tools.signals.changes import changed_since_last_asked
from kernel_tools.signals.coverage import coverage_of
from kernel_tools.signals.freshness import freshness_of
from kernel_tools.signals.missing import missing_fact
from kernel_tools.signals.watch import Watch
from kernel_tools.signals.wording import activity_note, change_note
from kernel_tools.tools.toolbox import Result, Toolbox


def with_signals(answer: Answer, result: Result, box: Toolbox, trial: bool = False) -> Answer:
    """A `trial` does not use up the notice that the data has changed."""
    query = result.query
    answer.freshness = freshness_of(box, query)
    answer._watches = [Watch(table, columns) for table, columns in query.reads.items()]
    changed = {} if trial else changed_since_last_asked(box, answer.question, query)
    coverage = coverage_of(box, query)
    if coverage.refusal:
        step = "Ask about a period that it covers, or add data with `%evo connect FILE`."
        return answer.withdrawn(coverage.refusal, step)
    if reason := missing_fact(box, result, answer.question):
        return answer.withdrawn(reason)
    answer.notes += (note for note in coverage.notes if note not in answer.text)
    for table, source in zip(query.reads, answer.freshness.sources, strict=True):
        if table.name in changed:
            source.changed = True
            answer.notes.append(change_note(table.name, changed[table.name], table.profile.rows))
    answer.activity = answer.activity or activity_of(box, result)
    if note := activity_note(answer.activity):
        answer.notes.append(note)
    answer.notes += dict.fromkeys(box.unchecked)
    return marked_for_drift(answer, list(query.reads), box)
