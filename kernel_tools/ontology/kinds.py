"""Records that a question asks for by their kind, many times over."""

from collections.abc import Iterable
from typing import Any, TypeVar

from kernel_tools.ontology.records import Record

Kind = TypeVar("Kind", bound=Record)


class ByKind:
    """It never changes, so what it has sorted out stays true. Other records need a new one."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._records = list(records)
        self._sorted: dict[type, list[Any]] = {}

    def of(self, kind: type[Kind]) -> list[Kind]:
        if kind not in self._sorted:
            # By type, since pydantic's `isinstance` is slow to say no.
            fitting = {each for each in set(map(type, self._records)) if issubclass(each, kind)}
            self._sorted[kind] = [record for record in self._records if type(record) in fitting]
        return list(self._sorted[kind])
