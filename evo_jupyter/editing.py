"""The user's own changes to the ontology: define, forget and roll back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from evo_jupyter.builder.definitions import draft_definition
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.patches import AnyRecord, Version
from kernel_tools.ontology.records import (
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
        for term in ontology.all(Term)
        if term.origin != "builder"
        and _same(term.name, name)
        and _related(ontology, ontology.meaning(term.id)[1].table, draft.table.name)
    ]
    writes = _removal(ontology, replaced)
    earlier = {record.id: record for record in ontology.own(Content) if record.id in writes}
    unchanged = len(earlier) == len(draft.records) and all(
        isinstance(record, Evidence) or earlier.get(record.id) == record for record in draft.records
    )
    if unchanged:
        # Re-running a notebook must not lengthen the history.
        return ontology.journal.history()[-1]
    writes |= {record.id: record for record in draft.records}  # type: ignore[misc]
    mapping = next(record for record in draft.records if isinstance(record, Mapping))
    return commit(ontology, writes, f"Defined {name} = {mapping.sql} on {draft.table.name}")


def forget(box: Toolbox, name: str) -> Version:
    """Forget a definition, else a supersession, an alias, or what the builder found."""
    ontology = box.ontology
    box.build(name)
    here = [term for term in ontology.own(Term) if ontology.get(term.id, Term)]
    for terms in (here, [] if box.tables else ontology.own(Term)):
        if defined := [term for term in terms if _same(term.name, name)]:
            writes = _removal(ontology, defined)
            edges = (e.id for e in ontology.own(Supersession) if {e.old.id, e.by.id} & {*writes})
            return commit(ontology, writes | dict.fromkeys(edges), f"Forgot {name}")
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


def _removal(ontology: Ontology, terms: Iterable[Term]) -> Writes:
    ids = {term.id for term in terms}
    hanging = (r.id for r in ontology.own(Content) if ids.intersection(terms_of(r)))
    return dict.fromkeys([*ids, *hanging])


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


def _related(ontology: Ontology, a: str, b: str) -> bool:
    return a == b or bool(ontology.join_paths(a, b))


def _same(a: str, b: str) -> bool:
    return normal(name_words(a)) == normal(name_words(b))
