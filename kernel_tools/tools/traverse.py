"""Walking from a row along the references that the ontology maps."""

from dataclasses import dataclass

from kernel_tools.errors import QueryError
from kernel_tools.ontology.instances import EdgeType, End, Reached, edge_list, edge_types, walk
from kernel_tools.signals.events import labels_of
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.results import Hop
from kernel_tools.tools.tool import Lookup, Text
from kernel_tools.tools.toolbox import Toolbox

_MAX_CHARACTERS = 4000
_MAX_LINE_CHARACTERS = 250


@dataclass(frozen=True)
class Row:
    key: str | int | float
    name: str


@dataclass(frozen=True)
class Walk:
    rows: list[Row]
    """Those reached, nearest first."""
    path: list[Hop]


def edges_of(box: Toolbox) -> list[EdgeType]:
    keys = {table.name: key for table in box.built if (key := _key_of(box, table))}
    joins = box.joins_of(*(table.name for table in box.built))
    unjoined = (table for table in box.built if all(join.table != table.name for join in joins))
    return edge_types(joins, keys) + [edge for table in unjoined if (edge := edge_list(table))]


def traverse(
    box: Toolbox, edge: EdgeType, where: str, reverse: bool, repeat: bool, hide: bool = False
) -> Walk:
    """`where` picks the rows to start from. With `hide`, a private name gives way to its key."""
    near, far = (edge.target, edge.source) if reverse else (edge.source, edge.target)
    with box.step("traverse", f"{edge.name} from {near.table}") as step:
        starts = _rows(box, edge, near, where, hide)
        if not starts and not edge.is_list:
            raise QueryError(f"No row of {near.table} has that name or key.")
        limit = box.ontology.tool("traverse").limits["pairs"]
        reached = walk(edge, box.by_name, list(starts), reverse, repeat, limit) if starts else []
        keys = ", ".join(literal(each.key) for each in reached) or "NULL"
        rows = _rows(box, edge, far, f"CAST({quoted(far.key)} AS TEXT) IN ({keys})", hide)
        step.output = f"{len(reached):,} reached"
        path = [
            _hop(edge, each, starts if each.hops == 1 else rows, rows, reverse) for each in reached
        ]
        return Walk([rows[each.key] for each in reached], path)


def _hop(
    edge: EdgeType, reached: Reached, before: dict[str, Row], rows: dict[str, Row], reverse: bool
) -> Hop:
    """It points the way the edge does, whichever way it was walked."""
    ends = [before[reached.previous].name, rows[reached.key].name]
    source, target = reversed(ends) if reverse else ends
    role = edge.target.column.replace("_", " ").removesuffix(" id")
    return Hop(source=source, relation=role, target=target, detail=edge.name)


def _rows(box: Toolbox, edge: EdgeType, end: End, where: str, hide: bool) -> dict[str, Row]:
    table, key = box.by_name[end.table], quoted(end.key)
    labels, own_key = (
        [c for c in columns if c and not (hide and is_private(box.ontology, table, c))]
        for columns in ([end.key] if edge.is_list else labels_of(box, table), [_key_of(box, table)])
    )
    outputs = ", ".join([f"CAST({key} AS TEXT)", key, *map(quoted, labels or own_key)])
    sql = f"SELECT {outputs} FROM {quoted(table.name)} WHERE {where}"
    found = run(prepare(sql, [table], ONTOLOGY_DIALECT)).columns
    kind = [] if labels else [end.table]
    return {
        text: Row(value, " ".join([*kind, *(str(name) for name in names if name is not None)]))
        for text, value, *names in zip(*(column.to_pylist() for column in found), strict=True)
    }


def _key_of(box: Toolbox, table: Table) -> str | None:
    keys = (rule.columns for rule in box.ontology.keys_of(table.name))
    return next((key[0] for key in keys if len(key) == 1), None)


class Traverse(Lookup):
    tool_name = "traverse"
    start: Text = ""
    edge: Text = ""
    reverse: bool = False
    repeat: bool = False

    def run(self, box: Toolbox, question: str = "") -> str:
        box.build(f"{self.edge} {self.start}")
        edges = edges_of(box)
        edge = next((each for each in edges if each.name.lower() == self.edge.lower()), None)
        if edge is None:
            lines = [f"{e.name}: {e.source.table} -> {e.target.table}" for e in edges]
            return f"Give one of these as edge:\n{fitting(lines, _MAX_CHARACTERS)}"
        near, far = (edge.target, edge.source) if self.reverse else (edge.source, edge.target)
        name = " || ' ' || ".join(map(quoted, labels_of(box, box.by_name[near.table]))) or "NULL"
        key = f"CAST({quoted(near.key)} AS TEXT)"
        where = f"LOWER({literal(self.start)}) IN (LOWER({key}), LOWER({name}))"
        found = traverse(box, edge, where, self.reverse, self.repeat, hide=True)
        is_hidden = is_private(box.ontology, box.by_name[far.table], far.key)
        lines = [
            clipped(
                f"{hop}" if is_hidden else f"{far.key} = {literal(row.key)}: {hop}",
                _MAX_LINE_CHARACTERS,
            )
            for hop, row in zip(found.path, found.rows, strict=True)
        ]
        limit = box.ontology.tool(self.tool_name).limits["rows"]
        return fitting(lines, _MAX_CHARACTERS, most=limit) or "No such link is recorded."
