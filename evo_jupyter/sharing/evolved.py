"""How evolution's patches travel: whole, with portable ids, and with nothing of the data."""

from collections.abc import Iterator

from evo_jupyter.evolution.idioms import IDIOM
from evo_jupyter.sharing.portable import Renaming, subjects
from evo_jupyter.sharing.scope import Scope
from kernel_tools.ontology.overlays import REPAIR, Patch, with_patches
from kernel_tools.ontology.records import Evidence, Mapping, Record, Relation
from kernel_tools.ontology.schema import NodeType, RelationType
from kernel_tools.ontology.store import Ontology
from kernel_tools.ontology.tool_layer import QueryTool, ToolSpec


def repaired(ontology: Ontology) -> dict[str, Record]:
    """What people have written, as it stands after evolution's repairs."""
    repairs = (patch for patch in ontology.patches() if patch.kind == REPAIR)
    written = {record.id: record for record in ontology.written(Record)}
    return with_patches(written, sorted(repairs, key=lambda patch: patch.at))


def travelling_patches(ontology: Ontology, scope: Scope) -> Iterator[Patch]:
    outward = Renaming.outward(scope.bindings)
    for patch in ontology.patches():
        tools = (part for part in patch.records if isinstance(part, QueryTool))
        is_in_scope = all(map(outward.covers, subjects(patch))) and all(
            scope.holds(tool.tables) for tool in tools
        )
        if is_in_scope and patch.kind != REPAIR and (patch.trunk or patch.backbones):
            parts = (
                part.but(values=()) if isinstance(part, Mapping) else part
                for part in patch.records
                if not is_found_again(part)
            )
            yield outward.record(patch.but(records=tuple(parts)))


def is_found_again(record: Record) -> bool:
    """Evidence holds counts, and a definition's edges to its columns follow from its SQL."""
    is_derivation = isinstance(record, Relation) and record.kind == "derivation"
    return isinstance(record, Evidence) or (is_derivation and "/column/" in record.id)


def needs_adoption(patch: Patch) -> bool:
    """Tool text and schema types steer a model. An idiom only rewords a question, in the open."""
    steering = ToolSpec | QueryTool | NodeType | RelationType
    return any(isinstance(part, steering) and part != IDIOM for part in patch.records)
