"""The record of one run, kept in the journal for evolution to learn from. It holds no rows."""

from typing import Literal

from pydantic import BaseModel

from evo_jupyter.answer import Answer, Replayed, Status, Usage
from kernel_tools.tools.results import Step


class Trajectory(BaseModel):
    question: str
    model: str
    version: str | None
    status: Status | Literal["error", "open"]
    """`open`: an MCP client has made calls, and has neither answered nor declined."""
    sql: str | None = None
    reason: str | None = None
    unplaced: list[str] = []
    options: list[str] = []
    replayed: Replayed | None = None
    steps: list[Step] = []
    usage: Usage = Usage()
    marked_wrong: bool = False

    @property
    def is_from_mcp(self) -> bool:
        return self.model.startswith("mcp:")

    @classmethod
    def of(cls, answer: Answer) -> "Trajectory":
        shared = {name: getattr(answer, name) for name in cls.model_fields if hasattr(answer, name)}
        if answer.unplaced:
            # That reason quotes the stored values nearest to those words.
            shared["reason"] = None
        return cls(steps=without_payloads(answer.trace), **shared)


def without_payloads(steps: list[Step]) -> list[Step]:
    """What was sent to a model includes previews of results."""
    return [step.model_copy(update={"sent": ""}) for step in steps]
