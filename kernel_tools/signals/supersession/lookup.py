"""The table, definition, document or record that a phrase names."""

import re
from collections.abc import Iterable, Iterator

from kernel_tools.ontology.records import Replaceable, Term
from kernel_tools.ontology.search import forms
from kernel_tools.signals.supersession.declared import may_declare
from kernel_tools.signals.supersession.registers import Register, Row, register_of
from kernel_tools.sources.base import Table
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words, singulars, stem, word_set, words

_QUOTES = "\"'`“”‘’「」 "
_TABLE_NOUNS = word_set("table frame dataframe dataset source")
_TERM_NOUNS = word_set("definition metric term filter dimension column of")
_ROW_NOUNS = word_set("record row number no")
DOCUMENT_NOUNS = word_set(
    "document documentation doc page file adr decision rfc policy runbook guide note handbook wiki"
    " manual"
)


def sources_named(box: Toolbox, phrase: str, tables: Iterable[Table]) -> list[Replaceable]:
    """Exact names only, and of the first kind that has any. Rows are sought in `tables`."""
    found = _tables(box, phrase) or _terms(box, phrase)
    return found or [
        register.source(row)
        for register in _registers(box, tables)
        for row in _rows(register, phrase)
    ]


def rows_titled_with(box: Toolbox, phrase: str, tables: Iterable[Table]) -> list[Replaceable]:
    """The rows whose name holds every word of the phrase."""
    found = []
    for register in _registers(box, tables):
        wanted = {stem(word) for word in words(_without(phrase, _nouns(register))[-1])}
        rows = register.rows.values() if wanted else ()
        found += [register.source(r) for r in rows if wanted <= set(map(stem, words(r.label)))]
    return found


def tracked_tables(box: Toolbox) -> list[Table]:
    """Those whose rows can be expected to be marked when they are replaced."""
    with_edges = box.ontology.successions.tables()
    return [table for table in box.built if table.name in with_edges or may_declare(table)]


def table_source(box: Toolbox, table: Table) -> Replaceable | None:
    entity = box.ontology.entity_of(table.name)
    if entity is None:
        return None
    return Replaceable(id=entity.id, kind="table", name=table.name, table=table.name)


def _tables(box: Toolbox, phrase: str) -> list[Replaceable]:
    tables = [*box.tables, *box.set_aside]
    for name in _without(phrase, _TABLE_NOUNS):
        exact = [table for table in tables if table.name.lower() == name.lower()]
        alike = exact or [table for table in tables if name_words(table.name) == name_words(name)]
        if found := [source for table in alike if (source := table_source(box, table))]:
            return found
    return []


def _terms(box: Toolbox, phrase: str) -> list[Replaceable]:
    for name in _without(phrase, _TERM_NOUNS):
        terms: list[Term] = [term for term in terms_named(box, name) if term.kind != "entity"]
        terms = [term for term in terms if term.origin != "builder"] or terms
        terms = [term for term in terms if words(term.name) == words(name)] or terms
        if terms:
            homes = (box.ontology.meaning(term.id)[1].table for term in terms)
            return [
                Replaceable(id=term.id, kind="term", name=term.name, table=home)
                for term, home in zip(terms, homes, strict=True)
            ]
    return []


def _registers(box: Toolbox, tables: Iterable[Table]) -> Iterator[Register]:
    return filter(None, (register_of(box.ontology, table) for table in tables))


def _rows(register: Register, phrase: str) -> list[Row]:
    nouns = _nouns(register)
    for name in _without(phrase, nouns):
        rows = register.keyed(name) or register.named(name) or register.numbered(name, nouns)
        cited, _, label = name.partition(": ")
        if rows := rows or (register.numbered(cited, nouns) if label else []):
            return rows
    return []


def _nouns(register: Register) -> frozenset[str]:
    own = {word for form in forms(register.entity) for word in form}
    return _ROW_NOUNS | own | (DOCUMENT_NOUNS if register.holds_documents else set())


def _without(phrase: str, nouns: frozenset[str]) -> list[str]:
    """The phrase, then ever less of it: `the thread "Retry"`, `thread "Retry"`, `Retry`."""

    def is_spare(part: str) -> bool:
        return (nouns | {"the", "our", "old"}).issuperset(singulars(words(part)))

    parts = re.split(r"\s+", phrase.strip())
    shorter = [parts]
    while len(parts) > 1 and (is_spare(parts[0]) or is_spare(parts[-1])):
        if is_spare(parts[-1]):
            shorter.append(parts[:-1])
        parts = parts[1:] if is_spare(parts[0]) else parts[:-1]
        shorter.append(parts)
    return [" ".join(each).strip(_QUOTES) for each in sorted(shorter, key=len, reverse=True)]
