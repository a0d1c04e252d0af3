"""What an attachment holds.

Ids are portable: where the journal has a table's binding, they have its name in braces.
"""

from collections.abc import Callable, Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints

from evo_jupyter.builder.definitions import defined_id
from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.replay.saved import SavedQuery
from kernel_tools.errors import EvoError
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import (
    Constraint,
    Forgotten,
    Origin,
    Relation,
    Supersession,
    TermKind,
)
from kernel_tools.ontology.schema import NodeType, RelationType
from kernel_tools.ontology.tool_layer import ToolSpec

SECTIONS = (
    "definitions",
    "documentation",
    "statements",
    "schema_layer",
    "tool_layer",
    "patches",
    "key",
    "queries",
)

Name = Annotated[str, StringConstraints(min_length=1, max_length=500)]


class AttachmentError(EvoError):
    """An attachment cannot be read, written or adopted."""


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Proof(Strict):
    probe: str
    verdict: Literal["holds", "finds nothing"]


class Definition(Strict):
    """A term with its mapping. Its labels and counts are the reader's data, and are found there."""

    name: Name
    kind: TermKind
    table: str
    sql: str
    aliases: tuple[Name, ...] = ()
    description: str = ""
    origin: Literal["user", "model", "evolution"] = "user"
    extra: dict[str, JsonValue] = {}
    evidence: Proof | None = None

    @property
    def id(self) -> str:
        return defined_id(f"{{{self.table}}}", self.name)


class Revision(Strict):
    """A version of the author's ontology. Its summary stays behind: it may name other sources."""

    version: str
    day: date
    author: Origin
    changed: list[str]


Statement = Constraint | Relation | Supersession | Forgotten
SchemaType = NodeType | RelationType
Question = Entry | SavedQuery
Item = Definition | Documentation | Statement | SchemaType | ToolSpec | Patch | Question


class Contents(Strict):
    format: Literal[1]
    workspace: str | None = None
    """Marks what came wholly from one workspace, which needs nothing from it."""
    tables: dict[str, list[str]] = {}
    definitions: list[Definition] = []
    beside: dict[str, str] = {}
    """The SQL, by id, of the author's definitions that travel outside it, in an Ossie file."""
    documentation: list[Documentation] = []
    statements: list[Annotated[Statement, Field(discriminator="type")]] = []
    schema_layer: list[Annotated[SchemaType, Field(discriminator="type")]] = []
    tool_layer: list[ToolSpec] = []
    patches: list[Patch] = []
    """What evolution has added, each for the backbones that it names or for all."""
    key: list[Entry] = []
    queries: list[SavedQuery] = []
    lineage: list[Revision] = []

    def items(self) -> Iterator[Item]:
        for section in SECTIONS:
            yield from getattr(self, section)

    @property
    def questions(self) -> list[Question]:
        return [*self.key, *self.queries]

    def keeping(self, is_kept: Callable[[Item], bool]) -> "Contents":
        kept = {section: list(filter(is_kept, getattr(self, section))) for section in SECTIONS}
        return self.model_copy(update=kept)

    def says_the_same_as(self, other: "Contents") -> bool:
        return all(getattr(self, part) == getattr(other, part) for part in SECTIONS)


def nothing() -> Contents:
    return Contents(format=1)


def merged(under: Contents, over: Contents) -> Contents:
    """Both, in a stable order. Where they speak of the same thing, `over` stands."""
    sections = {}
    for section in SECTIONS:
        items = {identity(i): i for i in (*getattr(under, section), *getattr(over, section))}
        sections[section] = [items[key] for key in sorted(items)]
    return Contents(
        format=1,
        tables=dict(sorted((under.tables | over.tables).items())),
        beside=under.beside | over.beside,
        lineage=list({each.version: each for each in (*under.lineage, *over.lineage)}.values()),
        **sections,
    )


def identity(item: Item) -> tuple[str, ...]:
    if isinstance(item, Question):
        on = item.on if isinstance(item, SavedQuery) else []
        return (same_words(item.question), *sorted(item.tables), "", *on)
    return (item.id,)


def label(item: Item) -> str:
    match item:
        case Entry():
            return f"the key entry “{item.question}”"
        case SavedQuery():
            return f"the saved query “{item.question}”"
        case Definition():
            return f"the definition of {item.name}"
        case Documentation():
            return f"the documentation of {item.name}"
        case Patch():
            return f"the evolved {item.kind} “{item.name}”"
        case Supersession():
            return f"the supersession of {item.name}"
        case Forgotten():
            return f"the removal of {item.name}"
        case Constraint():
            return f"the constraint {item.sql} on {item.table}"
        case Relation():
            return f"the {item.kind} from {item.source} to {item.target}"
        case ToolSpec():
            return f"the text of the tool {item.name}"
        case _:
            return f"the schema type {item.name}"
