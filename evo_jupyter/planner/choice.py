"""Compiles the likeliest readings of a question, and keeps those that are equally fair."""

from collections.abc import Sequence
from dataclasses import dataclass

from evo_jupyter.planner.grammar.parse import parse
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.linking.lattice import Reading, readings, with_glue_folded
from evo_jupyter.planner.meaning.interpret import interpret
from evo_jupyter.planner.plan import NoPlanError, Plan
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence

_JOIN_COST = 0.3
_AS_LIKELY = 0.25
_FAR_FETCHED = 2.6
"""A reading that costs this much more than the likeliest is a guess."""
_MAX_OPTIONS = 6


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    plan: Plan
    statement: Statement

    @property
    def items(self) -> Sequence[Item]:
        return self.reading.items

    @property
    def cost(self) -> float:
        return self.reading.cost + _JOIN_COST * (len(self.statement.edges) + self._steps_to_many)

    @property
    def _steps_to_many(self) -> int:
        return sum(edge.multiplies for edge in self.statement.edges)

    def rivals(self, best: "Candidate") -> bool:
        """A name that an album and an artist share is not the album's just for being nearer."""
        is_namesake = (
            self.reading.cost <= best.reading.cost + _AS_LIKELY
            and self._steps_to_many <= best._steps_to_many
            and [i for i in self.items if not i.test] == [i for i in best.items if not i.test]
        )
        return is_namesake or self.cost <= best.cost + _AS_LIKELY


def likeliest_plans(sentence: Sentence, items: list[Item], tables: Tables) -> list[Candidate]:
    """The cheapest plan first. Raises NoPlanError with the likeliest reading's reason."""
    found: dict[str, Candidate] = {}
    failures: list[tuple[float, NoPlanError]] = []
    ways = readings(items, len(sentence.tokens))
    limit = ways[0].cost + _FAR_FETCHED if ways else 0
    for way in ways:
        if way.cost > limit:
            break
        try:
            plans = interpret(parse(with_glue_folded(way.items), sentence, tables), tables)
            for candidate in [Candidate(way, plan, Statement(plan, tables)) for plan in plans]:
                found.setdefault(candidate.statement.sql, candidate)
                limit = min(limit, candidate.cost + _AS_LIKELY)
        except NoPlanError as error:
            failures.append((way.cost + _JOIN_COST, error))
    ranked = sorted(found.values(), key=lambda candidate: candidate.cost)
    best = ranked[0].cost if ranked else float("inf")
    if final := [error for cost, error in failures if error.final and cost < best - _AS_LIKELY]:
        raise final[0]
    if not ranked:
        raise failures[0][1] if failures else NoPlanError("")
    return [candidate for candidate in ranked if candidate.rivals(ranked[0])][:_MAX_OPTIONS]
