"""Which versions of the ontology made the records that travel."""

from collections.abc import Set
from functools import cache

from evo_jupyter.sharing.contents import Revision
from evo_jupyter.sharing.portable import Renaming
from kernel_tools.ontology.journal import Journal


class Lineage:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        # A version never changes, and the panel asks after every answer.
        self._changed = cache(self._changed_by)

    def of(self, records: Set[str], outward: Renaming) -> list[Revision]:
        revisions = []
        for version in self._journal.history():
            if version.author == "builder":
                continue
            keys = (outward.id(key) for key in self._changed(version.parent, version.id))
            # A definition is changed by a new mapping under the same term.
            changed = {key.removesuffix("/mapping") for key in keys} & records
            if changed:
                day, author = version.at.date(), version.author
                revisions.append(
                    Revision(version=version.id, day=day, author=author, changed=sorted(changed))
                )
        return revisions

    def _changed_by(self, parent: str | None, version: str) -> list[str]:
        return [change.id for change in self._journal.diff(parent, version).changes]
