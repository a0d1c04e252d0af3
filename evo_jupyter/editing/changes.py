"""The user's own changes to the ontology: define, forget and roll back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from evo_jupyter.builder.definitions import draft_definition
from evo_jupyter.evolution.revisions import superseding, with_codes
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.overlays import REPAIR, Patch
from kernel_tools.ontology.patches import AnyRecord, Version
from kernel_tools.ontology.records import (
    Amendment,
    Content,
    Evidence,
    Forgotten,
    Mapping,
    Relation,
    Supersession,
    Term,
)
from kernel_tools.ontology.schema import terms_of
from kernel_tools.ontology.search import normal
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.supersession.lookup import sources_named, tracked_tables
from kernel_tools.sources.documents.tables import PassageTable
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words

Writes = dict[str, AnyRecord | None]


def define(box: Toolbox, name: str, sql: str, table: str | None, aliases: Sequence[str]) -> Version:
    ontology = box.ontology
    # A README must not make `title` a column of two tables.
    data = [each for each in box.tables if not isinstance(each, PassageTable)]
    draft = draft_definition(replace(box, tables=data), name, sql, table, aliases)
    # The name keeps one meaning among joined tables. Unrelated frames may each have their own.
    replaced = [
        term
        for term in ontology.authored(Term)
        if _same(term.name, name)
        and (term.binding == draft.binding or _is_related(ontology, term, draft.table.name))
    ]
    gone = _with_what_hangs_on(ontology, replaced)
    earlier = [record for record in ontology.own(Content) if record.id in gone]
    if _statements(earlier) == _statements(draft.records):
        # Re-running a notebook must not lengthen the history, nor clear a drift unseen.
        return ontology.journal.history()[-1]
    writes = _removal(ontology, gone)
    writes |= {record.id: record for record in with_codes(box, draft).records}  # type: ignore[misc]
    term = next(record for record in draft.records if isinstance(record, Term))
    mapping = next(record for record in draft.records if isinstance(record, Mapping))
    for old in (each for each in earlier if isinstance(each, Mapping) and each.sql != mapping.sql):
        edge = superseding(box, old, term, "user")
        writes[edge.id] = edge
    proof = next(record for record in draft.records if isinstance(record, Evidence))
    # A mistyped value would give a zero in every answer, and no check doubts a definition.
    empty = "" if proof.result[-1] else ", which finds nothing in your data"
    return commit(ontology, writes, f"Defined {name} = {mapping.sql} on {draft.table.name}{empty}")


def forget(box: Toolbox, name: str) -> Version:
    """Forget a definition, else a supersession, an alias, or what the builder found."""
    ontology = box.ontology
    box.build(name)
    here = [term for term in ontology.own(Term) if ontology.get(term.id, Term)]
    bound = {ontology.binding_of(table).id for table in box.tables}
    for terms in (here, [t for t in ontology.own(Term) if t.binding in bound or not box.tables]):
        if defined := [term for term in terms if _same(term.name, name)]:
            gone = _with_what_hangs_on(ontology, defined)
            gone |= {e.id for e in ontology.own(Supersession) if {e.old.id, e.by.id} & gone}
            return commit(ontology, _removal(ontology, gone), f"Forgot {name}")
    if evolved := [p.id for p in ontology.patches() if _is_called(p, name)]:
        return commit(ontology, dict.fromkeys(evolved), f"Forgot {name}")
    if edge := _supersession_called(box, name):
        return commit(ontology, {edge.id: None}, f"Forgot the supersession of {edge.name}")
    if aliased := [term for term in here if any(_same(alias, name) for alias in term.aliases)]:
        kept = (t.but(aliases=tuple(a for a in t.aliases if not _same(a, name))) for t in aliased)
        return commit(ontology, {term.id: term for term in kept}, f"Forgot the alias {name}")
    built: list[Term | Relation] = [*ontology.all(Term), *ontology.all(Relation)]
    found = {
        record.id: label
        for record in built
        for label, *others in [_labels(ontology, record)]
        if any(_same(each, name) for each in (label, *others))
    }
    found = {key: label for key, label in found.items() if label.lower() == name.lower()} or found
    if len(found) != 1:
        choices = ", ".join(sorted(found.values())[:8])
        raise OntologyError(
            f"{name} could be any of {choices}. Say which."
            if found
            else f"Nothing is called {name}."
        )
    ((target, label),) = found.items()
    marker = Forgotten(id=f"forgotten/{target}", target=target, name=label)
    return commit(ontology, {marker.id: marker}, f"Forgot {label}")


def is_defined(ontology: Ontology, name: str) -> bool:
    return any(_same(term.name, name) for term in ontology.own(Term))


def roll_back(ontology: Ontology, version: str) -> Version:
    """Append the inverse of everything since `version`."""
    journal = ontology.journal
    history = journal.history()
    target = journal.version(version)
    undone = [each.summary for each in history[history.index(target) + 1 :]]
    changes = journal.diff(history[-1].id, target.id).changes
    summary = f"Rolled back to {target.id}, undoing: {'; '.join(undone)}"
    # What the journal held before was valid then, whichever tables are here now.
    made = journal.commit({change.id: change.after for change in changes}, "user", summary)
    if made is None:
        raise OntologyError(f"The ontology is already as it was at {target.id}.")
    ontology.sync()
    return made


def commit(ontology: Ontology, writes: Writes, summary: str) -> Version:
    return ontology.commit(writes, "user", summary) or ontology.journal.history()[-1]


def _with_what_hangs_on(ontology: Ontology, terms: Iterable[Term]) -> set[str]:
    ids = {term.id for term in terms}
    return ids | {r.id for r in ontology.own(Content) if ids.intersection(terms_of(r))}


def _removal(ontology: Ontology, ids: set[str]) -> Writes:
    """Of these records, whether they stand alone or in a patch."""
    writes: Writes = dict.fromkeys(sorted(ids))
    for patch in ontology.patches():
        kept = tuple(record for record in patch.records if record.id not in ids)
        if kept != patch.records:
            writes[patch.id] = patch.but(records=kept) if kept else None
    return writes


def _statements(records: Iterable[Content]) -> dict[str, Content]:
    return {record.id: record for record in records if not isinstance(record, Evidence | Amendment)}


def _is_called(patch: Patch, name: str) -> bool:
    names = patch.name.split(", ") if patch.kind != REPAIR else []
    return name == patch.label or any(_same(each, name) for each in names)


def _supersession_called(box: Toolbox, name: str) -> Supersession | None:
    """It goes by "OLD by NEW", or by any name of the old source."""
    edges = box.ontology.own(Supersession)
    named = {each.id for each in sources_named(box, name, tracked_tables(box))} if edges else set()
    found = [edge for edge in edges if edge.old.id in named]
    return next(iter(found or (edge for edge in edges if _same(edge.name, name))), None)


def _labels(ontology: Ontology, record: Term | Relation) -> list[str]:
    """What picks out this record alone, then the shorter names it goes by."""
    if isinstance(record, Relation):
        join = record.join
        return [str(join), f"join {join.table} {join.to_table}"] if join else [record.id]
    _, mapping = ontology.meaning(record.id)
    if record.kind == "entity":
        return [mapping.table, record.name]
    return [f"{mapping.table}.{record.name}", record.name]


def _is_related(ontology: Ontology, term: Term, table: str) -> bool:
    is_here = ontology.get(term.id, Term)
    return bool(is_here and ontology.join_paths(ontology.meaning(term.id)[1].table, table))


def _same(a: str, b: str) -> bool:
    return normal(name_words(a)) == normal(name_words(b))
