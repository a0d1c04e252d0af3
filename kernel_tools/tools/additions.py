"""What a term has in the fields, node types and relation types that the Schema layer added."""

from collections.abc import Iterator

from pydantic import JsonValue

from kernel_tools.ontology.records import Node, Relation, Term
from kernel_tools.ontology.schema import BUILT_IN_SCHEMA
from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.bounds import clipped

_BUILT_IN = frozenset(each.name for each in BUILT_IN_SCHEMA)
_MAX_FACTS = 8
_MAX_FACT_CHARACTERS = 200


def additions(ontology: Ontology, term: Term) -> list[str]:
    facts = [_pair(field, value) for field, value in term.extra.items()]
    schema = ontology.graph.schema
    # Most schemas add nothing, and then the graph need not be asked.
    if not _BUILT_IN.issuperset([*schema.nodes, *schema.relations]):
        facts += _neighbours(ontology, term)
    return [clipped(fact, _MAX_FACT_CHARACTERS) for fact in facts[:_MAX_FACTS]]


def is_added(relation: Relation) -> bool:
    return relation.kind not in _BUILT_IN


def _neighbours(ontology: Ontology, term: Term) -> Iterator[str]:
    for node in ontology.attached(term.id, Node):
        yield f"{node.node_type} ({', '.join(_pair(*each) for each in node.extra.items())})"
    for relation in filter(is_added, ontology.relations(term.id)):
        if relation.source == term.id:
            target = ontology.meaning(relation.target)[1]
            where = ".".join(filter(None, [target.table, target.sql]))
            yield f"{relation.kind} {where} ({ontology.schema.relations[relation.kind].meaning})"


def _pair(field: str, value: JsonValue) -> str:
    return f"{field}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
