"""Small parts that the views share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets

from evo_jupyter.view.html import draw_entries, page
from evo_jupyter.view.model import Entry, Fact
from kernel_tools.errors import EvoError


def button(label: str, action: Callable[[], object], **traits: Any) -> ipywidgets.Button:
    layout = {"width": "auto", "max_width": "100%"}
    made = ipywidgets.Button(description=label, layout=layout, **traits)
    made.on_click(lambda _: action())
    return made


def sentence(text: str) -> str:
    """As markup for an HTML widget. A Label would typeset dollar signs as a formula."""
    return page(draw_entries([Entry(facts=[Fact(text=text)])])) if text else ""


@contextmanager
def errors_shown_in(message: ipywidgets.HTML) -> Iterator[None]:
    """An error raised in a widget's callback would reach only a log that nobody has open."""
    message.value = ""
    try:
        yield
    except EvoError as error:
        entry = Entry(title="That did not work", failed=True, facts=[Fact(text=str(error))])
        message.value = page(draw_entries([entry]))
