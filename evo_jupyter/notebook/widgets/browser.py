"""The ontology browser: search as you type, and the chosen term's detail."""

from collections.abc import Callable

from ipywidgets import HTML, HBox, Select, Text, VBox

from evo_jupyter.evo import Evo
from evo_jupyter.notebook.widgets.parts import button, errors_shown_in, sentence
from evo_jupyter.view.html import draw_entries, page
from evo_jupyter.view.ontology import ontology_view, term_view
from evo_jupyter.view.table import counted
from evo_jupyter.view.workspace_model import TermRow

MAX_LISTED = 200


class Browser:
    def __init__(self, evo: Evo, edit: Callable[[TermRow], None]) -> None:
        self._evo = evo
        self._rows: dict[str, TermRow] = {}
        wide = {"width": "auto"}
        self.search = Text(placeholder="Search terms", layout=wide)
        self.terms = Select(rows=12, layout=wide)
        self.count, self.detail, self.message = HTML(), HTML(), HTML()
        self._read = button("", self._read_tables)
        self._edit = button("Edit", lambda: edit(self._rows[self.terms.value]), disabled=True)
        self.search.observe(lambda _: self._list(), "value")
        self.terms.observe(lambda _: self._show(), "value")
        column = {"flex": "1 1 260px", "min_width": "0", "margin": "0 8px 0 0"}
        left = VBox([self.search, self.terms, self.count, self._read], layout=column)
        right = VBox([self.detail, HBox([self._edit])], layout=column | {"flex": "2 1 300px"})
        self.widget = VBox([HBox([left, right], layout={"flex_flow": "row wrap"}), self.message])

    def refresh(self) -> None:
        with errors_shown_in(self.message):
            view = ontology_view(self._evo)
            self._rows = {row.id: row for row in view.terms}
            self._read.description = f"Read {counted(view.unread, 'more table')}"
            self._read.layout.display = None if view.unread else "none"
            self._list()
            self._show()

    def _list(self) -> None:
        with errors_shown_in(self.message):
            found, chosen = self._matching(self.search.value), self.terms.value
            listed = {
                row.id: f"{row.name} · {row.kind} · {row.table}" for row in found[:MAX_LISTED]
            }
            self.terms.options = [(label, key) for key, label in listed.items()]
            self.terms.value = chosen if chosen in listed else next(iter(listed), None)
            total = counted(len(found), "term")
            is_cut = len(listed) < len(found)
            self.count.value = sentence(f"First {len(listed)} of {total}" if is_cut else total)

    def _matching(self, text: str) -> list[TermRow]:
        """Parts of names first. Failing those, `browse` allows for typos and word forms."""
        parts = text.casefold().split()
        found = [
            row for row in self._rows.values() if all(part in _searched(row) for part in parts)
        ]
        if found or not parts:
            return found
        return [self._rows[h.term.id] for h in self._evo.browse(text) if h.term.id in self._rows]

    def _show(self) -> None:
        row = self._rows.get(self.terms.value)
        self._edit.disabled = not (row and row.authored)
        self._edit.layout.display = "none" if self._edit.disabled else None
        self.detail.value = ""
        if row:
            with errors_shown_in(self.message):
                self.detail.value = page(draw_entries([term_view(self._evo, row.id).entry]))

    def _read_tables(self) -> None:
        with errors_shown_in(self.message):
            self._evo.build()
            self.refresh()


def _searched(row: TermRow) -> str:
    return " ".join([row.name, row.table, *row.aliases]).casefold()
