"""What people and evolution have defined, and today's data no longer bears out."""

from collections.abc import Collection, Iterator
from typing import Literal
from weakref import WeakKeyDictionary, ref

from pydantic import BaseModel
from sqlglot import exp

from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.ontology.ids import column_id, mapping_id
from kernel_tools.ontology.records import Amendment, Constraint, Evidence, Mapping, Relation, Term
from kernel_tools.signals.codes import CODES, Code, new_codes
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import own
from kernel_tools.sql.names import literal
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed


class Drift(BaseModel):
    kind: Literal["column", "code", "key", "evidence"]
    subject: str
    """The id of the term, alias, constraint or join that is affected."""
    table: str
    names: tuple[str, ...] = ()
    """The words that lead to it. With none, it bears on every answer from its table."""
    message: str
    column: str = ""
    """As table.column."""
    codes: list[Code] = []

    def __str__(self) -> str:
        return self.message


_gone: WeakKeyDictionary[Table, tuple[int, list[Drift]]] = WeakKeyDictionary()
_probed: WeakKeyDictionary[Table, dict[object, Drift | None]] = WeakKeyDictionary()


def all_drift(box: Toolbox) -> list[Drift]:
    """Runs the evidence of every definition again."""
    box.build("")
    return known_drift(box)


def known_drift(box: Toolbox) -> list[Drift]:
    """In the tables that have been read."""
    terms = [term.id for term in box.ontology.authored(Term)]
    return [each for table in box.built for each in drift_in(box, table, terms)]


def drift_in(box: Toolbox, table: Table, terms: Collection[str]) -> list[Drift]:
    """The table's missing columns and broken keys, and the evidence of its rules and `terms`."""
    ontology, found = box.ontology, [*missing_columns(box, table), *_broken_keys(box, table)]
    entity = ontology.entity_of(table.name)
    doubted = {each.subject for each in found}
    for proof in ontology.authored(Evidence) if entity else ():
        is_used = proof.term in terms or (entity is not None and proof.term == entity.id)
        is_here = proof.binding == ontology.binding_of(table).id and ontology.get(
            proof.id, Evidence
        )
        if is_used and is_here and proof.subject not in doubted:
            # A definition may read other tables, and so its verdict is theirs too.
            key = proof.id, proof.probe, *(ref(t) for t in box.tables if t.name in proof.probe)
            known = _probed.setdefault(table, {})
            if key not in known:
                known[key] = _run_again(box, table, proof)
            found += filter(None, [known[key]])
    return found


def missing_columns(box: Toolbox, table: Table) -> list[Drift]:
    """Reads no rows."""
    if _gone.get(table, (None,))[0] != box.ontology.revision:
        _gone[table] = box.ontology.revision, list(_missing_columns(box, table))
    return _gone[table][1]


def _missing_columns(box: Toolbox, table: Table) -> Iterator[Drift]:
    ontology, binding = box.ontology, box.ontology.binding_of(table).id

    def gone(subject: str, what: str, names: tuple[str, ...], column: str) -> Drift:
        message = f"{what} rests on {column}, which is gone."
        fields = {"subject": subject, "table": table.name, "names": names, "column": column}
        return Drift(kind="column", message=message, **fields)

    mappings = {each.id: each for each in ontology.authored(Mapping) if each.binding == binding}
    for term in ontology.authored(Term):
        if mapping := mappings.get(mapping_id(term.id)):
            for column in _absent(mapping, box, table):
                yield gone(term.id, f"“{term.name}”", (term.name, *term.aliases), column)
    for rule in ontology.authored(Constraint):
        if rule.binding == binding and not ontology.is_forgotten(rule.id):
            for column in _absent(rule, box, table):
                yield gone(rule.id, f"The rule {rule.sql}", (), column)
    for alias in ontology.authored(Amendment):
        column = alias.term.removeprefix(column_id(binding, ""))
        is_gone = column != alias.term and column not in table.columns
        if is_gone and alias.aliases and not terms_named(box, alias.aliases[0]):
            yield gone(alias.id, f"“{alias.aliases[0]}”", alias.aliases, f"{table.name}.{column}")


def _absent(record: Mapping | Constraint, box: Toolbox, table: Table) -> list[str]:
    """Only the first, since one repair is tried at a time."""
    used = [(table.name, column) for column in record.columns]
    if "." in record.sql:
        used += ((c.table, c.name) for c in own(parsed(record.sql), exp.Column) if c.table)
    absent = (f"{t}.{c}" for t, c in used if t in box.by_name and c not in box.by_name[t].columns)
    return list(absent)[:1]


def _broken_keys(box: Toolbox, table: Table) -> Iterator[Drift]:
    ontology = box.ontology
    keys = {rule.id: rule.columns for rule in ontology.former_keys(table)}
    for relation in ontology.authored(Relation):
        join = relation.join
        if join and join.to_table == table.name and ontology.get(relation.id, Relation):
            keys[relation.id] = join.to_columns
    for subject, columns in keys.items():
        if {*columns} <= {*table.columns} and not (proof := uniqueness(table, columns)):
            message = (
                f"{', '.join(columns)} no longer identifies one row of {table.name}: "
                f"{proof.filled:,} rows share {proof.distinct:,} values."
            )
            yield Drift(kind="key", subject=subject, table=table.name, message=message)


def _run_again(box: Toolbox, table: Table, proof: Evidence) -> Drift | None:
    term = box.ontology.meaning(proof.term)[0]
    rule = box.ontology.get(proof.subject, Constraint)
    what = f"the rule {rule.sql}" if rule else f"“{term.name}”"
    names = () if term.kind == "entity" else (term.name, *term.aliases)
    drift = Drift(kind="evidence", subject=proof.subject, table=table.name, names=names, message="")
    try:
        if CODES in proof.id:
            codes, column = new_codes(proof, box.tables), proof.id.rpartition(CODES)[2]
            listed = ", ".join(map(literal, codes))
            drift.message = f"{column} now holds {listed}, unknown when {what} was defined."
            drift.kind, drift.column, drift.codes = "code", column, codes
            return drift if codes else None
        is_a_definition = term.origin != "builder" or proof.subject != proof.term
        if not is_a_definition or not proof.result[-1] or probe(proof.probe, box.tables)[-1]:
            return None
        drift.message = f"The evidence for {what} finds nothing now. It was that {proof.claim}."
    except QueryTimeoutError:
        raise
    except QueryError:
        drift.message = f"The evidence for {what} no longer runs."
    return drift
