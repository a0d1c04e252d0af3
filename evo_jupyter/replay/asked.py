"""A question with everything that decides how it is answered."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.builder.join_candidates import are_copies
from kernel_tools.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from evo_jupyter.agent.earlier import Earlier


@dataclass(frozen=True)
class Asked:
    question: str
    settings: ModelSettings
    on: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    earlier: "Earlier | None" = None
    """Set when the question is a chain, whose last link follows that answer."""

    @property
    def in_full(self) -> str:
        """As a model and the checks read it."""
        return f"{self.question} ({'; '.join(self.choices)})" if self.choices else self.question

    def within(self, box: Toolbox) -> Toolbox:
        """Without the copies of a chosen table, so that no backbone can pick one of them."""
        chosen = [box.by_name[name] for name in self.choices if name in box.by_name]
        passed_over = {
            other
            for table in chosen
            for other in box.tables
            if other.source is not table.source and are_copies(table, other)
        }
        kept = [table for table in box.tables if table not in passed_over]
        return replace(box, tables=kept) if passed_over else box
