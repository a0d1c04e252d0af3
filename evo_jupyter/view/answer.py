"""Decides what an answer shows."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evo_jupyter.answer import Answer
from evo_jupyter.printable import printable
from evo_jupyter.view.chart import chart_view
from evo_jupyter.view.folds import duration, folds
from evo_jupyter.view.model import AnswerView, Bullets, Chart, Span
from evo_jupyter.view.panel import panel
from evo_jupyter.view.signals import signals
from evo_jupyter.view.table import MAX_ROWS, counted, preview

if TYPE_CHECKING:
    from evo_jupyter.exploration.results import Finding

_ROWS_BESIDE_A_SPREAD = 5
_BADGES = {"answered": "", "unknown": "No answer", "ambiguous": "Ambiguous"}


def answer_view(answer: Answer) -> AnswerView:
    frame, raised = answer.df, signals(answer)
    said = {signal.text for signal in raised}
    advice = {"It could mean": answer.options, "What you can do": answer.next_steps}
    chart, chart_notes = chart_view(answer)
    # What a follow-up was taken to mean belongs above its result, not beneath.
    reading = [note for note in answer.notes if answer.follows and f"“{answer.follows}”" in note]
    notes = [note for note in (*answer.notes, *chart_notes) if note not in reading]
    reading += [f"Read as: {answer.reading}"] if answer.reading else []
    view = AnswerView(
        status=answer.status,
        badge="Python to review" if answer.python else _BADGES[answer.status],
        question=answer.question,
        sentence=answer.text,
        reason=_unsaid_reason(answer),
        reading="\n".join(reading),
        chart=chart,
        # The sentence already holds a single value, or says that there are no rows.
        table=preview(frame, _rows_shown(answer, chart))
        if frame is not None and frame.size > 1
        else None,
        python=answer.python_cell,
        notes=[_spans(note) for note in notes if printable(note) not in said],
        signals=raised,
        findings=None,
        advice=[
            Bullets(title=title, items=[_spans(item) for item in items])
            for title, items in advice.items()
            if items
        ],
        folds=folds(answer),
        usage=_usage(answer),
        panel=panel(answer),
    )
    findings = getattr(answer, "findings", None)
    return view if findings is None else _with_findings(view, findings)


def _rows_shown(answer: Answer, chart: Chart | None) -> int:
    """Beside a chart of single rows, the first few only show what a row is."""
    request = answer.chart_request
    is_a_spread = chart and request and request.measure and request.kind in ("histogram", "scatter")
    return _ROWS_BESIDE_A_SPREAD if is_a_spread else MAX_ROWS


def _with_findings(view: AnswerView, findings: Sequence["Finding"]) -> AnswerView:
    """What holds for every finding, such as stale data, is said once above them."""
    view.findings = views = [answer_view(finding) for finding in findings]
    for first in views[:1]:
        view.signals += [s for s in first.signals if all(s in each.signals for each in views)]
        view.notes += [note for note in first.notes if all(note in each.notes for each in views)]
    for place, (each, finding) in enumerate(zip(views, findings, strict=True), 1):
        each.badge, each.usage = f"{place} · {finding.kind.capitalize()}", ""
        each.table = None if each.chart else each.table
        each.signals = [signal for signal in each.signals if signal not in view.signals]
        each.notes = [note for note in each.notes if note not in view.notes]
    return view


def _unsaid_reason(answer: Answer) -> str:
    reason = answer.reason or ""
    return "" if reason.casefold().rstrip(". ") in answer.text.casefold() else reason


def _spans(text: str) -> list[Span]:
    pieces = re.split(r"`([^`]+)`", text)
    return [Span(text=piece, code=bool(at % 2)) for at, piece in enumerate(pieces) if piece]


def _usage(answer: Answer) -> str:
    usage = answer.usage
    parts = [answer.model]
    if usage.model_calls:
        parts += [counted(usage.model_calls, "call"), counted(usage.tokens, "token")]
    if usage.cost:
        parts.append(f"${usage.cost:.4f}" if usage.cost >= 0.0001 else "<$0.0001")
    return " · ".join([*parts, duration(usage.seconds)])
