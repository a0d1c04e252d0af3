"""What another tool's files say about a table. The builder takes it in, and proves its claims."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from kernel_tools.ontology.records import Origin, Record

Each = TypeVar("Each")


class Meaning(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    description: str = ""
    aliases: tuple[str, ...] = ()
    private: bool = False
    """It can make a column private, and never public."""

    def __or__(self, later: "Meaning") -> "Meaning":
        return Meaning(
            description=later.description or self.description,
            aliases=_once((*self.aliases, *later.aliases)),
            private=self.private or later.private,
        )


class Reference(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]


class Documentation(Record):
    type: Literal["Documentation"] = "Documentation"
    origin: Origin = "user"
    binding: str
    name: str
    """That of its table."""
    table: Meaning = Meaning()
    columns: dict[str, Meaning] = Field(default_factory=dict)
    keys: tuple[tuple[str, ...], ...] = ()
    references: tuple[Reference, ...] = ()

    def __or__(self, later: "Documentation") -> "Documentation":
        columns = {c: self.columns.get(c, Meaning()) | m for c, m in later.columns.items()}
        return self.but(
            table=self.table | later.table,
            columns=self.columns | columns,
            keys=_once((*self.keys, *later.keys)),
            references=_once((*self.references, *later.references)),
        )


class Import(Record):
    """What loading a file or a folder defined, which tells it from what the user has defined."""

    type: Literal["Import"] = "Import"
    origin: Origin = "user"
    name: str
    definitions: dict[str, str] = Field(default_factory=dict)
    """The SQL of each term, by its id."""


def by_binding(records: Iterable[Documentation]) -> dict[str, Documentation]:
    """Several files may speak of one table."""
    merged: dict[str, Documentation] = {}
    for record in records:
        earlier = merged.get(record.binding)
        merged[record.binding] = earlier | record if earlier else record
    return merged


def _once(items: Iterable[Each]) -> tuple[Each, ...]:
    return tuple(dict.fromkeys(items))
