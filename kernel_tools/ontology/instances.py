"""Rows as nodes and their references as edges. A walk loads only the key pairs that it needs.

They are loaded into Kùzu from the data each time that it changes, and are never journalled.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import ref

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.abbreviations import readable
from kernel_tools.errors import QueryError
from kernel_tools.ontology.database import GraphDatabase
from kernel_tools.ontology.records import Join
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run
from kernel_tools.words import singulars, word_set

MAX_HOPS = 200
_DEFINITIONS = (
    f"CALL var_length_extend_max_depth = {MAX_HOPS}",
    "CREATE NODE TABLE Row(id STRING PRIMARY KEY, key STRING)",
    "CREATE REL TABLE Link(FROM Row TO Row)",
)
_FAR_END = word_set(
    "depend dependency on upstream required requires callee provider to target parent"
)
_NEAR_END = word_set("dependent downstream caller consumer from source child")


@dataclass(frozen=True)
class End:
    """The rows at one end of an edge, and the column of the holding table that picks them."""

    table: str
    key: str
    column: str


@dataclass(frozen=True)
class EdgeType:
    name: str
    holder: str
    """The table whose rows are the edges."""
    source: End
    target: End

    @property
    def loops(self) -> bool:
        return self.source.table == self.target.table

    @property
    def is_list(self) -> bool:
        """Its ends are values, where those of other edges are rows."""
        return all((e.table, e.key) == (self.holder, e.column) for e in (self.source, self.target))


@dataclass(frozen=True)
class Reached:
    key: str
    previous: str
    """The key from which the shortest walk arrives here."""
    hops: int


def edge_types(joins: Sequence[Join], keys: dict[str, str]) -> list[EdgeType]:
    """One for each reference from a keyed row, and one for each table that only links two rows."""
    edges, held = [], defaultdict(list)
    for join in (join for join in joins if len(join.columns) == 1):
        target = End(join.to_table, join.to_columns[0], join.columns[0])
        held[join.table].append(target)
        if key := keys.get(join.table):
            edges.append(
                EdgeType(
                    f"{join.table}.{target.column}", join.table, End(join.table, key, key), target
                )
            )
    pointed_at = {join.to_table for join in joins}
    for holder, ends in held.items():
        if len(ends) == 2 and holder not in pointed_at:
            edges.append(EdgeType(holder, holder, *sorted(ends, key=_farness)))
        elif holder not in keys:
            pairs = ((a, b) for a in ends for b in ends if a.column < b.column)
            edges += (EdgeType(f"{holder}.{a.column}.{b.column}", holder, a, b) for a, b in pairs)
    return edges


def edge_list(table: Table) -> EdgeType | None:
    """A table of names that depend on names, with no other table to list the things."""
    texts = [name for name, column in table.profile.columns.items() if column.type == "text"]
    ends = sorted((End(table.name, name, name) for name in texts), key=_farness)
    is_pair = len(ends) == 2 and _farness(ends[0])[0] < _farness(ends[1])[0] == 1
    return EdgeType(table.name, table.name, *ends) if is_pair else None


def _farness(end: End) -> tuple[int, str]:
    said = set(singulars(readable(end.column)))
    return bool(said & _FAR_END) - 2 * bool(said & _NEAR_END), end.column


def walk(
    edge: EdgeType,
    tables: dict[str, Table],
    starts: Sequence[str],
    reverse: bool,
    repeat: bool,
    max_pairs: int,
) -> list[Reached]:
    """The rows one edge away from `starts` or, with `repeat`, any number of them."""
    graph = _loaded(edge, tables, max_pairs)
    near, far = (edge.target, edge.source) if reverse else (edge.source, edge.target)
    hops = MAX_HOPS if repeat and edge.loops else 1
    link = f"-[e:Link* SHORTEST 1..{hops}]-"
    rows = graph.run(
        f"MATCH p = (a:Row){'<' * reverse}{link}{'>' * (not reverse)}(b:Row) WHERE a.id IN $ids "
        "RETURN b.key, properties(nodes(p), 'key')[-2], length(e) AS hops ORDER BY hops, b.key",
        ids=[f"{near.table}/{key}" for key in starts],
    ).get_all()
    if rows and rows[-1][2] == MAX_HOPS:
        raise QueryError(f"The walk through {far.table} goes on for over {MAX_HOPS} steps.")
    return list({row[0]: Reached(*row) for row in reversed(rows)}.values())[::-1]


@once_per_table
def _graphs(_: Table) -> dict[tuple[object, ...], GraphDatabase]:
    return {}


def _loaded(edge: EdgeType, tables: dict[str, Table], max_pairs: int) -> GraphDatabase:
    used = [tables[name] for name in (edge.holder, edge.source.table, edge.target.table)]
    known, state = _graphs(used[0]), (edge, *map(ref, used))
    if state not in known:
        for outdated in [other for other in known if other[0] == edge]:
            known.pop(outdated).close()
        known[state] = _load(edge, _pairs(edge, used, max_pairs))
    return known[state]


def _pairs(edge: EdgeType, tables: list[Table], max_pairs: int) -> pa.Table:
    """Keys are taken from the rows they name, so that 7.0 in a reference is the key 7."""
    ends = {"a": edge.source, "b": edge.target}
    keys = ", ".join(f"CAST({n}.{quoted(end.key)} AS TEXT) AS {n}" for n, end in ends.items())
    joins = " ".join(
        f"JOIN {quoted(end.table)} AS {n} ON {n}.{quoted(end.key)} = e.{quoted(end.column)}"
        for n, end in ends.items()
    )
    if edge.is_list:
        a, b = quoted(edge.source.key), quoted(edge.target.key)
        keys, joins = f"{a}, {b}", f"WHERE {a} IS NOT NULL AND {b} IS NOT NULL"
    sql = f"SELECT DISTINCT {keys} FROM {quoted(edge.holder)} AS e {joins} LIMIT {max_pairs + 1}"
    pairs = run(prepare(sql, tables, ONTOLOGY_DIALECT))
    if len(pairs) > max_pairs:
        raise QueryError(
            f"{edge.name} has more than {max_pairs:,} links, too many to walk. Use SQL."
        )
    return pairs


def _load(edge: EdgeType, pairs: pa.Table) -> GraphDatabase:
    graph = GraphDatabase(_DEFINITIONS)
    if len(pairs):
        keys = [column.cast(pa.string()) for column in pairs.columns]
        ends = zip((edge.source, edge.target), keys, strict=True)
        ids = [pc.binary_join_element_wise(end.table, key, "/") for end, key in ends]
        rows = pa.concat_tables(
            pa.table({"id": i, "key": k}) for i, k in zip(ids, keys, strict=True)
        )
        graph.copy("Row", rows.group_by(["id", "key"]).aggregate([]))
        graph.copy("Link", pa.table(ids, names=["a", "b"]))
    return graph
