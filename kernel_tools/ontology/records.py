"""The Content layer: terms, and the mappings, constraints and evidence attached to them.

All SQL in a record is written in DuckDB's dialect and transpiled where it runs.
"""

from datetime import date as Date
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from kernel_tools.sql.names import quoted

Origin = Literal["builder", "model", "evolution", "user"]
TermKind = Literal["entity", "key", "measure", "dimension", "time", "metric", "filter"]
ValueType = Literal[
    "integer", "number", "text", "boolean", "date", "timestamp", "duration", "other"
]
Cardinality = Literal["many_to_one", "one_to_one"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    origin: Origin = "builder"
    extra: dict[str, JsonValue] = {}
    """Fields that the Schema layer adds to the built-in ones."""

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Binding(Record):
    """A table as the ontology knows it: by its name and its columns together."""

    type: Literal["Binding"] = "Binding"
    name: str
    columns: tuple[str, ...]


class Content(Record):
    binding: str
    """The id of the Binding whose table this record is about."""


class Term(Content):
    type: Literal["Term"] = "Term"
    name: str
    kind: TermKind
    aliases: tuple[str, ...] = ()
    description: str = ""


class Amendment(Content):
    """More about a term that is not its author's to replace, such as one of the builder's."""

    type: Literal["Amendment"] = "Amendment"
    term: str
    aliases: tuple[str, ...] = ()
    description: str = ""

    def applied_to(self, term: Term) -> Term:
        return term.but(
            aliases=tuple(dict.fromkeys([*term.aliases, *self.aliases])),
            description=self.description or term.description,
            extra=term.extra | self.extra,
        )


class Node(Content):
    """A node of a type that the Schema layer has added. Its fields are in `extra`."""

    type: Literal["Node"] = "Node"
    node_type: str
    term: str


class Mapping(Content):
    """Where a term is in the data. An entity maps to its table's rows and has no SQL."""

    type: Literal["Mapping"] = "Mapping"
    term: str
    table: str
    sql: str = ""
    columns: tuple[str, ...] = ()
    """The columns that `sql` reads; for an entity, those that name one of its rows."""
    value_type: ValueType = "other"
    values: tuple[str, ...] = ()
    """Category labels. Never filled for a private column."""
    private: bool = False
    """Looks personal or secret, so its values are kept from models and from the journal."""


class Constraint(Content):
    """A rule about a term: `unique` lists key columns, `required` is a filter it always needs."""

    type: Literal["Constraint"] = "Constraint"
    term: str
    kind: Literal["unique", "required"]
    table: str
    sql: str
    columns: tuple[str, ...] = ()
    description: str = ""


class Evidence(Content):
    """A probe that can be run again, with what it returned and when."""

    type: Literal["Evidence"] = "Evidence"
    term: str
    subject: str
    """The record that it supports: the term itself, or one of its constraints or relations."""
    claim: str
    probe: str
    result: tuple[int, ...]
    at: datetime


class Join(BaseModel):
    """Rows of `table` point at single rows of `to_table`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    cardinality: Cardinality
    declared: bool = False
    total: bool = True
    """Every row of `table` finds its match."""

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.columns, self.to_columns, strict=True))

    @property
    def sql(self) -> str:
        child, parent = quoted(self.table), quoted(self.to_table)
        return " AND ".join(f"{child}.{quoted(a)} = {parent}.{quoted(b)}" for a, b in self.pairs)

    @property
    def shape(self) -> str:
        return self.cardinality.replace("_", "-")

    def __str__(self) -> str:
        return " AND ".join(f"{self.table}.{a} = {self.to_table}.{b}" for a, b in self.pairs)


class Relation(Content):
    """An edge between two terms. Between entities it carries their join."""

    type: Literal["Relation"] = "Relation"
    kind: str
    source: str
    target: str
    join: Join | None = None


class Replaceable(BaseModel):
    """Something that can be superseded, or can supersede."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    """That of its term; for a row, that of its table's entity and then its key."""
    kind: Literal["table", "term", "record", "document", "absent"]
    """`absent` is what the data names but does not hold."""
    name: str
    table: str = ""
    key: str = ""
    status: str = ""


class Supersession(Record):
    """`by` replaces `old`. Only the user's are journalled: the rest are read from the data."""

    type: Literal["Supersession"] = "Supersession"
    old: Replaceable
    by: Replaceable
    date: Date | None = None
    reason: str = ""
    partial: bool = False
    proposed: bool = False

    @property
    def name(self) -> str:
        return f"{self.old.name} by {self.by.name}"

    @property
    def final(self) -> bool:
        """It takes the old one out of force."""
        return not (self.partial or self.proposed)


class Forgotten(Record):
    """Keeps a record out, so that the builder does not bring it back."""

    type: Literal["Forgotten"] = "Forgotten"
    origin: Origin = "user"
    target: str
    name: str


class Adoption(Record):
    """What adopting an attachment added outside the ontology, so that a rollback can undo it."""

    type: Literal["Adoption"] = "Adoption"
    origin: Origin = "user"
    name: str
    key: tuple[dict[str, JsonValue], ...] = ()
    queries: tuple[dict[str, JsonValue], ...] = ()
