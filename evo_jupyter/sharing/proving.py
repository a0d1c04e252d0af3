"""Proves an attachment's records on the reader's data. Each raises an EvoError if it fails."""

from dataclasses import replace

from evo_jupyter.builder.definitions import draft_definition
from evo_jupyter.sharing.contents import AttachmentError, Definition, Statement
from evo_jupyter.sharing.gathering import proof_of
from evo_jupyter.sharing.portable import subjects
from kernel_tools.ontology.records import (
    Constraint,
    Content,
    Evidence,
    Forgotten,
    Mapping,
    Relation,
    Replaceable,
    Supersession,
    Term,
)
from kernel_tools.ontology.store import ROW
from kernel_tools.sources.base import Table
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness
from kernel_tools.tools.toolbox import Toolbox


def prove_definition(box: Toolbox, definition: Definition, table: Table) -> list[Content]:
    """It is defined anew, so its kind, privacy, labels and probe are not taken on trust."""
    dialect = table.engine.dialect
    query = parse_query(f"SELECT {definition.sql}", ONTOLOGY_DIALECT)
    if len(query.selects) != 1 or any(v for k, v in query.args.items() if k != "expressions"):
        raise AttachmentError("Its SQL is not one expression.")
    written = query.selects[0].unalias()
    draft = draft_definition(
        replace(box, tables=[each for each in box.tables if each.engine is table.engine]),
        definition.name,
        written.sql(dialect, comments=False),
        table.name,
        definition.aliases,
        definition.origin,
        definition.description,
    )
    records: list[Content] = []
    for record in draft.records:
        if isinstance(record, Evidence):
            held = definition.evidence is None or definition.evidence.verdict == "holds"
            if held and proof_of(record).verdict != "holds":
                raise AttachmentError(f"Its evidence fails here: {record.claim}.")
        elif isinstance(record, Term):
            record = record.but(extra=definition.extra)
        elif isinstance(record, Mapping) and dialect != ONTOLOGY_DIALECT:
            # There and back again, a division gains a cast each time.
            record = record.but(sql=written.sql(ONTOLOGY_DIALECT, comments=False))
        records.append(record)
    return records


def prove_statement(box: Toolbox, statement: Statement, terms: set[str]) -> None:
    """`statement` has this workspace's ids, and `terms` are those of the terms in force."""
    if isinstance(statement, Forgotten):
        # Once adopted, it would hide whatever the reader defined under that name.
        if "/defined/" in statement.target:
            raise AttachmentError("Only what the builder finds can be kept out.")
        return
    if not terms.issuperset(key.partition(ROW)[0] for key in subjects(statement)):
        raise AttachmentError("It speaks of a term that is not in force here.")
    if isinstance(statement, Supersession):
        if not all(_is_what_it_says(box, end) for end in (statement.old, statement.by)):
            raise AttachmentError("Its ids do not fit its tables.")
        if (statement.old.kind == "table") != (statement.by.kind == "table"):
            raise AttachmentError("Only a table can supersede a table.")
    elif isinstance(statement, Constraint):
        _prove_constraint(box, statement)
    elif isinstance(statement, Relation) and (statement.join or statement.kind == "association"):
        raise AttachmentError("A join is used only where the builder has proven it.")


def _is_what_it_says(box: Toolbox, end: Replaceable) -> bool:
    """Conflicts are found by id, while tables are set aside by kind and name."""
    entity = box.ontology.entity_of(end.table)
    if entity is None or not end.id.startswith(f"{entity.binding}/"):
        return False
    is_table = end.id == entity.id
    return (end.kind == "table") == is_table and (not is_table or end.name == end.table)


def _prove_constraint(box: Toolbox, rule: Constraint) -> None:
    table = box.by_name.get(rule.table)
    if table is None or not set(rule.columns) <= set(table.columns):
        raise AttachmentError("Its columns are not here.")
    if rule.kind == "unique":
        if not (rule.columns and uniqueness(table, rule.columns)):
            raise AttachmentError("Its columns are not unique here.")
    elif not probe(f"SELECT COUNT(*) FROM {quoted(table.name)} WHERE (\n{rule.sql}\n)", [table])[0]:
        raise AttachmentError("No row meets it here.")
