"""Proves an attachment's records on the reader's data. Each raises an EvoError if it fails."""

from collections.abc import Sequence

from evo_jupyter.builder.definitions import Proposal, draft_definitions
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.join_candidates import Candidate, Grounds
from evo_jupyter.builder.joins import draft_join, prove
from evo_jupyter.sharing.contents import AttachmentError, Definition, Statement
from evo_jupyter.sharing.gathering import proof_of
from evo_jupyter.sharing.portable import subjects
from kernel_tools.errors import EvoError
from kernel_tools.ontology.exchange.expressions import one_expression
from kernel_tools.ontology.ids import ROW
from kernel_tools.ontology.records import (
    Constraint,
    Content,
    Evidence,
    Forgotten,
    Join,
    Relation,
    Replaceable,
    Supersession,
    Term,
)
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness
from kernel_tools.tools.toolbox import Toolbox

Proven = Sequence[Content] | str
"""The records of a definition, or why it fails."""


def prove_definitions(box: Toolbox, definitions: Sequence[Definition]) -> list[Proven]:
    """They are defined anew, so their kind, privacy, labels and probe are not taken on trust."""
    outcomes: dict[int, Proven] = {}
    proposals = {}
    for at, each in enumerate(definitions):
        try:
            named = (
                each.name,
                one_expression(each.sql, ONTOLOGY_DIALECT),
                each.table,
                each.aliases,
            )
            proposals[at] = Proposal(*named, each.origin, each.description)
        except EvoError as error:
            outcomes[at] = str(error)
    for at, draft in zip(proposals, draft_definitions(box, [*proposals.values()]), strict=True):
        outcomes[at] = _judged(definitions[at], draft) if isinstance(draft, Draft) else str(draft)
    return [outcomes[at] for at in range(len(definitions))]


def prove_join(box: Toolbox, join: Join) -> Sequence[Content]:
    table, other = box.by_name.get(join.table), box.by_name.get(join.to_table)
    if not (
        table
        and other
        and 0 < len(join.columns) == len(join.to_columns)
        and set(join.columns) <= set(table.columns)
        and set(join.to_columns) <= set(other.columns)
    ):
        raise AttachmentError("The columns of its join are not here.")
    proven = prove(Candidate(table, join.columns, other, join.to_columns, Grounds.PART_OF_NAME))
    if proven is None:
        raise AttachmentError(f"The data does not bear out {join}.")
    draft = Draft(table, box.ontology.binding_of(table).id, "evolution")
    draft_join(draft, proven, box.ontology.binding_of(other).id)
    return draft.records


def _judged(definition: Definition, draft: Draft) -> Proven:
    held = definition.evidence is None or definition.evidence.verdict == "holds"
    for record in draft.records:
        if isinstance(record, Evidence) and held and proof_of(record).verdict != "holds":
            return f"Its evidence fails here: {record.claim}."
    return [r.but(extra=definition.extra) if isinstance(r, Term) else r for r in draft.records]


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
