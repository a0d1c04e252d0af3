"""Collects the records about one table, and gives each its id."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from evo_jupyter.builder.naming import distinct_names
from kernel_tools.ontology.ids import mapping_id
from kernel_tools.ontology.records import (
    Constraint,
    Content,
    Evidence,
    Join,
    Mapping,
    Origin,
    Relation,
    Term,
    TermKind,
)
from kernel_tools.sources.base import Table


class Draft:
    def __init__(self, table: Table, binding: str, origin: Origin = "builder") -> None:
        self.table = table
        self.binding = binding
        self.records: list[Content] = []
        self._common: dict[str, Any] = {"binding": binding, "origin": origin}

    def term(
        self, key: str, kind: TermKind, names: Sequence[str], description: str = "", **mapped: Any
    ) -> None:
        name, aliases = distinct_names(names)
        common = self._common
        self.records += [
            Term(id=key, name=name, kind=kind, aliases=aliases, description=description, **common),
            Mapping(id=mapping_id(key), term=key, table=self.table.name, **mapped, **common),
        ]

    def constraint(self, term: str, kind: str, sql: str, **rest: Any) -> str:
        key = f"{term}/{kind}/{sql}"
        fields = {"kind": kind, "table": self.table.name, **rest, **self._common}
        self.records.append(Constraint(id=key, term=term, sql=sql, **fields))
        return key

    def relation(self, kind: str, source: str, target: str, join: Join | None = None) -> str:
        key = f"{source}/{kind}/{target}" + (f"/{','.join(join.columns)}" if join else "")
        self.records.append(
            Relation(id=key, kind=kind, source=source, target=target, join=join, **self._common)
        )
        return key

    def evidence(
        self, term: str, claim: str, probe: str, result: Sequence[int], subject: str | None = None
    ) -> None:
        subject = subject or term
        self.records.append(
            Evidence(
                id=f"{subject}/evidence",
                term=term,
                subject=subject,
                claim=claim,
                probe=probe,
                result=tuple(result),
                at=datetime.now(UTC),
                **self._common,
            )
        )
