"""What the user is told of a load."""

from collections import defaultdict
from dataclasses import dataclass, field

from evo_jupyter.sharing.wording import counted, listed
from kernel_tools.ontology.exchange.model import LeftOut
from kernel_tools.ontology.patches import Version
from kernel_tools.tools.bounds import clipped

_MAX_SHOWN = 30


@dataclass
class Imported:
    name: str
    version: Version | None = None
    """None when it changed nothing."""
    definitions: list[str] = field(default_factory=list)
    documented: list[str] = field(default_factory=list)
    """Tables that gained descriptions, names, keys or joins."""
    joins: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Definitions from an earlier load that are gone or no longer hold."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        counts = {"definition": self.definitions, "join": self.joins}
        counts["documented table"] = self.documented
        what = counted({noun: len(items) for noun, items in counts.items()})
        if self.version:
            undo = f"`%evo rollback {self.version.parent}` undoes it."
            first = f"Loaded {what} from {self.name}, as version {self.version.id}. {undo}"
        else:
            first = f"Nothing has changed. In force from {self.name}: {what}."
        by_reason = defaultdict(list)
        for each in self.left_out:
            by_reason[each.reason].append(each.what)
        more = len(self.definitions) - _MAX_SHOWN
        shown = [clipped(line, 200) for line in self.definitions[:_MAX_SHOWN]]
        return "\n".join(
            [
                first,
                *self.notes,
                *listed("Definitions", shown + [f"… and {more:,} more"] * (more > 0)),
                *listed("Removed, since they are gone or no longer hold", self.removed),
                *listed(
                    "Left out", [f"{', '.join(all_)}. {why}" for why, all_ in by_reason.items()]
                ),
            ]
        )
