"""Compiles the likeliest readings of a question, and keeps those that are equally fair."""

from collections.abc import Sequence
from dataclasses import dataclass

from evo_jupyter.planner.grammar.parse import parse
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.lattice import Reading, readings, table_of, with_glue_folded
from evo_jupyter.planner.meaning.interpret import interpret
from evo_jupyter.planner.plan import NoPlanError, Plan
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence

_JOIN_COST = 0.3
_AS_LIKELY = 0.25
_FAR_FETCHED = 2.6
"""A reading that costs this much more than the likeliest is a guess."""
_NAMESAKE_WITHIN = 1.5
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
        is_as_near = self._steps_to_many <= best._steps_to_many
        is_own_name = any(
            item.has(Mark.LABEL) and table_of(item) == each.plan.root.table
            for each in (self, best)
            for item in each.items
        )
        is_namesake = (
            is_as_near and not is_own_name and _names_another_row(self.reading, best.reading)
        )
        return is_namesake or self.cost <= best.cost + _AS_LIKELY


def _names_another_row(reading: Reading, best: Reading) -> bool:
    """A name that a composer and an artist share is not the composer's just for being nearer."""
    if len(reading.items) != len(best.items) or reading.cost > best.cost + _NAMESAKE_WITHIN:
        return False
    differing = [(a, b) for a, b in zip(reading.items, best.items, strict=True) if a != b]
    return all(a.has(Mark.LABEL) and b.test and a.cost <= b.cost for a, b in differing)


def likeliest_plans(sentence: Sentence, items: list[Item], tables: Tables) -> list[Candidate]:
    """The cheapest plan first. Raises NoPlanError with the likeliest reading's reason."""
    found: dict[str, Candidate] = {}
    failures: list[tuple[float, NoPlanError]] = []
    ways = readings(items, len(sentence.tokens))
    limit = ways[0].cost + _FAR_FETCHED if ways else 0
    for way in ways:
        if way.cost > limit and not any(_names_another_row(way, c.reading) for c in found.values()):
            continue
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
