"""Asks a key's questions, and grades the answers."""

from collections.abc import Callable

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.cases import applies, case_of, unused
from evo_jupyter.evolution.grading.verdict import Outcome, Verdict, grade, in_brief
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.report import Checked, Report
from kernel_tools.errors import EvoError
from kernel_tools.tools.toolbox import Toolbox

Ask = Callable[[str, Toolbox], Answer]


def check_key(key: Key, box: Toolbox, ask: Ask, *, runs: int, model: str) -> Report:
    if not box.tables and key.questions:
        raise EvoError("No data is connected, so there is nothing to check the key on.")
    report = Report(model=model, runs=runs)
    for number, entry in enumerate(key.questions, 1):
        if applies(entry, box):
            box.progress(f"Checking question {number} of {len(key.questions)}")
            report.questions.append(_check_entry(entry, key, box, ask, runs))
        else:
            report.skipped.append(entry.question)
    return report


def _check_entry(entry: Entry, key: Key, box: Toolbox, ask: Ask, runs: int) -> Checked:
    try:
        case = case_of(entry, key, box)
    except EvoError as error:
        failure = Verdict(outcome=Outcome.ERROR, why=f"the key's SQL fails: {error}")
        return Checked(question=entry.question, expected=entry.sql or "", verdicts=[failure] * runs)
    expected = case.expected
    checked = Checked(
        question=entry.question, expected=in_brief(expected.frame) if expected else "unknown"
    )
    for _ in range(runs):
        try:
            answer = ask(entry.question, unused(box, case.today))
        except EvoError as error:
            checked.verdicts.append(Verdict(outcome=Outcome.ERROR, why=str(error)))
        else:
            checked.verdicts.append(grade(answer, expected, entry.quiet, entry.superseded))
            checked.model_calls += answer.usage.model_calls
            checked.tokens += answer.usage.tokens
    return checked
