"""Puts the views in tabs, and keeps them on the latest answer."""

from functools import partial
from weakref import WeakValueDictionary

from IPython.core.getipython import get_ipython
from ipywidgets import HTML, HBox, Tab, VBox

from evo_jupyter.answer import Answer
from evo_jupyter.evo import Evo
from evo_jupyter.notebook.widgets.answer_views import ANSWER_VIEWS
from evo_jupyter.notebook.widgets.browser import Browser
from evo_jupyter.notebook.widgets.form import TermForm
from evo_jupyter.notebook.widgets.parts import button, sentence
from evo_jupyter.view import answer_view
from evo_jupyter.view.workspace_model import TermRow

_MAX_OFFERS = 6
_NO_ANSWER = "Ask a question, and this shows what its answer rests on."
# In a widget, a table's cells would otherwise run together.
_STYLE = "<style>.evo-widgets td, .evo-widgets th { padding: 2px 16px 2px 0 }</style>"


class Panel(VBox):  # type: ignore[misc]
    def __init__(self, evo: Evo) -> None:
        self._evo, self._shell = evo, get_ipython()
        self._shown: tuple[Answer | None, str | None] = (None, None)
        self._question, self._offers = HTML(), HBox(layout={"flex_flow": "row wrap"})
        self._views = {title: HTML(sentence(_NO_ANSWER)) for title in ANSWER_VIEWS}
        self._form, self._browser = TermForm(evo), Browser(evo, self._edit)
        pages = {title: VBox([view]) for title, view in self._views.items()}
        pages["Resolve"].children += (self._offers,)
        pages |= {"Ontology": self._browser.widget, "Define": self._form.widget}
        self._tabs = Tab(list(pages.values()), titles=list(pages))
        self._tabs.observe(lambda _: self._refresh_open_tab(), "selected_index")
        heading = HBox(
            [self._question, button("Refresh", self.refresh)],
            layout={"justify_content": "space-between"},
        )
        super().__init__([heading, self._tabs, HTML(_STYLE, layout={"display": "none"})])
        self.add_class("evo-widgets")
        if self._shell:
            self._shell.events.register("post_run_cell", self._follow)

    def refresh(self) -> None:
        if (answer := self._evo.last_answer) is not None and answer is not self._shown[0]:
            self._draw(answer)
        self._refresh_open_tab()
        self._shown = (answer, self._evo._ontology.version)

    def close(self) -> None:
        if self._shell and self.comm is not None:
            self._shell.events.unregister("post_run_cell", self._follow)
        super().close()

    def _follow(self, _result: object) -> None:
        """It runs after every cell, so it reads no source unless something has happened."""
        answer, version = self._shown
        if answer is not self._evo.last_answer or version != self._evo._ontology.version:
            self.refresh()

    def _draw(self, answer: Answer) -> None:
        view = answer_view(answer)
        self._question.value = sentence(view.question)
        for title, draw in ANSWER_VIEWS.items():
            self._views[title].value = draw(view)
        old = self._offers.children
        self._offers.children = [
            button(f"Define “{phrase}”", partial(self._define, phrase))
            for phrase in view.panel.unresolved[:_MAX_OFFERS]
        ]
        for offer in old:
            offer.close()

    def _refresh_open_tab(self) -> None:
        for part in (self._browser, self._form):
            if self._tabs.selected_index == self._tabs.children.index(part.widget):
                part.refresh()

    def _define(self, phrase: str) -> None:
        self._open_form()
        self._form.start(phrase)

    def _edit(self, term: TermRow) -> None:
        self._open_form()
        self._form.edit(term)

    def _open_form(self) -> None:
        self._tabs.selected_index = self._tabs.children.index(self._form.widget)


_panels: WeakValueDictionary[int, Panel] = WeakValueDictionary()


def panel(evo: Evo) -> Panel:
    """One for each Evo, or every re-run of a cell would leave another following the answers."""
    shown = _panels.get(id(evo))
    if shown is None or shown.comm is None:
        shown = _panels[id(evo)] = Panel(evo)
    shown.refresh()
    return shown
