"""Which cell shows which answer, so that a button acts on the answer that it stands under."""

from dataclasses import dataclass

from evo_jupyter.answer import Answer
from evo_jupyter.evo import Evo
from evo_jupyter.evolution.key.entries import same_words
from kernel_tools.errors import EvoError


@dataclass(frozen=True)
class ShownAnswer:
    answer: Answer
    sql: str | None
    """As it was written. `Answer.sql` has its columns converted, and cannot be run again."""


class CellAnswers:
    def __init__(self, evo: Evo) -> None:
        self._evo = evo
        self._by_cell: dict[str, ShownAnswer] = {}

    def note(self, cell: str, value: object) -> None:
        self._by_cell.pop(cell, None)
        if isinstance(value, Answer) and value is self._evo.last_answer:
            self._by_cell[cell] = ShownAnswer(value, self._latest_sql(value))

    def get(self, cell: str) -> ShownAnswer | None:
        return self._by_cell.get(cell)

    def of(self, cell: str) -> ShownAnswer:
        if cell not in self._by_cell:
            raise EvoError("This kernel did not give this answer. Run the cell again first.")
        return self._by_cell[cell]

    def latest_question(self, cell: str) -> str:
        """Right and wrong are said of a question's latest answer, so the cell must show that."""
        shown = self.of(cell)
        if shown.sql != self._latest_sql(shown.answer):
            raise EvoError("This question has been answered differently since. Run the cell again.")
        return shown.answer.question

    def _latest_sql(self, answer: Answer) -> str | None:
        latest = self._evo._teacher._latest.get(same_words(answer.question))
        return latest.sql if latest else None
