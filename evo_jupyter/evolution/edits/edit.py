"""What all edits have in common, and how one becomes a patch."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from inspect import cleandoc
from typing import Annotated, ClassVar

from pydantic import StringConstraints

from evo_jupyter.builder.drafts import Draft
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.overlays import Layer, Patch
from kernel_tools.ontology.records import Amendment, Evidence, Record, Term
from kernel_tools.ontology.search import forms
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe
from kernel_tools.tools.tool import Tool
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, max_length=400)]


class Edit(Tool):
    """A model makes one by calling it as a tool, and reads its docstring to learn how."""

    layer: ClassVar[Layer]

    @classmethod
    def description(cls, ontology: Ontology) -> str:
        return " ".join(cleandoc(cls.__doc__ or "").split())

    @abstractmethod
    def drafted(self, box: Toolbox) -> Patch:
        """Raises an EvoError, which a model may read, if the data does not bear it out."""

    def patch(self, box: Toolbox) -> Patch:
        patch = self.drafted(box)
        box.ontology.validate({patch.id: patch})
        return patch


def make_patch(
    layer: Layer, kind: str, name: str, summary: str, records: Iterable[Record]
) -> Patch:
    """The same change gets the same id, whenever it is proposed and whatever its probes count."""
    parts = tuple({record.id: record for record in records}.values())
    said = sorted(
        part.model_dump_json(exclude={"values", "date"})
        for part in parts
        if not isinstance(part, Evidence)
    )
    digest = sha256("\n".join([*said, summary]).encode()).hexdigest()[:8]
    fields = {"layer": layer, "kind": kind, "name": name, "summary": summary, "records": parts}
    return Patch(id=f"patch/{digest}", at=datetime.now(UTC), **fields)


def joined(patches: Sequence[Patch]) -> Patch:
    """Patches to one layer, as one."""
    ordered = sorted(patches, key=lambda patch: patch.name)
    return make_patch(
        ordered[0].layer,
        " and ".join(sorted({patch.kind for patch in ordered})),
        ", ".join(patch.name for patch in ordered),
        "; ".join(patch.summary for patch in ordered),
        (record for patch in ordered for record in patch.records),
    )


def table_called(box: Toolbox, name: str) -> Table:
    table = next((each for each in box.tables if each.name.lower() == name.lower()), None)
    if table is None:
        raise OntologyError(f"There is no table {name}.")
    box.build(table.name)
    return table


def columns_called(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        if table.column_named(name) is None:
            raise OntologyError(f"{table.name} has no column {name}.")
    return tuple(filter(None, map(table.column_named, names)))


def term_at(box: Toolbox, place: str) -> Term:
    """The term of a `table` or of a `table.column`."""
    if any(table.name.lower() == place.lower() for table in box.tables) or "." not in place:
        term = box.ontology.entity_of(table_called(box, place).name)
    else:
        name, _, column = place.partition(".")
        table = table_called(box, name)
        term = box.ontology.column_term(table.name, *columns_called(table, [column]))
    if term is None:
        raise OntologyError(f"{place} is not in the ontology.")
    return term


def unlearnt_forms(box: Toolbox, term: Term) -> tuple[Words, ...]:
    """Its names without those that evolution added, so that no guess builds on another."""
    amendments = (each for each in box.ontology.authored(Amendment) if each.term == term.id)
    learnt = {alias for amendment in amendments for alias in amendment.aliases}
    return forms(term.but(aliases=tuple(alias for alias in term.aliases if alias not in learnt)))


def place_of(box: Toolbox, term: Term) -> str:
    mapping = box.ontology.meaning(term.id)[1]
    return mapping.table if term.kind == "entity" else f"{mapping.table}.{mapping.sql}"


def draft_on(box: Toolbox, table: Table) -> Draft:
    return Draft(table, box.ontology.binding_of(table).id, "evolution")


def proof_of_data(box: Toolbox, term: Term, key: str) -> Evidence:
    """Whatever is said of a term, there must be data behind it."""
    mapping = box.ontology.meaning(term.id)[1]
    counted = quoted(mapping.columns[0]) if mapping.sql and mapping.columns else "1"
    sql = (
        f"SELECT COUNT(*) FROM (SELECT 1 FROM {quoted(mapping.table)} "
        f"WHERE {counted} IS NOT NULL LIMIT 1)"
    )
    if (result := probe(sql, box.tables)) == (0,):
        raise OntologyError(f"{place_of(box, term)} holds no data.")
    return Evidence(
        id=f"{key}/evidence",
        origin="evolution",
        binding=term.binding,
        term=term.id,
        subject=term.id,
        claim=f"{place_of(box, term)} holds data",
        probe=sql,
        result=result,
        at=datetime.now(UTC),
    )
