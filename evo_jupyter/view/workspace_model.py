"""View models of the workspace. `labextension/src/workspace.ts` mirrors them."""

from typing import Literal

from pydantic import BaseModel

from evo_jupyter.view.model import Entry, Line, Lines, Network


class TermRow(BaseModel):
    id: str
    name: Line
    kind: Line
    table: Line
    aliases: list[Line]
    authored: bool
    """A person or a model defined it, and not the builder."""


class OntologyView(BaseModel):
    version: Line
    terms: list[TermRow]
    """All of them: definitions, then tables, then columns."""
    unread: int
    """How many tables have no terms yet. `Evo.build` reads them."""
    schema_layer: list[Entry]
    tool_layer: list[Entry]


class TermView(BaseModel):
    id: str
    entry: Entry
    neighbourhood: Network
    """Its first node is the term. The ids of its nodes are those of terms."""


class SourcesView(BaseModel):
    model: Entry
    sources: list[Entry]


class VersionRow(BaseModel):
    id: Line
    when: Line
    author: Line
    summary: Lines


class PatchRow(BaseModel):
    label: Line
    entry: Entry
    actions: list[Literal["accept", "reject"]] = []


class EvolutionView(BaseModel):
    material: Line
    """Whether enough has been taught since the last time."""
    cost: Line
    """Empty if it calls no model."""
    drift: list[Line]
    waiting: list[PatchRow]
    accepted: list[PatchRow]
    rejected: list[PatchRow]


class HistoryView(BaseModel):
    evolution: EvolutionView
    versions: list[VersionRow]
    """Newest first, so the first is in force."""


class DiffLine(BaseModel):
    change: Literal["added", "removed", "changed"]
    text: Lines


class DiffView(BaseModel):
    lines: list[DiffLine]
    caption: Line
