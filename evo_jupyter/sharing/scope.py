"""The tables that an attachment is about."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kernel_tools.ontology.binding import overlap
from kernel_tools.ontology.records import Binding
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table


@dataclass(frozen=True)
class Scope:
    bindings: Sequence[Binding]
    questions: Collection[str] = ()
    """Those that the notebook asks, in the form in which questions are compared."""

    @cached_property
    def names(self) -> dict[str, Binding]:
        return {binding.name: binding for binding in self.bindings}

    def holds(self, tables: Mapping[str, Sequence[str]]) -> bool:
        """These tables are here, by name and by columns."""
        return all(
            name in self.names and overlap(self.names[name].columns, columns) > 0
            for name, columns in tables.items()
        )


def bindings_of(ontology: Ontology, tables: Iterable[Table]) -> list[Binding]:
    return [ontology.binding_of(table).but(columns=table.columns) for table in tables]


def remembered(ontology: Ontology, tables: Mapping[str, Sequence[str]]) -> list[Binding]:
    """The journal's bindings for tables that are not connected just now."""
    known = ontology.bindings()
    fitting = [(overlap(tables[b.name], b.columns), b.id, b) for b in known if b.name in tables]
    return list({b.name: b for fit, _, b in sorted(fitting) if fit}.values())
