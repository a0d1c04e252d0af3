"""Which content records hold for today's tables."""

from collections.abc import Iterable
from collections.abc import Mapping as Lookup

from kernel_tools.ontology.records import (
    Amendment,
    Constraint,
    Content,
    Evidence,
    Forgotten,
    Mapping,
    Record,
    Term,
)
from kernel_tools.ontology.schema import Schema, terms_of
from kernel_tools.sources.base import Table


def in_force(
    found: Iterable[Content],
    authored: Iterable[Record],
    tables: Lookup[str, Table],
    schema: Schema,
) -> dict[str, Content]:
    """`found` is what this kernel has proven. `tables` are by the id of their binding."""
    records = {record.id: record for record in found}
    amendments, forgotten = [], []
    for record in authored:
        if isinstance(record, Amendment):
            amendments.append(record)
        elif isinstance(record, Forgotten):
            forgotten.append(record.target)
        elif isinstance(record, Content) and _has_its_place(record, tables, schema):
            records[record.id] = record
    for key in forgotten:
        records.pop(key, None)
    for amendment in amendments:
        if isinstance(term := records.get(amendment.term), Term):
            records[term.id] = amendment.applied_to(term)
    mapped = {record.term for record in records.values() if isinstance(record, Mapping)}
    terms = {key for key in mapped if key in records}
    return {
        key: record
        for key, record in records.items()
        if terms.issuperset(terms_of(record) or [key])
        and (not isinstance(record, Evidence) or record.subject in records)
    }


def difference(
    old: Lookup[str, Content], new: Lookup[str, Content]
) -> tuple[list[Content], list[Content], list[Term]]:
    """What to remove, to add and to amend. What hangs on a removed term is removed and added."""
    changed = {k for k, r in old.items() if new.get(k) is not r and new.get(k) != r}
    amended = [term for key in changed if isinstance(term := new.get(key), Term)]
    changed -= {term.id for term in amended}
    hanging = old.items() if changed else ()
    removed = {k: r for k, r in hanging if k in changed or changed.intersection(terms_of(r))}
    added = [record for key, record in new.items() if key in removed or key not in old]
    return list(removed.values()), added, amended


def _has_its_place(record: Content, tables: Lookup[str, Table], schema: Schema) -> bool:
    if record.binding not in tables or not schema.has_type_of(record):
        return False
    columns = record.columns if isinstance(record, Mapping | Constraint) else ()
    return set(columns) <= set(tables[record.binding].columns)
