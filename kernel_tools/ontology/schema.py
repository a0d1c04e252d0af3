"""The Schema layer: which node types, fields and edges the content may have.

It is data, so a patch can change it. Every write is validated against it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import StringConstraints

from kernel_tools.errors import OntologyError, QueryError
from kernel_tools.ontology import records
from kernel_tools.ontology.records import (
    Amendment,
    Binding,
    Content,
    Evidence,
    Node,
    Record,
    Relation,
    Term,
)
from kernel_tools.sql.guard import parse_query

FieldType = Literal["text", "integer", "number", "boolean", "texts"]
# These names become Cypher labels and properties.
Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]

_PYTHON_TYPES: dict[FieldType, type | tuple[type, ...]] = {
    "text": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "texts": list,
}


class NodeType(Record):
    type: Literal["NodeType"] = "NodeType"
    name: Label
    fields: dict[Label, FieldType]
    """What the graph shows of a node: its own attributes, or else its `extra` ones."""
    reference: Label | None = None
    """The structural edge that leads from a Term to such a node."""


class RelationType(Record):
    type: Literal["RelationType"] = "RelationType"
    name: Label
    meaning: str


def _node(name: str, reference: str | None, /, **fields: FieldType) -> NodeType:
    fields["origin"] = "text"
    return NodeType(id=f"node:{name}", name=name, fields=fields, reference=reference)


def _relation(name: str, meaning: str) -> RelationType:
    return RelationType(id=f"relation:{name}", name=name, meaning=meaning)


BUILT_IN_SCHEMA: tuple[NodeType | RelationType, ...] = (
    _node("Term", None, name="text", kind="text", aliases="texts", description="text"),
    _node("Mapping", "mapped_by", table="text", sql="text", value_type="text", values="texts"),
    _node("Constraint", "constrained_by", kind="text", sql="text", description="text"),
    _node("Evidence", "supported_by", claim="text", probe="text", result="texts", at="text"),
    _relation("association", "rows of the source point at rows of the target"),
    _relation("hierarchy", "the source rolls up into the target"),
    _relation("composition", "the target is a part of the source"),
    _relation("equivalence", "both stand for the same thing"),
    _relation("derivation", "the source is computed from the target"),
)


@dataclass(frozen=True)
class Schema:
    nodes: dict[str, NodeType]
    relations: dict[str, RelationType]

    @classmethod
    def of(cls, layer: Iterable[Record]) -> "Schema":
        everything = [*BUILT_IN_SCHEMA, *layer]
        return cls(
            {each.name: each for each in everything if isinstance(each, NodeType)},
            {each.name: each for each in everything if isinstance(each, RelationType)},
        )

    def validate(self, written: Iterable[Record], known: Mapping[str, Record]) -> None:
        """`known` is every record as it would be after the write."""
        for record in written:
            if isinstance(record, Content):
                for fault in (*self._shape_faults(record), *_reference_faults(record, known)):
                    raise OntologyError(f"{record.id} is not valid: {fault}.")
                # The builder's SQL is made from quoted names, and there is a lot of it.
                if record.origin != "builder":
                    _check_sql(record)

    def has_type_of(self, record: Content) -> bool:
        return label_of(record) in (self.relations if isinstance(record, Relation) else self.nodes)

    def _shape_faults(self, record: Content) -> Iterator[str]:
        if not self.has_type_of(record):
            kind = "relation" if isinstance(record, Relation) else "node"
            yield f"there is no {kind} type {label_of(record)}"
        if isinstance(record, Term) and not record.name.strip():
            yield "a term needs a name"
        node = self.nodes.get(label_of(record))
        for name, value in record.extra.items():
            declared = node.fields.get(name) if node else None
            if declared is None or hasattr(record, name) or name in _own_fields(record):
                yield f"the Schema layer has no added field {name}"
            elif not isinstance(value, _PYTHON_TYPES[declared]):
                yield f"{name} must be of type {declared}"


def label_of(record: Content) -> str:
    """The node type or the relation type that a record belongs to."""
    if isinstance(record, Relation):
        return record.kind
    if isinstance(record, Node):
        return record.node_type
    return "Term" if isinstance(record, Amendment) else type(record).__name__


def _own_fields(record: Content) -> Iterable[str]:
    return Term.model_fields if isinstance(record, Amendment) else ()


def terms_of(record: Record) -> tuple[str, ...]:
    """The ids of the terms that a record hangs on."""
    # By field, since pydantic's `isinstance` is slow to say no.
    fields = vars(record)
    if "source" in fields:
        return fields["source"], fields["target"]
    return (fields["term"],) if "term" in fields else ()


def _reference_faults(record: Content, known: Mapping[str, Record]) -> Iterator[str]:
    if not isinstance(known.get(record.binding), Binding):
        yield f"it is bound to no table ({record.binding})"
    for term in terms_of(record):
        if not isinstance(known.get(term), Term):
            yield f"there is no term {term}"


def _check_sql(record: Content) -> None:
    try:
        if isinstance(record, Evidence):
            parse_query(record.probe, "duckdb")
        elif isinstance(record, records.Mapping | records.Constraint) and record.sql:
            parse_query(f"SELECT (\n{record.sql}\n)", "duckdb")
    except QueryError as error:
        raise OntologyError(f"{record.id} is not valid: {error}") from error
