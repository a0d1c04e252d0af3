"""A failure that recurs, and a patch put forward for it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from evo_jupyter.evolution.cases import Case
from evo_jupyter.trajectory import Trajectory
from kernel_tools.ontology.overlays import Layer, Patch

Kind = Literal["unresolved words", "no plan", "wrong result", "repaired SQL", "wasted turns"]


@dataclass(frozen=True)
class Failure:
    run: Trajectory
    case: Case | None = None
    """None where the key does not have the question, so that its right answer is not known."""

    @property
    def question(self) -> str:
        return self.run.question


@dataclass
class Signature:
    kind: Kind
    subject: str
    failures: list[Failure] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"


@dataclass(frozen=True)
class Attribution:
    layer: Layer
    reason: str


class Support(IntEnum):
    """How well the question that a patch came from bears it out."""

    GUESSED = 0
    """The planner did not get the answer with it."""
    FITTED = 1
    """It did, but another meaning might have done as well."""
    PLAIN = 2


@dataclass(frozen=True)
class Proposal:
    patch: Patch
    derived_from: tuple[str, ...]
    signature: str
    attribution: str
    support: Support = Support.PLAIN
