"""Brings a table's documentation into what the builder finds. Keys and joins are still proven."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from evo_jupyter.builder.columns import draft_key
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.join_candidates import Candidate, Grounds
from evo_jupyter.builder.joins import ProvenJoin
from evo_jupyter.builder.naming import distinct_names
from kernel_tools.ontology import records
from kernel_tools.ontology.documentation import Documentation, Meaning
from kernel_tools.ontology.ids import column_id, entity_id
from kernel_tools.ontology.records import Constraint, Content, Join, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.uniqueness import needs_a_vast_scan, uniqueness
from kernel_tools.words import name_words, words

_MAX_CALLED = 12
_MAX_PHRASE_WORDS = 10
_REMARK = re.compile(r" ?\([^()]*\)")
_BREAK = re.compile(r"[.,;:=]")


def draft_documentation(draft: Draft, said: Documentation) -> None:
    meanings = {column_id(draft.binding, name): meaning for name, meaning in said.columns.items()}
    meanings[entity_id(draft.binding)] = said.table
    identifying = chain(
        *(k for k in said.keys if len(k) == 1), *(r.columns for r in said.references)
    )
    keys = {column_id(draft.binding, name) for name in identifying}
    draft.records = [_documented(record, meanings, keys) for record in draft.records]
    if not any(isinstance(record, Constraint) for record in draft.records):
        _draft_first_key(draft, said)


def documented_joins(
    table: Table, said: Documentation | None, tables: Mapping[str, Table]
) -> Iterator[Candidate]:
    for reference in said.references if said else ():
        own, other, theirs = reference.columns, tables.get(reference.to_table), reference.to_columns
        fits = _has(table, own) and len(own) == len(theirs) and (table, own) != (other, theirs)
        if fits and other and _has(other, theirs):
            yield Candidate(table, own, other, theirs, Grounds.DECLARED)


def tables_called(ontology: Ontology, text: str) -> list[str]:
    """Those that `text` most fully names by a documented name or a definition on them."""
    said = set(normal(name_words(text)))
    terms = {term.id: term for term in ontology.authored(Term)}
    names = [
        (mapping.table, form)
        for mapping in ontology.authored(records.Mapping)
        if mapping.term in terms
        for form in forms(terms[mapping.term])
    ]
    for each in ontology.documentation.values():
        aliases = (a for meaning in (each.table, *each.columns.values()) for a in meaning.aliases)
        names += ((each.name, normal(name_words(alias))) for alias in aliases)
    found = ((len(said.intersection(form)), len(form), table) for table, form in names)
    fits = sorted(
        (-shared / size, -shared, t) for shared, size, t in found if 0 < size <= 2 * shared
    )
    return list(dict.fromkeys(table for *_, table in fits))[:_MAX_CALLED]


def reconciled(
    proven: Sequence[ProvenJoin], documented: Mapping[Table, Documentation | None]
) -> Iterator[ProvenJoin]:
    """The builder's joins, with what the documentation of their tables settles about them."""
    for each in proven:
        join, said = each.join, documented[each.candidate.table]
        if said is None:
            yield each
        elif not any(_restates(join, other.join, said) for other in proven):
            # One child each so far makes a join one-to-one only if that is declared to hold.
            table, key = each.candidate.table, join.columns
            is_keyed = (
                key in said.keys and not needs_a_vast_scan(table, key) and uniqueness(table, key)
            )
            single = join.model_copy(update={"cardinality": "one_to_one"})
            yield replace(each, join=single) if is_keyed else each


def _restates(join: Join, other: Join, said: Documentation) -> bool:
    """With more columns than a documented join needs, it would be a second way to the same row."""
    return (
        (join.table, join.to_table) == (other.table, other.to_table)
        and set(other.columns) < set(join.columns)
        and any((r.columns, r.to_table) == (other.columns, other.to_table) for r in said.references)
    )


def _documented(record: Content, meanings: Mapping[str, Meaning], keys: set[str]) -> Content:
    if isinstance(record, Term):
        meaning = meanings.get(record.id, Meaning())
        is_quantity = record.kind == "measure" and record.id not in keys
        phrase = _as_a_name(meaning.description) if is_quantity else ""
        return record.but(
            aliases=distinct_names([record.name, *record.aliases, *meaning.aliases, phrase])[1],
            description=meaning.description or record.description,
            kind="key" if record.id in keys and record.kind == "measure" else record.kind,
        )
    if isinstance(record, records.Mapping) and meanings.get(record.term, Meaning()).private:
        return record.but(private=True, values=())
    return record


def _as_a_name(description: str) -> str:
    """People ask for a quantity in the words that describe it, if those are one short phrase."""
    phrase = _REMARK.sub("", description).rstrip(". ")
    is_one_phrase = len(words(phrase)) <= _MAX_PHRASE_WORDS and not _BREAK.search(phrase)
    return phrase if is_one_phrase else ""


def _draft_first_key(draft: Draft, said: Documentation) -> None:
    table = draft.table
    for key in (key for key in said.keys if _has(table, key) and not needs_a_vast_scan(table, key)):
        proof = uniqueness(table, key)
        if proof and proof.filled == table.profile.rows:
            draft_key(draft, key)
            return


def _has(table: Table, columns: tuple[str, ...]) -> bool:
    return bool(columns) and set(columns) <= set(table.columns)
