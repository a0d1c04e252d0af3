"""What stands for a question: the user's own records, or failing those an attached notebook's."""

from collections.abc import Sequence
from dataclasses import dataclass

from evo_jupyter.replay.saved import SavedQuery, attached_records, own_records
from kernel_tools.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Standing:
    records: Sequence[SavedQuery] = ()
    is_attached: bool = False

    @property
    def choices(self) -> list[str]:
        """They hold whichever sources the question is limited to."""
        return next((saved.choices for saved in self.records if saved.choices), [])

    def query_on(self, on: Sequence[str]) -> SavedQuery | None:
        saved = next((each for each in self.records if each.on == list(on)), None)
        return saved if saved and saved.sql else None


def standing_for(box: Toolbox, question: str) -> Standing:
    if own := own_records(box, question):
        return Standing(own)
    attached = attached_records(box, question)
    return Standing(attached, is_attached=bool(attached))
