"""What evolution adds to the ontology: whole patches, in the trunk or in one backbone's overlay."""

from collections.abc import Iterable
from collections.abc import Mapping as Lookup
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from kernel_tools.ontology.records import (
    Amendment,
    Constraint,
    Evidence,
    Forgotten,
    Mapping,
    Node,
    Origin,
    Record,
    Relation,
    Supersession,
    Term,
)
from kernel_tools.ontology.schema import NodeType, RelationType
from kernel_tools.ontology.tool_layer import QueryTool, ToolSpec

REPAIR = "repair"

Layer = Literal["content", "tool", "schema"]
Part = Annotated[
    Term
    | Mapping
    | Constraint
    | Evidence
    | Relation
    | Amendment
    | Node
    | Supersession
    | Forgotten
    | NodeType
    | RelationType
    | ToolSpec
    | QueryTool,
    Field(discriminator="type"),
]


class Patch(Record):
    """One local change to one layer. Its records come into force, and leave it, together."""

    type: Literal["Patch"] = "Patch"
    origin: Origin = "evolution"
    layer: Layer
    kind: str
    """Such as "alias", "metric" or "query tool"."""
    name: str
    """The phrase, rule or tool that it is about."""
    summary: str
    records: tuple[Part, ...]
    at: datetime
    backbones: tuple[str, ...] = ()
    """Those for which it has passed the gate, or for which the user accepted it."""
    trunk: bool = False

    @property
    def label(self) -> str:
        """What a user types to refer to it."""
        return self.id.removeprefix("patch/")


@dataclass(frozen=True)
class Overlay:
    """Which patches are in force: the trunk's, one backbone's, and any that are on trial."""

    backbone: str | None = None
    on_trial: tuple[Patch, ...] = ()

    def patches(self, known: Iterable[Patch]) -> list[Patch]:
        """Oldest first, since a later one may revise an earlier one."""
        held = [patch for patch in known if patch.trunk or self.backbone in patch.backbones]
        return [*sorted(held, key=lambda patch: patch.at), *self.on_trial]


def with_patches(written: Lookup[str, Record], patches: Iterable[Patch]) -> dict[str, Record]:
    """A patch adds to what people have written. Only a repair may replace any of it."""
    records = dict(written)
    for patch in patches:
        for record in patch.records:
            earlier = records.get(record.id)
            if isinstance(earlier, ToolSpec) and isinstance(record, ToolSpec):
                records[record.id] = earlier.changed_by(record)
            elif isinstance(earlier, NodeType) and isinstance(record, NodeType):
                records[record.id] = record.but(fields=earlier.fields | record.fields)
            elif record.id not in written or patch.kind == REPAIR:
                records[record.id] = record
    return records
