"""What the tools return and record."""

from pydantic import BaseModel

from kernel_tools.ontology.records import Constraint, Evidence, Mapping, Term
from kernel_tools.signals.superseded import Superseded


class Resolution(BaseModel):
    """A phrase and what it stands for. `term` is None when nothing matched."""

    mention: str
    term: str | None = None
    kind: str | None = None
    description: str = ""
    mapping: Mapping | None = None
    values: list[str] = []
    """The stored values that the phrase names, when it is a value and not a term."""
    constraints: list[Constraint] = []
    evidence: list[Evidence] = []
    superseded: list[Superseded] = []
    related: list[str] = []
    """Joins and other relations of the term, in a line each."""
    nearest: list[str] = []
    """Other terms that the phrase could mean."""


class Hit(BaseModel):
    """A term found by `browse`."""

    term: Term
    mapping: Mapping
    score: float


class Hop(BaseModel):
    """One edge that was walked to reach an answer."""

    source: str
    relation: str
    target: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.source} —{self.relation}→ {self.target}"


class Step(BaseModel):
    """One step of a run: a tool call, or an exchange with a model."""

    tool: str
    input: str = ""
    output: str = ""
    """A short account of the result, never its rows."""
    sent: str = ""
    """The exact text that left for the model in this step."""
    failed: bool = False
    seconds: float = 0.0
