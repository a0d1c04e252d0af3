"""Following the graph's edges from a source to what is in force."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kernel_tools.ontology.records import Replaceable, Supersession
from kernel_tools.ontology.successions import Successions
from kernel_tools.signals.superseded import Superseded
from kernel_tools.tools.results import Hop


@dataclass(frozen=True)
class Chain:
    edges: Sequence[Supersession]
    circular: bool = False
    """The data leads back to where it has been, so it does not say what is in force."""

    @property
    def start(self) -> Replaceable:
        return self.edges[0].old

    @property
    def end(self) -> Replaceable:
        return self.edges[-1].by

    @property
    def retires(self) -> bool:
        """Its start is no longer in force."""
        return self.edges[0].final and not self.circular

    def signal(self, set_aside: bool = False) -> Superseded:
        first = self.edges[0]
        caveat = "The records go round in a circle, so none is set aside. " if self.circular else ""
        return Superseded(
            source=self.start.name,
            by=self.end.name,
            chain=[self.start.name, *(edge.by.name for edge in self.edges)],
            date=first.date,
            reason=caveat + first.reason,
            partial=first.partial,
            proposed=first.proposed,
            set_aside=set_aside,
        )


def chains_from(successions: Successions, source: str) -> list[Chain]:
    """One for each replacement in force. Failing any, those that are partial or proposed."""
    first = successions.after(source)
    final = [edge for edge in first if edge.final]
    paths = [[edge] for edge in final or first]
    seen = {source, *(path[0].by.id for path in paths)}
    chains, circles = [], []
    for path in paths:
        onward = [edge for edge in successions.after(path[-1].by.id) if edge.final]
        if not onward or path[0].proposed:
            chains.append(Chain(path))
            continue
        for edge in onward:
            if edge.by.id not in seen:
                seen.add(edge.by.id)
                paths.append([*path, edge])
            else:
                circles.append(Chain([*path, edge], circular=True))
    return chains or circles[:1]


def retiring(successions: Successions, source: str) -> list[Chain]:
    return [chain for chain in chains_from(successions, source) if chain.retires]


def reachable(step: Callable[[str], list[Supersession]], source: str) -> list[Supersession]:
    """The final edges that repeating `Successions.after` or `.before` comes to, nearest first."""
    queue, edges = [source], []
    seen = {source}
    for current in queue:
        for edge in step(current):
            if edge.final:
                edges.append(edge)
                queue += (new := {edge.old.id, edge.by.id} - seen)
                seen |= new
    return edges


def hop(edge: Supersession) -> Hop:
    facts = ["partly"] * edge.partial + ["proposed"] * edge.proposed
    detail = ", ".join([*facts, *filter(None, [str(edge.date or ""), edge.reason])])
    return Hop(source=edge.old.name, relation="superseded_by", target=edge.by.name, detail=detail)
