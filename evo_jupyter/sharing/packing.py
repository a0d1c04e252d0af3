"""Makes the attachment: the workspace's own knowledge, over what the notebook already carried."""

from dataclasses import dataclass, field
from pathlib import Path

from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.sharing.cell import cell_of
from evo_jupyter.sharing.contents import (
    Contents,
    Definition,
    Item,
    Question,
    identity,
    label,
    merged,
    nothing,
)
from evo_jupyter.sharing.gathering import gather, saved_in, workspace_mark
from evo_jupyter.sharing.lineage import Lineage
from evo_jupyter.sharing.portable import Renaming, tables_in
from evo_jupyter.sharing.scope import Scope
from evo_jupyter.sharing.screening import literals, why_withheld
from evo_jupyter.sharing.wording import inventory, listed
from kernel_tools.ontology.store import Ontology


@dataclass(frozen=True)
class Attachment:
    cell: str
    """The whole text of the `%%evo_ontology` cell."""
    summary: str
    """What went in, with its literal values, and what was withheld."""
    contents: Contents = field(compare=False)

    def __repr__(self) -> str:
        return self.summary


class Packer:
    def __init__(self, ontology: Ontology, workspace: Path) -> None:
        self._ontology, self._workspace = ontology, workspace
        self._lineage = Lineage(ontology.journal)

    def is_own(self, contents: Contents) -> bool:
        """Then the journal is ahead of it, and what was forgotten since must not come back."""
        mark = contents.workspace
        return mark is not None and mark == workspace_mark(self._ontology.journal)

    def pack(self, scope: Scope, key: Key, carried: Contents) -> Attachment:
        contents, withheld = self.contents(scope, key, carried)
        # Passing a notebook on unchanged makes no diff.
        if not self.is_own(carried) and carried.tables and contents.says_the_same_as(carried):
            contents = carried
        values = literals(contents)
        lines = [
            f"The attachment holds {inventory(contents)}.",
            "It holds no results, rows or trajectories.",
            f"Literal values that go in: {', '.join(values) or 'none'}.",
            *listed("Questions that go in", sorted({q.question for q in contents.questions})),
            *listed("Withheld", withheld),
        ]
        return Attachment(cell_of(contents), "\n".join(lines), contents)

    def contents(self, scope: Scope, key: Key, carried: Contents) -> tuple[Contents, list[str]]:
        """With a line for each thing that was withheld."""
        journal = self._ontology.journal
        own = gather(self._ontology, key, scope)
        faults = {label(i): why for i in own.items() if (why := why_withheld(i, self._workspace))}
        own = own.keeping(lambda item: label(item) not in faults)
        ids = {item.id for item in own.items() if not isinstance(item, Question)}
        own.lineage = self._lineage.of(ids, Renaming.outward(scope.bindings))
        named = {name for item in own.items() for name in _tables(item, scope)}
        own.tables = {name: list(scope.names[name].columns) for name in named}

        carried = nothing() if self.is_own(carried) else carried
        settled = {identity(saved) for saved in saved_in(journal, scope)}
        queries = [saved for saved in carried.queries if identity(saved) not in settled]
        contents = merged(carried.model_copy(update={"queries": queries, "beside": {}}), own)
        if contents.says_the_same_as(merged(nothing(), own)):
            contents.workspace = workspace_mark(journal)
        return contents, [f"{what}: it holds {why}" for what, why in faults.items()]


def _tables(item: Item, scope: Scope) -> set[str]:
    if isinstance(item, Definition):
        return {item.table}
    return set(item.tables) if isinstance(item, Question) else tables_in(item) & scope.names.keys()
