"""Carries ids between workspaces, which may know one table by different bindings."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from pydantic import BaseModel

from evo_jupyter.sharing.contents import Statement
from kernel_tools.ontology.records import Binding, Forgotten, Supersession
from kernel_tools.ontology.schema import terms_of

Model = TypeVar("Model", bound=BaseModel)

_ID_FIELDS = ("id", "binding", "term", "source", "target")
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
        return record.model_copy(update=changes)


def subjects(statement: Statement) -> tuple[str, ...]:
    """The ids of what it speaks of."""
    if isinstance(statement, Supersession):
        return (statement.old.id, statement.by.id)
    return (statement.target,) if isinstance(statement, Forgotten) else terms_of(statement)


def tables_in(statement: Statement) -> set[str]:
    return {name for key in subjects(statement) for name in _PLACEHOLDER.findall(key)}
