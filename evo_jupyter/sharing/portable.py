"""Carries ids between workspaces, which may know one table by different bindings."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from pydantic import BaseModel

from evo_jupyter.sharing.contents import Statement
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import Binding, Constraint, Forgotten, Record, Supersession, Term
from kernel_tools.ontology.schema import terms_of
from kernel_tools.ontology.tool_layer import QueryTool

Model = TypeVar("Model", bound=BaseModel)

_ID_FIELDS = ("id", "binding", "term", "subject", "source", "target")
_BINDING = re.compile(r"#[0-9a-f]{6}/")
_PLACEHOLDER = re.compile(r"(?<![^/])\{(.+?)\}(?![^/])")


class Renaming:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._pattern = re.compile(rf"(?<![^/])(?:{'|'.join(map(re.escape, names))})(?![^/])")

    @classmethod
    def outward(cls, bindings: Iterable[Binding]) -> "Renaming":
        return cls({binding.id: f"{{{binding.name}}}" for binding in bindings})

    @classmethod
    def inward(cls, bindings: Iterable[Binding]) -> "Renaming":
        return cls({f"{{{binding.name}}}": binding.id for binding in bindings})

    def covers(self, key: str) -> bool:
        """The id names these tables only. That of a join names two."""
        return bool(self._names and self._pattern.match(key)) and not _BINDING.search(self.id(key))

    def id(self, key: str) -> str:
        return self._pattern.sub(lambda match: self._names.get(match[0], match[0]), key)

    def record(self, record: Model) -> Model:
        changes: dict[str, object] = {
            field: self.id(value) for field, value in vars(record).items() if field in _ID_FIELDS
        }
        if isinstance(record, Supersession):
            changes |= {"old": self.record(record.old), "by": self.record(record.by)}
        if isinstance(record, Patch):
            changes["records"] = tuple(map(self.record, record.records))
        return record.model_copy(update=changes)


def subjects(record: Record) -> tuple[str, ...]:
    """The ids of what it speaks of."""
    match record:
        case Supersession():
            return (record.old.id, record.by.id)
        case Forgotten():
            return (record.target,)
        case Term():
            return (record.id,)
        case Patch():
            return tuple(key for part in record.records for key in subjects(part))
        case _:
            return terms_of(record)


def tables_in(record: Record) -> set[str]:
    if isinstance(record, Documentation):
        return {record.name}
    parts = record.records if isinstance(record, Patch) else ()
    read = {name for part in parts if isinstance(part, QueryTool) for name in part.tables}
    return read | {name for key in subjects(record) for name in _PLACEHOLDER.findall(key)}


def under_its_own_id(statement: Statement) -> Statement:
    """An id of the author's choosing could take the place of any other record."""
    if isinstance(statement, Supersession | Forgotten):
        key = f"{statement.type.lower()}/{subjects(statement)[0]}"
    else:
        rest = statement.sql if isinstance(statement, Constraint) else statement.target
        key = f"{subjects(statement)[0]}/{statement.kind}/{rest}"
    return statement.but(
        id=key, origin="user" if statement.origin == "builder" else statement.origin
    )
