"""What the sharing verbs do."""

from html import escape

from evo_jupyter.notebook.actions import Shown, said
from evo_jupyter.notebook.arguments import Arguments, unquoted
from evo_jupyter.notebook.session import Session
from evo_jupyter.printable import printable

ATTACHMENT_MIME_TYPE = "application/vnd.evo.attachment+json"

_OFFERED = (
    "The attachment is offered as the next cell. Move it to just after `%load_ext evo_jupyter`, "
    "in place of any earlier one, and save the notebook."
)


def attach(session: Session, arguments: Arguments) -> Shown:
    from evo_jupyter.sharing.cell import FORMAT
    from evo_jupyter.view.html import page

    made = session.evo.attachment()
    text = summary = printable(made.summary)
    if not session.has_frontend:
        session.shell.set_next_input(made.cell)
        text = f"{summary}\n{_OFFERED}"
    return Shown(
        {
            "text/plain": text,
            "text/html": page(f'<div style="white-space:pre-wrap">{escape(text)}</div>'),
            ATTACHMENT_MIME_TYPE: {"format": FORMAT, "cell": made.cell, "summary": summary},
        }
    )


def adopt(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.adopt())


def export(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.export(unquoted(arguments.text)))


def load(session: Session, arguments: Arguments) -> Shown:
    return said(session.evo.load(unquoted(arguments.text)))
