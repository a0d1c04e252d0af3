"""The four views by which an answer is checked, as markup. None holds the answer itself."""

from collections.abc import Callable

from evo_jupyter.notebook.widgets.parts import sentence
from evo_jupyter.notebook.widgets.pictures import draw_scatter, draw_timeline
from evo_jupyter.view.html import draw_entries, draw_table, page
from evo_jupyter.view.model import AnswerView, Column, Entry, Fact, Table


def _resolved(view: AnswerView) -> str:
    return _fold(view, "terms") or sentence("No phrase of this question names a term.")


def _freshness(view: AnswerView) -> str:
    if view.panel.timeline is None:
        return sentence("This answer read no source.")
    return page(draw_timeline(view.panel.timeline)) + _fold(view, "freshness")


def _activity(view: AnswerView) -> str:
    scatter = view.panel.activity
    if scatter is None:
        return sentence("This answer ranks nobody by dated events. Ask who did something most.")
    names = ("Name", "Count", "Last seen", "Standing")
    table = Table(
        columns=[Column(name=name, numeric=name == "Count") for name in names],
        rows=[
            [point.name, point.count, point.last_seen, "gone quiet" if point.quiet else "active"]
            for point in scatter.points
        ],
        caption=scatter.caption,
    )
    return page(draw_scatter(scatter), draw_table(table))


def _superseded(view: AnswerView) -> str:
    entries = [
        Entry(
            title=" → ".join(each.chain),
            aside=each.status,
            facts=[
                Fact(label=label, text=text)
                for label, text in (("Date", each.date), ("Reason", each.reason))
                if text
            ],
        )
        for each in view.panel.superseded
    ]
    if not entries:
        return sentence("Nothing that this answer touches is known to be superseded.")
    return page(draw_entries(entries))


def _fold(view: AnswerView, name: str) -> str:
    return "".join(page(draw_entries(fold.entries)) for fold in view.folds if fold.id == name)


ANSWER_VIEWS: dict[str, Callable[[AnswerView], str]] = {
    "Resolve": _resolved,
    "Freshness": _freshness,
    "Counts vs recency": _activity,
    "Superseded": _superseded,
}
