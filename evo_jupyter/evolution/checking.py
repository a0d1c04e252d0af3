"""Asks a key's questions, and grades the answers."""

from collections.abc import Callable
from dataclasses import replace

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.grading.expected import Expected, expected_of, expected_rows
from evo_jupyter.evolution.grading.verdict import Outcome, Verdict, grade, in_brief
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.key.scope import is_about, is_still_unknown
from evo_jupyter.evolution.report import Checked, Report
from kernel_tools.errors import EvoError
from kernel_tools.tools.toolbox import Toolbox

Ask = Callable[[str, Toolbox], Answer]


def check_key(key: Key, box: Toolbox, ask: Ask, *, runs: int, model: str) -> Report:
    if not box.tables and key.questions:
        raise EvoError("No data is connected, so there is nothing to check the key on.")
    report = Report(model=model, runs=runs)
    for number, entry in enumerate(key.questions, 1):
        if not is_about(entry, box) or (entry.unknown and not is_still_unknown(entry, box)):
            report.skipped.append(entry.question)
            continue
        box.progress(f"Checking question {number} of {len(key.questions)}")
        today = entry.today or key.today or box.today
        that_day = replace(box, today=today, progress=lambda _: None)
        report.questions.append(_check_entry(entry, that_day, ask, runs))
    return report


def _check_entry(entry: Entry, box: Toolbox, ask: Ask, runs: int) -> Checked:
    try:
        expected = _expected(entry, _unused(box))
    except EvoError as error:
        failure = Verdict(outcome=Outcome.ERROR, why=f"the key's SQL fails: {error}")
        return Checked(question=entry.question, expected=entry.sql or "", verdicts=[failure] * runs)
    checked = Checked(
        question=entry.question, expected=in_brief(expected.frame) if expected else "unknown"
    )
    for _ in range(runs):
        try:
            answer = ask(entry.question, _unused(box))
        except EvoError as error:
            checked.verdicts.append(Verdict(outcome=Outcome.ERROR, why=str(error)))
        else:
            checked.verdicts.append(grade(answer, expected, entry.quiet, entry.superseded))
            checked.model_calls += answer.usage.model_calls
            checked.tokens += answer.usage.tokens
    return checked


def _expected(entry: Entry, box: Toolbox) -> Expected | None:
    if entry.sql:
        return expected_of(entry.sql, box)
    return None if entry.rows is None else expected_rows(entry.rows)


def _unused(box: Toolbox) -> Toolbox:
    """No run may see the key's result, or an earlier run's."""
    return replace(box, trace=[], results=[])
