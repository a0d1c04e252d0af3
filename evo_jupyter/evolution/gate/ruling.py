"""What the gate finds, and the one rule by which it decides."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from evo_jupyter.evolution.grading.verdict import Outcome
from evo_jupyter.view.table import counted

Status = Literal["accepted", "rejected", "waiting"]

_COST_OF_A_GUESS = 2
"""In questions fixed: a wrong answer is worse than a refusal."""


class Scored(Protocol):
    @property
    def outcome(self) -> Outcome: ...

    @property
    def turns(self) -> int: ...


def accuracy_change(parent: Scored, candidate: Scored) -> int:
    """A refusal that becomes a wrong answer is a loss too."""
    if parent.outcome.passes != candidate.outcome.passes:
        return 1 if candidate.outcome.passes else -1
    return -(candidate.outcome is Outcome.WRONG and parent.outcome is not Outcome.WRONG)


def turns_change(parent: Scored, candidate: Scored) -> int:
    """Fewer turns count only where both are right."""
    saved = parent.turns - candidate.turns
    return (saved > 0) - (saved < 0) if parent.outcome.passes and candidate.outcome.passes else 0


@dataclass
class Findings:
    """Each list holds questions. `fixed` and `quicker` hold none that the patch came from."""

    judged: int = 0
    fixed: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    """Wrongly declined before, and wrongly answered now."""
    quicker: list[str] = field(default_factory=list)
    slower: list[str] = field(default_factory=list)
    contradicted_by: str | None = None
    helps_its_source: bool = False
    has_no_source: bool = False
    """It answers a change in the data, or a question whose right answer is not known."""
    beyond_noise: bool = True

    def ruling(self, margin: int) -> tuple[Status, str]:
        gain = len(self.fixed) - _COST_OF_A_GUESS * len(self.guessed)
        saved = len(self.quicker) - len(self.slower)
        of = f"of {counted(self.judged, 'question')} that it was not derived from"
        if self.contradicted_by:
            return "rejected", f"The query taught for “{self.contradicted_by}” does not agree."
        if self.broken:
            return "rejected", f"It breaks “{self.broken[0]}”."
        if self.beyond_noise and gain >= margin:
            return "accepted", f"It fixes {len(self.fixed)} {of}."
        if self.beyond_noise and gain >= 0 and not self.guessed and saved >= margin:
            return "accepted", f"It saves turns on {len(self.quicker)} {of}."
        if self.guessed and gain <= 0:
            return "rejected", f"It turns the refusal of “{self.guessed[0]}” into a wrong answer."
        if gain > 0 or saved > 0:
            bar = f"the margin of {margin}" if self.beyond_noise else "what noise could give"
            return "waiting", f"Its gain is not above {bar}."
        if self.helps_its_source and saved == 0:
            return "waiting", "It helps the question that it came from, and no other can judge it."
        if self.has_no_source and saved == 0:
            return "waiting", "No taught question shows whether it helps."
        return "rejected", "It helps no question."
