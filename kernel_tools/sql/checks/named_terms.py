"""The definitions and rules that bear on a query, and where the query spells them out."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from sqlglot import exp

from kernel_tools.ontology.records import Constraint, Mapping, Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.flow import Field, Flow, Value
from kernel_tools.tools.wording import parsed
from kernel_tools.words import name_words, stem

expression_of = lru_cache(maxsize=1024)(parsed)
"""Shared, so copy it before changing it."""


@dataclass(frozen=True)
class _Learnt:
    revision: int
    definitions: list[tuple[Term, Mapping]]
    rules: list[Constraint]


# Listing records takes time in proportion to the whole ontology.
_learnt: WeakKeyDictionary[Table, _Learnt] = WeakKeyDictionary()


def definitions(inspection: Inspection) -> Iterator[tuple[Term, Mapping]]:
    """What people and models have defined on the query's tables."""
    for table in inspection.query.reads:
        yield from _about(inspection.box.ontology, table).definitions


def rules(inspection: Inspection) -> Iterator[Constraint]:
    for table in inspection.query.reads:
        yield from _about(inspection.box.ontology, table).rules


def is_named(inspection: Inspection, term: Term) -> bool:
    asked = f" {' '.join(inspection.stems)} "
    names = (" ".join(map(stem, name_words(name))) for name in (term.name, *term.aliases))
    return any(f" {name} " in asked for name in names)


def is_spelled_out(flow: Flow, sql: str, within: exp.Expr) -> bool:
    """`within` holds the expression, whatever it calls its tables and columns."""
    wanted = expression_of(sql).unnest()
    shape = _shape(None, wanted)
    return any(_shape(flow, node) == shape for node in within.find_all(type(wanted)))


def is_defined_aggregate(inspection: Inspection, call: exp.Expr) -> bool:
    """A metric may mean to take another table's value once for each of its own rows."""
    shape = _shape(inspection.flow, call)
    return any(
        _shape(None, part) == shape and any(column.table for column in part.find_all(exp.Column))
        for term, mapping in definitions(inspection)
        if term.kind == "metric" and is_named(inspection, term)
        for part in expression_of(mapping.sql).find_all(exp.AggFunc)
    )


def _shape(flow: Flow | None, value: Value) -> Hashable:
    value = flow.settled(value) if flow else value
    if isinstance(value, Field | exp.Column | exp.Identifier):
        return value.name.lower()
    if isinstance(value, exp.Paren):
        return _shape(flow, value.this)
    parts = tuple(_shape(flow, part) for part in value.iter_expressions())
    return value.key, parts or value.sql()


def _about(ontology: Ontology, table: Table) -> _Learnt:
    if ontology.entity_of(table.name) is None:
        return _Learnt(0, [], [])
    known = _learnt.get(table)
    if known is None or known.revision != ontology.revision:
        meanings = (ontology.meaning(t.id) for t in ontology.all(Term) if t.origin != "builder")
        known = _learnt[table] = _Learnt(
            ontology.revision,
            [
                (term, mapping)
                for term, mapping in meanings
                if mapping.table == table.name and mapping.sql
            ],
            [rule for rule in ontology.all(Constraint) if rule.table == table.name],
        )
    return known
