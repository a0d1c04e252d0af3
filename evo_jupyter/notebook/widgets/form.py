"""The form that defines a term, or edits one."""

from ipywidgets import HTML, Dropdown, HBox, Text, Textarea, VBox

from evo_jupyter.evo import Evo
from evo_jupyter.notebook.widgets.parts import button, errors_shown_in, sentence
from evo_jupyter.view.workspace_model import TermRow
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.ids import mapping_id
from kernel_tools.ontology.records import Mapping

_ANY_TABLE = ("The one that has these columns", "")


class TermForm:
    def __init__(self, evo: Evo) -> None:
        self._evo = evo
        wide = {"width": "95%", "max_width": "600px"}
        self.name = Text(description="Name", layout=wide)
        example = "An aggregate, a condition or an expression, such as SUM(price * quantity)"
        self.sql = Textarea(description="SQL", placeholder=example, rows=3, layout=wide)
        self.table = Dropdown(description="Table", options=[_ANY_TABLE], layout=wide)
        self.aliases = Text(description="Aliases", placeholder="Separated by commas", layout=wide)
        self.message = HTML()
        buttons = [button("Save", self._save, button_style="primary"), button("Clear", self.start)]
        fields = [self.name, self.sql, self.table, self.aliases]
        self.widget = VBox([*fields, HBox(buttons), self.message])

    def refresh(self) -> None:
        with errors_shown_in(self.message), self._evo._toolbox() as box:
            chosen = self.table.value
            self.table.options = [_ANY_TABLE, *((name, name) for name in sorted(box.by_name))]
            self.table.value = chosen if chosen in box.by_name else ""

    def start(self, name: str = "") -> None:
        self._fill(name, "", "", "")
        self.name.disabled = False

    def edit(self, term: TermRow) -> None:
        self.refresh()
        with errors_shown_in(self.message):
            mapping = self._evo._ontology.get(mapping_id(term.id), Mapping)
            if mapping is None or (mapping.table,) * 2 not in self.table.options:
                raise OntologyError(f"{term.name} is no longer in the ontology.")
            self._fill(term.name, mapping.sql, mapping.table, ", ".join(term.aliases))
            # Under another name it would be a second term, beside the one being edited.
            self.name.disabled = True

    def _fill(self, name: str, sql: str, table: str, aliases: str) -> None:
        self.name.value, self.sql.value, self.aliases.value = name, sql, aliases
        self.table.value, self.message.value = table, ""

    def _save(self) -> None:
        with errors_shown_in(self.message):
            name, sql = self.name.value.strip(), self.sql.value.strip()
            if not (name and sql):
                raise OntologyError("A term needs a name and its SQL.")
            aliases = [alias.strip() for alias in self.aliases.value.split(",") if alias.strip()]
            self._evo.define(name, sql, self.table.value or None, aliases)
            self.message.value = sentence(f"Saved “{name}”. Run a question again to use it.")
