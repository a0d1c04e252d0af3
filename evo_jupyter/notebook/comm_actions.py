"""What the JupyterLab extension may ask for. `labextension/src/requests.ts` mirrors it."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from evo_jupyter.evo import Evo
from evo_jupyter.notebook.comm_answers import CellAnswers
from evo_jupyter.notebook.sql import as_code
from evo_jupyter.view import ontology as views
from kernel_tools.errors import EvoError


class Actions:
    """A view is returned whole. A change returns a sentence about it."""

    def __init__(self, evo: Evo) -> None:
        self._evo = evo
        self.answers = CellAnswers(evo)
        self.by_name: dict[str, Callable[..., object]] = {
            "ontology": lambda: views.ontology_view(evo),
            "term": lambda id: views.term_view(evo, id),
            "sources": lambda: views.sources_view(evo),
            "history": lambda: views.history_view(evo),
            "diff": lambda version: views.diff_view(evo, version),
            "changed_sources": self._changed_sources,
            "sql": lambda cell: self.answers.of(cell).sql,
            "code": self._code,
            "right": lambda cell: evo.teach(self.answers.latest_question(cell)).summary,
            "wrong": self._wrong,
            "correct": lambda cell, sql: evo.teach(self._question(cell), sql).summary,
            "settle": lambda cell, option: evo.settle(self._question(cell), option).text,
            "define": lambda name, sql, table: evo.define(name, sql, table or None).report,
            "build": self._build,
            "rollback": lambda version: evo.rollback(version).summary,
            "accept": lambda patch: evo.accept(patch).summary,
            "reject": lambda patch: f"Rejected: {evo.reject(patch).patch.summary}",
            "attachment": self._attachment,
            "attachment_state": self._attachment_state,
            "adopt": lambda: str(evo.adopt()),
        }

    def run(self, name: str, arguments: Mapping[str, Any]) -> object:
        if name not in self.by_name:
            raise EvoError(f"This kernel's evo-jupyter has no action {name}. Upgrade it.")
        return to_jsonable_python(self.by_name[name](**arguments))

    def _question(self, cell: str) -> str:
        return self.answers.of(cell).answer.question

    def _changed_sources(self, cell: str) -> list[str] | None:
        """None when this kernel did not give the answer, and so cannot tell."""
        shown = self.answers.get(cell)
        return None if shown is None else shown.answer.changed_sources()

    def _code(self, cell: str) -> str:
        sql = self.answers.of(cell).sql
        if sql is None:
            raise EvoError("This answer did not come from one query, so there is no code for it.")
        return as_code(sql)

    def _wrong(self, cell: str) -> str:
        self._evo.mark_wrong(self.answers.latest_question(cell))
        return "Marked wrong. It will be worked out anew the next time."

    def _build(self) -> str:
        return " ".join(["Read the tables.", *self._evo.build().rejected])

    def _attachment_state(self, text: str) -> str:
        if self._evo.attachment_is_behind(text):
            return "behind"
        return "borrowed" if self._evo.can_adopt() else "attached"

    def _attachment(self, replacing: str | None) -> dict[str, str]:
        made = self._evo.attachment(replacing)
        return {"cell": made.cell, "summary": made.summary}
