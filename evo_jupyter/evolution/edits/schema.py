"""Edits to the Schema layer. Each comes with its first content: an empty type changes nothing."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from evo_jupyter.evolution.edits.edit import (
    Edit,
    Phrase,
    Sentence,
    make_patch,
    proof_of_data,
    term_at,
)
from evo_jupyter.evolution.idioms import IDIOM
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.graph import refuse_unless_holdable
from kernel_tools.ontology.overlays import Layer, Patch
from kernel_tools.ontology.records import Amendment, Node, Record, Relation, Term
from kernel_tools.ontology.schema import Label, NodeType, RelationType, Schema
from kernel_tools.tools.tool import Texts
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import spoken, words


class FieldValue(BaseModel):
    place: str
    value: Sentence


class AddField(Edit):
    """Give every term a new text field, such as a unit or a grain, and fill it for some tables or
    table.columns."""

    tool_name, layer = "add_field", "schema"
    name: Label
    values: list[FieldValue] = Field(min_length=1)

    def drafted(self, box: Toolbox) -> Patch:
        node = box.ontology.schema.nodes["Term"]
        grown = node.but(origin="evolution", fields=node.fields | {self.name: "text"})
        terms = [term_at(box, each.place) for each in self.values]
        content = [
            Amendment(extra={self.name: each.value}, **_on(term, f"field/{self.name}"))
            for term, each in zip(terms, self.values, strict=True)
        ]
        filled = ", ".join(f"{each.value} for {each.place}" for each in self.values)
        summary = f"Terms have a field {self.name}: {filled}"
        return _with_type(box, grown, "field", self.name, summary, terms[0], content)


class NewNode(BaseModel):
    place: str
    values: list[Sentence]


class AddNodeType(Edit):
    """Add a kind of node with text `fields`, and hang some on tables or table.columns, with one
    value for each field."""

    tool_name, layer = "add_node_type", "schema"
    name: Label
    fields: Texts
    nodes: list[NewNode] = Field(min_length=1)

    def drafted(self, box: Toolbox) -> Patch:
        if any(len(node.values) != len(self.fields) for node in self.nodes) or not self.fields:
            raise OntologyError("Each node needs one value for each field.")
        kind = NodeType(
            id=f"node:{self.name}",
            origin="evolution",
            name=self.name,
            fields=dict.fromkeys(self.fields, "text"),
            reference=f"has_{self.name.lower()}"[:40],
        )
        if box.ontology.schema.nodes.get(self.name, kind) != kind:
            raise OntologyError(f"There is a node type {self.name} already.")
        terms = [term_at(box, node.place) for node in self.nodes]
        content = [
            Node(
                node_type=self.name,
                extra=dict(zip(self.fields, node.values, strict=True)),
                **_on(term, f"{self.name}/{'/'.join(node.values)}"),
            )
            for term, node in zip(terms, self.nodes, strict=True)
        ]
        listed = "; ".join(f"{node.place}: {', '.join(node.values)}" for node in self.nodes)
        summary = f"Nodes of type {self.name} ({listed})"
        return _with_type(box, kind, "node type", self.name, summary, terms[0], content)


class NewEdge(BaseModel):
    source: str
    target: str


class AddRelationType(Edit):
    """Add a kind of edge, such as which date a table is dated by, and draw some between tables or
    table.columns."""

    tool_name, layer = "add_relation_type", "schema"
    name: Label
    meaning: Sentence
    edges: list[NewEdge] = Field(min_length=1)

    def drafted(self, box: Toolbox) -> Patch:
        key, known = f"relation:{self.name}", box.ontology.schema.relations.get(self.name)
        if known and known.origin == "builder":
            raise OntologyError(f"There is a relation type {self.name} already.")
        kind = known or RelationType(
            id=key, origin="evolution", name=self.name, meaning=self.meaning
        )
        ends = [(term_at(box, edge.source), term_at(box, edge.target)) for edge in self.edges]
        content = [
            Relation(
                id=f"{source.id}/{self.name}/{target.id}",
                origin="evolution",
                binding=source.binding,
                kind=self.name,
                source=source.id,
                target=target.id,
            )
            for source, target in ends
        ]
        summary = "; ".join(f"{edge.source} —{self.name}→ {edge.target}" for edge in self.edges)
        return _with_type(box, kind, "relation type", self.name, summary, ends[0][0], content)


class AddIdiom(Edit):
    """Say that in questions about `table`, the words `said` stand for no data but for a way of
    asking, such as "highest". An empty `means` says that they add nothing."""

    tool_name, layer = "add_idiom", "schema"
    table: str
    said: Phrase
    means: Sentence = ""

    def drafted(self, box: Toolbox) -> Patch:
        entity, said = term_at(box, self.table), spoken(words(self.said))
        fields: dict[str, Any] = {"said": said, "means": self.means}
        node = Node(node_type=IDIOM.name, extra=fields, **_on(entity, f"idiom/{said}"))
        summary = f"“{said}” " + (f"reads as “{self.means}”" if self.means else "adds nothing")
        return _with_type(box, IDIOM, "idiom", said, f"{summary} in {self.table}", entity, [node])


SCHEMA_EDITS = (AddField, AddNodeType, AddRelationType, AddIdiom)


def _on(term: Term, key: str) -> dict[str, Any]:
    return {
        "id": f"{term.id}/{key}",
        "origin": "evolution",
        "binding": term.binding,
        "term": term.id,
    }


def _with_type(
    box: Toolbox,
    added: NodeType | RelationType,
    kind: str,
    name: str,
    summary: str,
    first: Term,
    content: Sequence[Record],
) -> Patch:
    """Once the Schema layer has the type, more of it is Content.

    The patch carries the type all the same, so that it outlasts the patch that added it.
    """
    now = box.ontology.schema
    grown = Schema.of([*now.nodes.values(), *now.relations.values(), added])
    layer: Layer = "content" if grown == now else "schema"
    if layer == "schema" and added != IDIOM:
        refuse_unless_holdable(grown)
    proof = proof_of_data(box, first, content[0].id)
    return make_patch(layer, kind, name, summary, [added, *content, proof])
