"""What came of trying an attachment."""

from dataclasses import dataclass, field

from evo_jupyter.evolution.key.entries import Entry
from evo_jupyter.replay.saved import SavedQuery
from evo_jupyter.sharing.contents import AttachmentError, Item, label
from kernel_tools.ontology.records import Record


class ConflictError(AttachmentError):
    """The reader has said otherwise, and that stands."""


@dataclass(frozen=True)
class Refusal:
    item: Item
    reason: str
    is_conflict: bool = False

    def __str__(self) -> str:
        return f"{label(self.item)}. {self.reason}"


@dataclass
class Outcome:
    accepted: list[Item] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    """The accepted definitions and statements, with this workspace's ids."""
    refused: list[Refusal] = field(default_factory=list)
    waiting: list[Item] = field(default_factory=list)
    """Their tables are not connected."""
    inactive: list[Item] = field(default_factory=list)
    """Patches that are tried only when they are adopted."""

    @property
    def entries(self) -> list[Entry]:
        return [item for item in self.accepted if isinstance(item, Entry)]

    @property
    def queries(self) -> list[SavedQuery]:
        return [item for item in self.accepted if isinstance(item, SavedQuery)]
