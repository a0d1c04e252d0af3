"""The part of the graph that says what supersedes what: `(:Source)-[:superseded_by]->(:Source)`."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from kernel_tools.ontology.database import GraphDatabase
from kernel_tools.ontology.records import Replaceable, Supersession

TAKEN_LABELS = ("Source", "superseded_by")
_NODE = pa.schema(
    [(name, pa.string()) for name in ("id", "kind", "name", "table_name", "key", "status")]
)
_EDGE = pa.schema(
    [
        *((name, pa.string()) for name in ("old", "by", "id", "origin", "reason")),
        ("date", pa.date32()),
        ("partial", pa.bool_()),
        ("proposed", pa.bool_()),
    ]
)
_DEFINITIONS = (
    f"CREATE NODE TABLE IF NOT EXISTS Source({' STRING, '.join(_NODE.names)} STRING, "
    "PRIMARY KEY (id))",
    "CREATE REL TABLE IF NOT EXISTS superseded_by(FROM Source TO Source, id STRING, "
    "origin STRING, reason STRING, date DATE, partial BOOLEAN, proposed BOOLEAN)",
)
_EDGES = "MATCH (old:Source)-[e:superseded_by]->(new:Source)"


class Successions:
    """False while nothing is superseded, and then it runs no query at all."""

    def __init__(self, database: GraphDatabase, remembered: Callable[..., list[Any]]) -> None:
        self._run, self._copy, self._remembered = database.run, database.copy, remembered
        self._loaded: Sequence[Supersession] = []

    def __bool__(self) -> bool:
        return bool(self._loaded)

    def define(self, afresh: bool = False) -> None:
        """`afresh` fails if something else has taken the names."""
        for definition in _DEFINITIONS:
            self._run(definition.replace(" IF NOT EXISTS", "") if afresh else definition)

    def load(self, edges: Sequence[Supersession]) -> None:
        if edges == self._loaded:
            return
        if self._loaded:
            self._run("DROP TABLE superseded_by; DROP TABLE Source")
        self.define()
        if edges:
            ends = {end.id: end for edge in edges for end in (edge.old, edge.by)}
            nodes = [{**vars(end), "table_name": end.table} for end in ends.values()]
            links = [{**vars(edge), "old": edge.old.id, "by": edge.by.id} for edge in edges]
            self._copy("Source", pa.Table.from_pylist(nodes, _NODE))
            self._copy("superseded_by", pa.Table.from_pylist(links, _EDGE))
        self._loaded = edges

    def after(self, source: str) -> list[Supersession]:
        return self._edges("old", source)

    def before(self, source: str) -> list[Supersession]:
        return self._edges("new", source)

    def of_kind(self, kind: str) -> list[Replaceable]:
        """The tables or the terms that an edge leaves."""
        rows = self._rows(f"{_EDGES} WHERE old.kind = $kind RETURN DISTINCT old", kind=kind)
        return sorted((_source(old) for (old,) in rows), key=lambda source: source.id)

    def keys_in(self, table: str, only_final: bool = False) -> dict[str, str]:
        """For each row of the table that an edge leaves, its key and the id of its node."""
        final = " AND NOT e.partial AND NOT e.proposed" if only_final else ""
        rows = f"{_EDGES} WHERE old.table_name = $name AND old.key <> ''{final}"
        return dict(self._rows(f"{rows} RETURN old.key, old.id", name=table))

    def tables(self) -> set[str]:
        """Those with a row at either end of an edge."""
        query = "MATCH (n:Source) WHERE n.key <> '' RETURN DISTINCT n.table_name"
        return {name for (name,) in self._rows(query)}

    def _edges(self, end: str, source: str) -> list[Supersession]:
        rows = self._rows(f"{_EDGES} WHERE {end}.id = $id RETURN old, e, new", id=source)
        edges = [
            Supersession(old=_source(old), by=_source(new), **{n: e[n] for n in _EDGE.names[2:]})
            for old, e, new in rows
        ]
        return sorted(edges, key=lambda edge: (edge.date or datetime.date.min, edge.id))

    def _rows(self, query: str, **parameters: str) -> list[Any]:
        return self._remembered(query, **parameters) if self else []


def _source(node: dict[str, Any]) -> Replaceable:
    fields = {name: node[name] or "" for name in _NODE.names}
    return Replaceable(table=fields.pop("table_name"), **fields)
