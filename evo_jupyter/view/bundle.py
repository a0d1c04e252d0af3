"""An answer in every form that a frontend may ask for."""

from evo_jupyter.answer import Answer
from evo_jupyter.view import html, text
from evo_jupyter.view.answer import answer_view

ANSWER_MIME_TYPE = "application/vnd.evo.answer+json"


def answer_text(answer: Answer, *, unfolded: bool = False) -> str:
    """The answer for a terminal. Only the SQL fold is shown, unless `unfolded`."""
    return text.draw_answer(answer_view(answer), unfolded=unfolded)


def answer_bundle(answer: Answer) -> dict[str, object]:
    view = answer_view(answer)
    return {
        "text/plain": text.draw_answer(view),
        "text/html": html.draw_answer(view),
        ANSWER_MIME_TYPE: view.model_dump(),
    }
