"""Collects what this workspace knows about some tables, and nothing about any other."""

import hashlib
import platform
from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from evo_jupyter.evolution.key.entries import Entry, Key, same_words
from evo_jupyter.replay.saved import SavedQuery
from evo_jupyter.sharing.contents import Contents, Definition, Proof, Statement
from evo_jupyter.sharing.evolved import is_found_again, repaired, travelling_patches
from evo_jupyter.sharing.portable import Renaming, subjects
from evo_jupyter.sharing.scope import Scope
from kernel_tools.errors import QueryError
from kernel_tools.ontology import records
from kernel_tools.ontology.documentation import Documentation, by_binding
from kernel_tools.ontology.ids import mapping_id
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.records import Binding, Evidence, Record, Supersession, Term
from kernel_tools.ontology.schema import NodeType, RelationType
from kernel_tools.ontology.store import Ontology
from kernel_tools.ontology.tool_layer import ToolSpec
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.query import ONTOLOGY_DIALECT


def gather(ontology: Ontology, key: Key, scope: Scope) -> Contents:
    outward = Renaming.outward(scope.bindings)
    own = repaired(ontology)
    return Contents(
        format=1,
        definitions=list(definitions_among(own, scope)),
        documentation=list(_documentation(ontology, scope)),
        statements=[
            outward.record(record)
            for record in own.values()
            if isinstance(record, Statement)
            and not is_found_again(record)
            and not (isinstance(record, Supersession) and record.old.kind == "absent")
            and all(map(outward.covers, subjects(record)))
        ],
        schema_layer=[*ontology.written(NodeType), *ontology.written(RelationType)],
        tool_layer=ontology.written(ToolSpec),
        patches=list(travelling_patches(ontology, scope)),
        key=[made for entry in key.questions if (made := _travelling(entry, key, scope))],
        # Nothing lists the values that a model may have written into its Python.
        queries=[
            s for s in saved_in(ontology.journal, scope) if (s.sql or s.choices) and not s.python
        ],
    )


def saved_in(journal: Journal, scope: Scope) -> list[SavedQuery]:
    """Oldest first. It needs no live tables, and it includes "wrong" marks."""
    every = map(SavedQuery.model_validate_json, reversed(journal.saved_queries().values()))
    return [saved for saved in every if scope.holds(saved.tables)]


def workspace_mark(journal: Journal) -> str | None:
    """A copy of the workspace gets another mark, since the two may grow apart."""
    for first in journal.history()[:1]:
        place = f"{first.id} {first.at} {platform.node()} {journal.path}"
        return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:12]
    return None


def tables_read_by(sql: str) -> set[str]:
    """In lower case, and none if it is no query."""
    for dialect in (ONTOLOGY_DIALECT, "sqlite"):
        try:
            tree = parse_query(sql, dialect)
        except QueryError:
            continue
        made = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        return {table.name.lower() for table in tree.find_all(exp.Table) if table.name} - made
    return set()


def definitions_among(own: Mapping[str, Record], scope: Scope) -> Iterator[Definition]:
    tables = {binding.id: binding for binding in scope.bindings}
    for term in own.values():
        mapping, proof = own.get(mapping_id(term.id)), own.get(f"{term.id}/evidence")
        if not (isinstance(term, Term) and isinstance(mapping, records.Mapping)):
            continue
        if term.binding in tables:
            yield Definition(
                **term.model_dump(
                    include={"name", "kind", "aliases", "description", "origin", "extra"}
                ),
                table=tables[term.binding].name,
                sql=mapping.sql,
                evidence=proof_of(proof) if isinstance(proof, Evidence) else None,
            )


def proof_of(evidence: Evidence) -> Proof:
    return Proof(probe=evidence.probe, verdict="holds" if evidence.result[-1] else "finds nothing")


def _documentation(ontology: Ontology, scope: Scope) -> Iterator[Documentation]:
    """One record a table. A join to a table that stays behind would give that table away."""
    documented = by_binding(ontology.written(Documentation))
    for binding in scope.bindings:
        if said := documented.get(binding.id):
            joins = tuple(each for each in said.references if each.to_table in scope.names)
            place = f"{{{binding.name}}}"
            yield said.but(
                id=f"{place}/documentation", binding=place, name=binding.name, references=joins
            )


def _travelling(entry: Entry, key: Key, scope: Scope) -> Entry | None:
    """Literal rows, a query that lists findings, and the expected signals are all results."""
    if not entry.can_answer:
        return None
    tables = entry.tables
    if entry.sql and not tables:
        read = tables_read_by(entry.sql)
        tables = _columns([b for b in scope.bindings if b.name.lower() in read])
        if len(tables) != len(read):
            return None
    elif entry.unknown and same_words(entry.question) in scope.questions:
        # It lists every table that was there, scratch frames too.
        shared = {name: columns for name, columns in tables.items() if name in scope.names}
        tables = shared if tables else _columns(scope.bindings)
    if not tables or not scope.holds(tables):
        return None
    today = entry.today or key.today
    return Entry(
        question=entry.question, sql=entry.sql, unknown=entry.unknown, today=today, tables=tables
    )


def _columns(bindings: Sequence[Binding]) -> dict[str, list[str]]:
    return {binding.name: list(binding.columns) for binding in bindings}
