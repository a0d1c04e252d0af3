"""Typed changes to the ontology, and the versions that they make."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from kernel_tools.ontology.documentation import Documentation, Import
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import (
    Adoption,
    Amendment,
    Binding,
    Constraint,
    Evidence,
    Forgotten,
    Mapping,
    Node,
    Origin,
    Relation,
    Supersession,
    Term,
)
from kernel_tools.ontology.schema import NodeType, RelationType
from kernel_tools.ontology.tool_layer import QueryTool, ToolSpec

AnyRecord = Annotated[
    Binding
    | Term
    | Mapping
    | Constraint
    | Evidence
    | Relation
    | Supersession
    | Forgotten
    | Adoption
    | Documentation
    | Import
    | NodeType
    | RelationType
    | ToolSpec
    | QueryTool
    | Amendment
    | Node
    | Patch,
    Field(discriminator="type"),
]
RECORD: TypeAdapter[AnyRecord] = TypeAdapter(AnyRecord)


class Change(BaseModel):
    """One record before and after. None stands for its absence."""

    id: str
    before: AnyRecord | None = None
    after: AnyRecord | None = None

    def __str__(self) -> str:
        if self.before and self.after:
            old, new = self.before.model_dump(), self.after.model_dump()
            edits = (f"{key}: {old[key]!r} → {new[key]!r}" for key in new if old[key] != new[key])
            return f"~ {_headline(self.after)} ({'; '.join(edits)})"
        record = self.after or self.before
        return f"{'+' if self.after else '-'} {_headline(record) if record else self.id}"


class Diff(BaseModel):
    """A patch: the changes that lead from one version to another."""

    changes: list[Change] = []

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "Diff":
        """The net effect of changes made one after another."""
        net: dict[str, Change] = {}
        for change in changes:
            first = net.get(change.id, change)
            net[change.id] = Change(id=change.id, before=first.before, after=change.after)
        return cls(changes=[change for change in net.values() if change.before != change.after])

    def inverse(self) -> "Diff":
        return Diff(changes=[Change(id=c.id, before=c.after, after=c.before) for c in self.changes])

    def __bool__(self) -> bool:
        return bool(self.changes)

    def __str__(self) -> str:
        lines = [str(change) for change in self.changes[:200]]
        more = [f"… and {len(self.changes) - 200} more"] if len(self.changes) > 200 else []
        return "\n".join(lines + more) or "No changes."


class Version(BaseModel):
    id: str
    parent: str | None
    at: datetime
    author: Origin
    summary: str

    def __str__(self) -> str:
        return f"{self.id}  {self.at.astimezone():%Y-%m-%d %H:%M}  {self.author}  {self.summary}"


def version_id(parent: str | None, patch_json: str) -> str:
    return hashlib.sha256(f"{parent or ''}\n{patch_json}".encode()).hexdigest()[:12]


def _pairs(record: AnyRecord) -> list[str]:
    return [f"{field} {value!r}" for field, value in record.extra.items()]


def _named(term: str) -> str:
    """`orders.total`, for the id of that column or definition."""
    return re.sub(r"#[0-9a-f]{6}/(?:entity$|(?:column|defined)/)?", ".", term, count=1).rstrip(".")


def _arrow(relation: Relation) -> str:
    return f"{_named(relation.source)} → {_named(relation.target)}"


def _headline(record: AnyRecord) -> str:
    match record:
        case Term():
            also = f", also {', '.join(record.aliases)}" if record.aliases else ""
            return f"term {record.name} ({record.kind}{also})"
        case Mapping():
            return f"mapping {record.sql or 'rows'} of {record.table}"
        case Constraint():
            return f"constraint on {record.table}: {record.kind} {record.sql}"
        case Evidence():
            return f"evidence: {record.claim}"
        case Relation():
            return f"{record.kind} {record.join or _arrow(record)}"
        case Patch():
            return f"{record.layer} patch {record.label}: {record.summary}"
        case Amendment():
            said = [*record.aliases, record.description, *_pairs(record)]
            return f"{_named(record.term)} also: {', '.join(filter(None, said))}"
        case Node():
            return f"{record.node_type} of {_named(record.term)}: {', '.join(_pairs(record))}"
        case Binding():
            return f"table {record.name}"
        case _:
            return f"{record.type.lower()} {record.name}"
