"""What a question returns."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from evo_jupyter.charts.request import ChartRequest
from kernel_tools.change.results import Change
from kernel_tools.signals.results import Activity, Freshness
from kernel_tools.signals.superseded import Superseded
from kernel_tools.signals.watch import Watch
from kernel_tools.tools.results import Hop, Resolution, Step

if TYPE_CHECKING:
    from altair import Chart

Status = Literal["answered", "unknown", "ambiguous"]


class Usage(BaseModel):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars; None when the model's price is not known."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Replayed(BaseModel):
    """Where a saved query came from."""

    model: str
    """The model that wrote it."""
    attached: bool = False
    """It came with the notebook, and is not the reader's own."""


class Answer(BaseModel):
    """A result with everything needed to check it, or the reason why there is none."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    question: str
    """For a follow-up, the whole question."""
    follows: str | None = None
    """For a follow-up, the earlier question."""
    status: Status
    text: str
    """One sentence. A single value appears in it; a refusal gives its reason."""
    reading: str = ""
    """How the question was read, in plain words."""
    df: pd.DataFrame | None = Field(default=None, exclude=True)
    sql: str | None = None
    notes: list[str] = []
    """Facts that qualify the result, such as a tie at the cut."""
    chart_request: ChartRequest | None = None
    """With none, a chart is drawn only where one helps."""
    python: str = ""
    """Code that a model wrote, to go on from `df`."""
    python_cell: str = ""
    """That code and its query as a cell, which is for the user to run."""

    reason: str | None = None
    options: list[str] = []
    unplaced: list[str] = []
    """Words of the question that nothing accounts for."""
    next_steps: list[str] = []
    """What to do about a refusal. Commands stand in backticks."""

    resolved: list[Resolution] = []
    freshness: Freshness = Field(default_factory=Freshness)
    activity: list[Activity] = []
    superseded: list[Superseded] = []
    change: Change | None = None
    path: list[Hop] = []
    trace: list[Step] = []
    usage: Usage = Field(default_factory=Usage)
    model: str = "builtin"
    replayed: Replayed | None = None
    version: str | None = None
    """The ontology version that the answer was given under."""

    _watches: list[Watch] = PrivateAttr(default_factory=list)

    @cached_property
    def chart(self) -> "Chart | None":
        """The answer's chart, to edit or to save. None where it shows none."""
        from evo_jupyter.charts.choice import figure_of
        from evo_jupyter.charts.figure import NoChartError

        with suppress(NoChartError):
            if figure := figure_of(self):
                from evo_jupyter.charts.editable import editable

                return editable(figure)
        return None

    def changed_sources(self) -> list[str]:
        """The sources whose data is no longer what this answer was computed from."""
        return [watch.name for watch in self._watches if watch.has_changed()]

    def withdrawn(self, reason: str, *next_steps: str) -> "Answer":
        """Its result says nothing after all. The query stays, to show how the question was read."""
        self.status, self.df, self.activity = "unknown", None, []
        self.python = self.python_cell = ""
        self.text, self.reason = f"I don't know. {reason}", reason
        self.next_steps = list(next_steps)
        return self

    def __repr__(self) -> str:
        from evo_jupyter.view import answer_text

        return answer_text(self)

    __str__ = __repr__

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        from evo_jupyter.view import answer_bundle

        return answer_bundle(self)
