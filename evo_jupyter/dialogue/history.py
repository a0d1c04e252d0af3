"""What was asked before, and which of it a follow-up follows.

That is the latest question, but a notebook's cells run in any order. So a cell keeps following
the cell that it followed first, also after a restart.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol
from weakref import finalize

from pydantic import BaseModel

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import same_words
from kernel_tools.ontology.journal import Journal
from kernel_tools.sql.query import Query

_LEDGER = "followed"


class CellRun(Protocol):
    """One execution of a cell. Each is a new object."""

    @property
    def cell_id(self) -> str | None: ...


@dataclass
class Turn:
    question: str
    """It stands alone. It is empty if nothing can follow it."""
    on: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    """Those that `on` stands for."""
    cell: str | None = None
    answer: Answer | None = None
    """None if this kernel has not given it."""
    query: Query | None = None
    """Without its tables, whose data it must not keep alive."""
    basis: "Turn | None" = None
    """The turn whose result it is about."""
    instead: "Turn | None" = None
    """For a follow-up that got no answer, what the next try is to follow."""


class _Followed(BaseModel):
    said: str
    cell: str | None
    question: str
    on: list[str]
    tables: list[str]


class Dialogue:
    def __init__(
        self,
        journal: Journal,
        variables: Mapping[str, object],
        running: Callable[[], CellRun | None] | None = None,
    ) -> None:
        self._journal, self._variables = journal, variables
        self._running = running or (lambda: None)
        self._latest: Turn | None = None
        self._last_run: CellRun | None = None
        self._by_cell: dict[str, Turn] = {}
        self._followed: dict[str, _Followed] = {}
        self._queries: dict[int, Query] = {}
        self._meant: dict[str, str] = {}

    def answer_named(self, name: str) -> Turn | None:
        """The turn behind a variable that `%%evo -o` has bound."""
        value = self._variables.get(name)
        # `type`, because `isinstance` would wake lazy proxies.
        if not (issubclass(type(value), Answer) and isinstance(value, Answer)):
            return None
        return Turn(value.question, answer=value, query=self._queries.get(id(value)))

    def sources_in(self, on: Sequence[str]) -> list[str]:
        return [name for name in on if self.answer_named(name) is None]

    def whole(self, question: str) -> str:
        """What these words last came to, so that a follow-up can be taught or marked wrong."""
        return self._meant.get(same_words(question), question)

    def earlier(self, said: str, afresh: bool = False) -> tuple[Turn | None, list[str]]:
        """What `said` would follow, with notes on anything about that which may surprise."""
        followed = self._followed_before(said)
        if followed is None:
            return self._latest, []
        turn = self._by_cell.get(followed.cell or "")
        turn = turn or Turn(followed.question, followed.on, followed.tables, followed.cell)
        latest = self._latest if self._latest and self._latest.cell != self._cell else None
        turn = (afresh and latest) or turn
        if turn.question != followed.question:
            return turn, [f"When this cell last ran, it followed “{followed.question}”."]
        if latest and latest.question != turn.question:
            return turn, [
                "That is what this cell followed before. To follow the latest question instead, "
                "run it once with `--fresh`."
            ]
        return turn, []

    def follow(self, said: str, earlier: Turn | None) -> None:
        """Remember what the running cell follows, or with None that it follows nothing."""
        cell = self._first_in_cell()
        if cell is None or (earlier is None and cell not in self._followed):
            return
        was, followed = self._followed.pop(cell, None), None
        if earlier:
            followed = self._followed[cell] = _Followed(
                said=same_words(said),
                cell=None if earlier.cell == cell else earlier.cell,
                question=earlier.question,
                on=earlier.on,
                tables=earlier.tables,
            )
        if followed != was:
            body = followed.model_dump_json() if followed else None
            with self._journal.if_possible():
                self._journal.note_down(_LEDGER, {cell: body})

    def add(self, said: str, turn: Turn) -> None:
        self._last_run = self._running()
        if turn.question:
            self._latest = replace(turn.instead or turn, cell=self._cell)
            self._by_cell |= {self._cell: self._latest} if self._cell else {}
        if turn.answer and turn.query:
            self._queries[id(turn.answer)] = turn.query
            finalize(turn.answer, self._queries.pop, id(turn.answer), None)
        self._meant.pop(same_words(said), None)
        if turn.answer and turn.answer.question != said:
            self._meant[same_words(said)] = turn.answer.question

    @property
    def _cell(self) -> str | None:
        run = self._running()
        return run.cell_id if run else None

    def _first_in_cell(self) -> str | None:
        """Later questions of one cell simply follow those above them."""
        return None if self._running() is self._last_run else self._cell

    def _followed_before(self, said: str) -> _Followed | None:
        cell = self._first_in_cell()
        if cell is None or cell in self._followed:
            return self._followed.get(cell or "")
        body = self._journal.ledger(_LEDGER).get(cell)
        kept = _Followed.model_validate_json(body) if body else None
        # Another notebook of this folder may have a cell with the same id.
        return kept if kept and kept.said == same_words(said) else None
