"""A report for a notebook and a terminal: the verdict, the counts, then only what went wrong."""

from collections import Counter

from evo_jupyter.evolution.grading.verdict import Outcome
from evo_jupyter.evolution.report import Checked, Report
from evo_jupyter.view import html, text
from evo_jupyter.view.model import Entry, Fact
from evo_jupyter.view.table import counted, table_of


def report_bundle(report: Report) -> dict[str, str]:
    if not report.questions and not report.skipped:
        advice = "Add a question with `%evo teach`."
        return {"text/plain": f"Incomplete. The key is empty, so nothing was checked. {advice}"}
    heading = [_heading(report)]
    counts = table_of([(each.label.capitalize(), [report.count(each)]) for each in Outcome])
    details = [_failure(each, report) for each in report.questions if not each.passed]
    if report.skipped:
        facts = [Fact(text=question) for question in report.skipped]
        details.append(Entry(title="Not checked", aside="taught on other data", facts=facts))
    blocks = [text.draw_entries(heading), text.draw_table(counts)]
    blocks += (text.draw_entries([entry]) for entry in details)
    return {
        "text/plain": "\n\n".join(blocks),
        "text/html": html.page(
            html.draw_entries(heading), html.draw_table(counts), html.draw_entries(details)
        ),
    }


def _heading(report: Report) -> Entry:
    passed = sum(question.passed for question in report.questions)
    total = counted(len(report.questions) + len(report.skipped), "question")
    aside = [report.model]
    if report.runs > 1:
        aside += [f"{report.runs} runs each", f"{len(report.unstable)} unstable"]
    if calls := sum(question.model_calls for question in report.questions):
        tokens = sum(question.tokens for question in report.questions)
        aside += [counted(calls, "model call"), counted(tokens, "token")]
    return Entry(
        title=f"{report.status.capitalize()}. {passed:,} of {total} came out as expected",
        aside=", ".join(aside),
        failed=report.status != "passed",
    )


def _failure(checked: Checked, report: Report) -> Entry:
    outcomes = Counter(verdict.outcome.label for verdict in checked.verdicts)
    aside = ", ".join(f"{n} {label}" if report.runs > 1 else label for label, n in outcomes.items())
    facts = [Fact(label="Expected", text=checked.expected)]
    distinct = {(v.got, v.why): v for v in checked.verdicts if not v.outcome.passes}
    for verdict in distinct.values():
        query = " ".join(map(str.strip, (verdict.sql or "").splitlines()))
        facts += [
            Fact(label="Got", text=verdict.got),
            Fact(label="Why", text=verdict.why),
            Fact(label="SQL", text=query, style="code"),
        ]
    return Entry(
        title=checked.question,
        aside=f"unstable: {aside}" if checked.question in report.unstable else aside,
        facts=[fact for fact in facts if fact.text],
    )
