"""What an exploration returns."""

from typing import Literal

from pydantic import Field

from evo_jupyter.answer import Answer

Kind = Literal[
    "trend",
    "departure",
    "spike",
    "outlier",
    "imbalance",
    "difference",
    "concentration",
    "correlation",
    "wording",
]


class Finding(Answer):
    """A pattern, as an answer of its own. Its sentence is written from its query's result."""

    kind: Kind


class Exploration(Answer):
    """Its question is the goal. It has no result or query of its own."""

    findings: list[Finding] = Field(default_factory=list)
    """The most notable first."""
