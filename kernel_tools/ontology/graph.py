"""The ontology as an embedded, in-memory Kùzu graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import Any

import pandas as pd
import pyarrow as pa

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.database import GraphDatabase
from kernel_tools.ontology.records import Content, Relation, Term
from kernel_tools.ontology.schema import (
    BUILT_IN_SCHEMA,
    FieldType,
    NodeType,
    RelationType,
    Schema,
    label_of,
    terms_of,
)
from kernel_tools.ontology.successions import TAKEN_LABELS, Successions

_TYPES: dict[FieldType, tuple[str, pa.DataType]] = {
    "text": ("STRING", pa.string()),
    "integer": ("INT64", pa.int64()),
    "number": ("DOUBLE", pa.float64()),
    "boolean": ("BOOLEAN", pa.bool_()),
    "texts": ("STRING[]", pa.list_(pa.string())),
}
# `table` is reserved in Cypher, and people should not need backticks.
_PROPERTY_NAMES = {"table": "table_name"}
_EDGE_PROPERTIES = ("id", "sql", "cardinality")
_PATHS = (
    "MATCH p = (:Term {{id: {a}}})-[:association* {hops}]-(:Term {{id: {b}}}) "
    "RETURN properties(rels(p), 'id')"
)
_SHORT, _LONG = "ACYCLIC 1..3", "ALL SHORTEST 1..7"


class Graph:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._database = GraphDatabase(_definitions(schema))
        self._run = self._database.run
        self._answers: dict[tuple[object, ...], list[Any]] = {}
        self.successions = Successions(self._database, self._remembered)

    def update(self, removed: Collection[Content], added: Collection[Content]) -> None:
        """Removing a term removes its edges, so what hangs on it must be added again too."""
        self._forget_answers([*removed, *added])
        nodes, edges = _by_label(removed)
        for label, records in edges.items():
            ids = [record.id for record in records]
            self._run(f"MATCH ()-[e:`{label}`]->() WHERE e.id IN $ids DELETE e", ids=ids)
        for label, gone in nodes.items():
            ids = [record.id for record in gone]
            self._run(f"MATCH (n:`{label}`) WHERE n.id IN $ids DETACH DELETE n", ids=ids)
        nodes, edges = _by_label(added)
        for label, node in self.schema.nodes.items():
            if new := nodes.get(label):
                self._database.add_nodes(label, _node_rows(node, new))
                if node.reference:
                    ends = {"a": [terms_of(r)[0] for r in new], "b": [r.id for r in new]}
                    self._database.copy(node.reference, pa.table(ends))
        for label, records in edges.items():
            self._database.copy(label, _edge_rows(records))

    def amend(self, terms: Collection[Term]) -> None:
        """Set the fields of terms that are in the graph already. Their edges stay."""
        node = self.schema.nodes["Term"]
        fields = ", ".join(
            f"n.`{name}` = CAST($p{at} AS {_TYPES[kind][0]})"
            for at, (name, kind) in enumerate(node.fields.items())
        )
        for row in _node_rows(node, list(terms)).to_pylist() if terms else ():
            key, *values = row.values()
            given = {f"p{at}": value for at, value in enumerate(values)}
            self._run(f"MATCH (n:Term {{id: $id}}) SET {fields}", id=key, **given)

    def attached(self, term: str) -> list[str]:
        """The ids of a term's mappings, constraints and evidence."""
        references = "|".join(f"`{n.reference}`" for n in self.schema.nodes.values() if n.reference)
        query = f"MATCH (:Term {{id: $term}})-[:{references}]->(n) RETURN n.id"
        return sorted(key for (key,) in self._remembered(query, term=term))

    def relations(self, term: str, kind: str | None = None) -> list[str]:
        label = f":`{kind}`" if kind else ""
        query = f"MATCH (:Term {{id: $term}})-[e{label}]-(:Term) RETURN e.id"
        return sorted({key for (key,) in self._remembered(query, term=term)})

    def join_paths(self, start: str, end: str) -> list[list[str]]:
        """Ids of the joins on every short path between entities, or on the shortest long ones."""
        for hops in (_SHORT, _LONG):
            query = _PATHS.format(a="$a", b="$b", hops=hops)
            if rows := self._remembered(query, a=start, b=end):
                return sorted(path for (path,) in rows)
        return []

    def cypher(self, query: str) -> pd.DataFrame:
        from kernel_tools.ontology.cypher import read_only

        self.successions.define()
        return read_only(self._database, query)

    def close(self) -> None:
        self._database.close()

    def _forget_answers(self, changed: Collection[Content]) -> None:
        """An answer about other terms stands, unless a join has changed."""
        touched = {term for record in changed for term in terms_of(record) or [record.id]}
        joins_stand = not any(isinstance(r, Relation) and r.kind == "association" for r in changed)
        self._answers = {
            key: rows
            for key, rows in self._answers.items()
            if joins_stand
            and "Source" not in str(key[0])
            and ("association*" in str(key[0]) or touched.isdisjoint(key[1:]))
        }

    def _remembered(self, query: str, **parameters: str) -> list[Any]:
        key = (query, *parameters.values())
        if key not in self._answers:
            self._answers[key] = self._database.look_up(query, **parameters)
        return self._answers[key]


def refuse_unless_holdable(schema: Schema) -> None:
    """A schema that the graph cannot hold would make the workspace unusable."""
    try:
        with closing(Graph(schema)) as graph:
            graph.successions.define(afresh=True)
    except RuntimeError as error:
        raise OntologyError(f"The graph cannot hold it: {error}") from error


def holdable(schema: Schema) -> Schema:
    """Without each later name that the graph, which ignores case, takes for an earlier one.

    Two patches that each fit may still clash, when they come from two kernels or two overlays.
    """
    taken = {label.lower() for label in TAKEN_LABELS}
    nodes, relations = {}, {}
    built_in = {each.name for each in BUILT_IN_SCHEMA}
    types: list[NodeType | RelationType] = [*schema.nodes.values(), *schema.relations.values()]
    for each in sorted(types, key=lambda each: each.name not in built_in):
        labels = [each.name, each.reference] if isinstance(each, NodeType) else [each.name]
        if _claim(taken, *filter(None, labels)):
            if isinstance(each, NodeType):
                own = {"id"}
                fields = {f: kind for f, kind in each.fields.items() if _claim(own, _property(f))}
                nodes[each.name] = each.but(fields=fields)
            else:
                relations[each.name] = each
    return Schema(nodes, relations)


def _definitions(schema: Schema) -> Iterator[str]:
    for node in schema.nodes.values():
        fields = (f"`{_property(f)}` {_TYPES[kind][0]}" for f, kind in node.fields.items())
        yield f"CREATE NODE TABLE `{node.name}`(id STRING PRIMARY KEY, {','.join(fields)})"
    for node in schema.nodes.values():
        if node.reference:
            yield f"CREATE REL TABLE `{node.reference}`(FROM Term TO `{node.name}`)"
    properties = ", ".join(f"{each} STRING" for each in _EDGE_PROPERTIES)
    for name in schema.relations:
        yield f"CREATE REL TABLE `{name}`(FROM Term TO Term, {properties})"
    # Kùzu's parser is ten times slower on the first query of a shape, so that is done here too.
    yield _PATHS.format(a="''", b="''", hops=_SHORT)


def _claim(taken: set[str], *names: str) -> bool:
    wanted = {name.lower() for name in names}
    if is_free := taken.isdisjoint(wanted):
        taken |= wanted
    return is_free


def _property(field: str) -> str:
    return _PROPERTY_NAMES.get(field, field)


def _by_label(
    records: Iterable[Content],
) -> tuple[dict[str, list[Content]], dict[str, list[Relation]]]:
    nodes, edges = defaultdict(list), defaultdict(list)
    for record in records:
        if isinstance(record, Relation):
            edges[record.kind].append(record)
        else:
            nodes[label_of(record)].append(record)
    return nodes, edges


def _node_rows(node: NodeType, records: list[Content]) -> pa.Table:
    columns = {"id": pa.array([record.id for record in records])}
    for field, kind in node.fields.items():
        values: list[Any] = [vars(record).get(field, record.extra.get(field)) for record in records]
        if kind == "text":
            values = [None if value is None else str(value) for value in values]
        elif kind == "texts":
            values = [[str(item) for item in value or ()] for value in values]
        columns[_property(field)] = pa.array(values, _TYPES[kind][1])
    return pa.table(columns)


def _edge_rows(relations: list[Relation]) -> pa.Table:
    rows = [
        (r.source, r.target, r.id, str(r.join or ""), r.join.cardinality if r.join else "")
        for r in relations
    ]
    return pa.table(list(map(list, zip(*rows, strict=True))), names=["a", "b", *_EDGE_PROPERTIES])
