"""Which of the builder's findings about a table the journal does not hold yet."""

from collections.abc import Container, Mapping, Sequence
from typing import cast

from kernel_tools.ontology.journal import Writes
from kernel_tools.ontology.records import Binding, Constraint, Content, Evidence, Record
from kernel_tools.ontology.schema import terms_of


def news_about(
    binding: Binding, found: Sequence[Content], before: Mapping[str, Record], live: Container[str]
) -> tuple[Writes, list[Constraint]]:
    """The writes, and the keys that no longer hold. Those stay, to be reported as drift.

    Evidence that was merely confirmed again is no news, and makes no version.
    """
    now = {record.id: record for record in found}
    lost = [record for key, record in before.items() if key not in now]

    def is_refuted(record: Record) -> bool:
        """A join is not refuted by the absence of the table at its other end."""
        subject = before.get(record.subject, record) if isinstance(record, Evidence) else record
        return all(t in live or t.startswith(f"{binding.id}/") for t in terms_of(subject))

    removed = {r.id: None for r in lost if not isinstance(r, Constraint) and is_refuted(r)}
    written = {
        key: record
        for key, record in now.items()
        if key not in before or (before[key] != record and not isinstance(record, Evidence))
    }
    return cast(Writes, removed | written), [r for r in lost if isinstance(r, Constraint)]
