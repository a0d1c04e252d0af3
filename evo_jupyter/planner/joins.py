"""The tree of proven joins that connects the places of a plan. Paths come from the graph."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from evo_jupyter.builder.naming import without_id
from evo_jupyter.planner.plan import NoPlanError, Place
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.ontology.records import Join


@dataclass(frozen=True)
class Edge:
    near: Place
    far: Place
    join: Join
    upward: bool
    """From the table that holds the reference to the table that it points at."""

    @property
    def multiplies(self) -> bool:
        return not self.upward and self.join.cardinality != "one_to_one"

    @property
    def column_pairs(self) -> list[tuple[str, str]]:
        """Each near column with its far one."""
        own, theirs = self.join.columns, self.join.to_columns
        return list(zip(*((own, theirs) if self.upward else (theirs, own)), strict=True))


class JoinTree:
    def __init__(self, root: Place, places: Iterable[Place], tables: Tables) -> None:
        self.root = root
        self.edges: dict[Place, Edge] = {}
        """The edge that reaches each place, nearest to the root first."""
        self._tables = tables
        waiting = list(dict.fromkeys(places))
        self._named = {place.table for place in (root, *waiting)}
        if root.via:
            owner = Place(root.via.table)
            self.edges[owner] = Edge(root, owner, root.via, upward=False)
        while waiting := [place for place in waiting if place not in self]:
            # Nearest first, so that the tables which a question names steer the longer paths.
            ways = [self._ways_to(place) for place in waiting]
            nearest = min(ways, key=lambda way: (len(way) > 1, _length(way[0], tables)))
            options = tables.settle(
                {" and ".join(str(e.join) for e in way): way for way in nearest}
            )
            best, *rivals = options.values()
            if rivals:
                reason = f"{best[-1].far.table} can be reached in several ways."
                raise NoPlanError(reason, list(options))
            self.edges |= {edge.far: edge for edge in best}

    def __contains__(self, place: Place) -> bool:
        return place == self.root or place in self.edges

    def path_to(self, place: Place) -> list[Edge]:
        edge = self.edges.get(place)
        return [*self.path_to(edge.near), edge] if edge else []

    def is_single(self, place: Place) -> bool:
        """A row of the root has at most one row there."""
        return not any(edge.multiplies for edge in self.path_to(place))

    def _ways_to(self, place: Place) -> list[list[Edge]]:
        """The shortest ways from the tree. More than one means that the question is ambiguous."""
        if place.via:
            owner = Place(place.via.table)
            last = Edge(owner, place, place.via, upward=True)
            return [[*way, last] for way in ([[]] if owner in self else self._ways_to(owner))]
        starts = [start for start in (self.root, *self.edges) if start.table != place.table]
        ways = [way for start in starts for way in self._paths(start, place)]
        if not ways:
            raise NoPlanError(f"no proven join connects {self.root.table} with {place.table}.")
        # Of two ways equally long, the one that sets out nearer to the root is meant.
        lengths = [(_length(way, self._tables), len(self.path_to(way[0].near))) for way in ways]
        return [way for way, length in zip(ways, lengths, strict=True) if length == min(lengths)]

    def _paths(self, start: Place, end: Place) -> Iterator[list[Edge]]:
        allowed = self._tables.box.by_name
        for relations in self._tables.ontology.join_paths(start.table, end.table):
            way: list[Edge] = []
            for join in filter(None, (relation.join for relation in relations)):
                near = way[-1].far if way else start
                upward = join.table == near.table
                way.append(Edge(near, Place(join.to_table if upward else join.table), join, upward))
            visited = [edge.far for edge in way]
            is_new = len(set(visited)) == len(way) and not any(place in self for place in visited)
            if is_new and all(p.table in allowed for p in visited) and _is_meant(way, self._named):
                yield way


def is_single(start: Place, end: Place, tables: Tables) -> bool:
    return JoinTree(start, [end], tables).is_single(end)


def _is_meant(way: list[Edge], named: Collection[str]) -> bool:
    """Two tables that merely point at the same third one have no rows in common."""
    return not any(
        up.upward
        and up.join.cardinality != "one_to_one"
        and down.multiplies
        and up.far.table not in named
        for up, down in pairwise(way)
    )


def _length(way: list[Edge], tables: Tables) -> float:
    """A join named for a role (`manager_id`) is not the one meant when a plain one exists."""
    length = 0.0
    for edge in way:
        role = set(without_id(words_of(edge.join.columns[0])))
        own, target = (
            set(words_of(tables.entity(t).name)) for t in (edge.join.table, edge.join.to_table)
        )
        is_plain = role <= own | target and not (role and role.isdisjoint(target))
        length += 1 + 0.25 * (not is_plain) + 0.125 * edge.multiplies + 0.5 * bool(edge.near.via)
    return length
