"""What an exploration returns."""

from typing import Literal

from pydantic import ConfigDict, Field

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
# Every answer's view imports these two, and must not wait for their validators.
_BUILT_ON_USE = ConfigDict(defer_build=True)


class Finding(Answer):
    """A pattern, as an answer of its own. Its sentence is written from its query's result."""

    model_config = _BUILT_ON_USE

    kind: Kind


class Exploration(Answer):
    """Its question is the goal. It has no result or query of its own."""

    model_config = _BUILT_ON_USE

    findings: list[Finding] = Field(default_factory=list)
    """The most notable first."""
