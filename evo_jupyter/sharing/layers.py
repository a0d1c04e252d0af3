"""Decides which of an attachment's Schema and Tool records may be adopted."""

from sqlglot import exp

from evo_jupyter.evolution.idioms import IDIOM
from evo_jupyter.evolution.tuning import fault_of_tuning
from evo_jupyter.sharing.contents import AttachmentError, Contents, SchemaType
from evo_jupyter.sharing.outcome import Outcome, Refusal
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.graph import refuse_unless_holdable
from kernel_tools.ontology.records import Record
from kernel_tools.ontology.schema import NodeType, Schema
from kernel_tools.ontology.store import Ontology
from kernel_tools.ontology.tool_layer import BUILT_IN_TOOLS, QueryTool, ToolSpec
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_PREFIXES = {
    "NodeType": "node",
    "RelationType": "relation",
    "ToolSpec": "tool",
    "QueryTool": "query",
}


def try_layers(ontology: Ontology, contents: Contents) -> Outcome:
    outcome, own = Outcome(), {record.id: record for record in ontology.written(Record)}
    items: list[SchemaType | ToolSpec] = [*contents.schema_layer, *contents.tool_layer]
    for item in items:
        origin = "model" if item.origin == "model" else "user"
        record = item.but(id=f"{_PREFIXES[item.type]}:{item.name}", origin=origin)
        if record.id in own:
            if own[record.id] != record:
                outcome.refused.append(Refusal(item, "You have your own.", is_conflict=True))
        elif fault := _fault(record, [*own.values(), *outcome.records]):
            outcome.refused.append(Refusal(item, fault))
        else:
            outcome.accepted.append(item)
            outcome.records.append(record)
    return outcome


def refuse_unfit_layer(part: SchemaType | ToolSpec | QueryTool, before: list[Record]) -> None:
    """For a part of a patch, which keeps its id."""
    if part.id != f"{_PREFIXES[part.type]}:{part.name}":
        raise AttachmentError("Its ids do not fit its names.")
    if isinstance(part, QueryTool):
        blanks = parse_query(part.sql, ONTOLOGY_DIALECT).find_all(exp.Placeholder)
        if {blank.name for blank in blanks} != {each.name for each in part.parameters} or any(
            each.column and each.column not in part.tables.get(each.table, ())
            for each in part.parameters
        ):
            raise AttachmentError("Its blanks do not fit its query.")
        if any(tool.name == part.name for tool in BUILT_IN_TOOLS):
            raise AttachmentError(f"There is a tool {part.name} already.")
    elif part != IDIOM and (fault := _fault(part, before)):
        raise AttachmentError(fault)


def _fault(record: SchemaType | ToolSpec, before: list[Record]) -> str | None:
    if isinstance(record, ToolSpec):
        return fault_of_tuning(record)
    old = Schema.of(before).nodes.get(record.name)
    if old and not (
        isinstance(record, NodeType)
        and record.reference == old.reference
        and record.fields.items() >= old.fields.items()
    ):
        return "It would take something out of the schema."
    try:
        refuse_unless_holdable(Schema.of([*before, record]))
    except OntologyError as error:
        return str(error)
    return None
