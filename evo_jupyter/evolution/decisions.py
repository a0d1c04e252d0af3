"""What the gate decided about each patch. It is kept, so that nothing is tried twice."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.overlays import Patch

_KIND = "decision"


class Decision(BaseModel):
    patch: Patch
    backbone: str
    status: Literal["accepted", "rejected", "waiting"]
    reason: str
    signature: str
    """The failure that the patch answers."""
    attribution: str
    """Why that failure was put down to the patch's layer."""
    derived_from: list[str] = []
    fixed: list[str] = []
    """Questions that it helps, and was not derived from."""
    by_user: bool = False
    evidence: list[str] = []
    """A digest of each set of questions and answers that it was judged on."""
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Decisions:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        bodies = journal.ledger(_KIND).items()
        self._by_key = {key: Decision.model_validate_json(body) for key, body in bodies}

    def all(self) -> list[Decision]:
        """Oldest first."""
        return list(self._by_key.values())

    def on(self, patch: Patch, backbone: str) -> Decision | None:
        return self._by_key.get(_key(patch, backbone))

    def labelled(self, label: str) -> list[Decision]:
        """One for each backbone that tried the patch. Its first characters will do."""
        found = [each for each in self.all() if label and each.patch.label.startswith(label)]
        if len({each.patch.id for each in found}) != 1:
            what = "several patches" if found else "no patch"
            raise OntologyError(f"{label!r} matches {what}. `patches` lists them.")
        return found

    def put(self, decision: Decision) -> None:
        key = _key(decision.patch, decision.backbone)
        self._journal.note_down(_KIND, {key: decision.model_dump_json()})
        self._by_key.pop(key, None)
        self._by_key[key] = decision


def _key(patch: Patch, backbone: str) -> str:
    return f"{patch.label}/{backbone}"
