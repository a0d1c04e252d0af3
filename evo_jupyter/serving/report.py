"""An answer and its trust signals as a client's model may see them: bounded, and nothing private.

An answer's sentence and notes are written for its user and quote values. So the signals are
worded anew here.
"""

from collections.abc import Iterator

from evo_jupyter.answer import Answer
from kernel_tools.signals.coverage import coverage_of
from kernel_tools.signals.results import SourceFreshness
from kernel_tools.signals.superseded import Superseded
from kernel_tools.signals.supersession.registers import key_of
from kernel_tools.signals.wording import LEADERS, activity_note
from kernel_tools.sources.base import Table
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import Exposure, is_private
from kernel_tools.tools.preview import PRIVATE, preview
from kernel_tools.tools.toolbox import Result, Toolbox

_MAX_LINE_CHARACTERS = 400
_MAX_SIGNAL_CHARACTERS = 3000


def report(box: Toolbox, answer: Answer) -> str:
    result = box.result_of(answer.df)
    if result is None:
        options = (f"Option: {option}" for option in answer.options)
        return "\n".join([f"Status: {answer.status}. {answer.reason or ''}".strip(), *options])
    unrun = " Its Python was not run: this is the query's result." if answer.python else ""
    parts = [f"Status: answered. It passed the checks.{unrun}", preview(box, result)]
    return "\n".join(filter(None, [*parts, signals(box, answer, result)]))


def signals(box: Toolbox, answer: Answer, result: Result) -> str:
    if answer.status != "answered":
        return f"This result is no answer. {answer.reason}"
    lines = [
        *(_superseded(box, each, result) for each in answer.superseded),
        *_drift(box, answer, result),
        *coverage_of(box, result.query).notes,
        *(line for source in answer.freshness.sources for line in _freshness(source)),
        *_activity(box, answer, result),
        *(
            f"Lines of {table.name} were set aside or reinterpreted when it was read. "
            "`%evo status` in a notebook says which."
            for table in result.query.reads
            if table.notes
        ),
    ]
    return fitting([clipped(line, _MAX_LINE_CHARACTERS) for line in lines], _MAX_SIGNAL_CHARACTERS)


def _drift(box: Toolbox, answer: Answer, result: Result) -> list[str]:
    notes = [note for note in answer.notes if note.startswith("Drift: ")]
    if notes and Exposure(box.ontology, result.query).reads_private:
        return ["Drift: the data no longer fits a definition or a key. A notebook says how."]
    return notes


def _freshness(source: SourceFreshness) -> Iterator[str]:
    if source.as_of:
        stale = f" It is stale: {source.age_days:,} days without a record." if source.stale else ""
        yield f"Freshness: {source.source} is as of {source.as_of}.{stale}"
    if source.changed:
        yield f"The data in {source.source} has changed since this question was last answered."


def _activity(box: Toolbox, answer: Answer, result: Result) -> Iterator[str]:
    rows = answer.activity
    if rows and any(Exposure(box.ontology, result.query).hidden(list(result.frame.columns))):
        rows = [
            row.model_copy(update={"name": f"row {place}" if row.in_result else PRIVATE})
            for place, row in enumerate(rows, 1)
        ]
    if note := activity_note(rows):
        yield f"Activity: {note}"
    for row in rows[:LEADERS]:
        yield f"Activity: {row.name} has a count of {row.count:,}, last seen {row.last_seen}."


def _superseded(box: Toolbox, signal: Superseded, result: Result) -> str:
    fate = "was left out" if signal.set_aside else "was used"
    how = "partly " * signal.partial + "proposed to be " * signal.proposed
    kinds = ("table", "term", "document")
    named = {each.name for kind in kinds for each in box.ontology.successions.of_kind(kind)}
    is_row = not named >= {signal.source, signal.by}
    if is_row and any(_has_private_names(box, table) for table in result.query.reads):
        return f"Superseded: {PRIVATE} {fate}, and is {how}replaced by {PRIVATE}."
    return f"Superseded: {signal.source} {fate}, and is {how}replaced by {signal.by}."


def _has_private_names(box: Toolbox, table: Table) -> bool:
    entity, key = box.ontology.entity_of(table.name), key_of(box.ontology, table)
    labels = box.ontology.meaning(entity.id)[1].columns if entity else table.columns
    return any(is_private(box.ontology, table, column) for column in filter(None, [key, *labels]))
