"""Compiles the likeliest readings of a question, and keeps those that are equally fair."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from evo_jupyter.planner.doubt import TOO_MUCH, WORTH_A_SECOND_LOOK, doubt, doubt_in_aliases
from evo_jupyter.planner.grammar.parse import parse
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.lattice import Reading, readings, table_of, with_glue_folded
from evo_jupyter.planner.linking.names import ALIAS
from evo_jupyter.planner.meaning.interpret import interpret
from evo_jupyter.planner.plan import NoPlanError, Plan
from evo_jupyter.planner.sql.beside import statement_of
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from evo_jupyter.planner.wording import Wording

_JOIN_COST = 0.3
_AS_LIKELY = 0.25
_SECOND_LOOK = 1.25
_FAR_FETCHED = 2.6
"""A reading that costs this much more than the likeliest is a guess."""
_A_STRETCH = 1.0
"""One that costs this much more may parse the words anew, but not link them to other data."""
_NAMESAKE_WITHIN = 1.5
_MAX_OPTIONS = 6
_SHORT = 10


@dataclass(frozen=True)
class Candidate:
    reading: Reading
    plan: Plan
    statement: Statement
    doubt: float = 0.0

    @property
    def items(self) -> Sequence[Item]:
        return self.reading.items

    @property
    def cost(self) -> float:
        return self.reading.cost + _JOIN_COST * (len(self.statement.edges) + self._steps_to_many)

    @property
    def reach(self) -> float:
        """Any plan that costs no more than this is as fair."""
        return self.cost + (_SECOND_LOOK if self.doubt >= WORTH_A_SECOND_LOOK else _AS_LIKELY)

    @property
    def has_guesses(self) -> bool:
        """Length and one join are no guesses, where every word is a plain name or a number."""
        is_literal = all(item.cost <= ALIAS or item.tag == "unit" for item in self.items)
        is_plain = is_literal and len(self.statement.edges) < 2 and len(self.items) <= _SHORT
        return self.doubt >= WORTH_A_SECOND_LOOK and not is_plain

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
        # Not even a second look takes a plain verb for a value, or "who" for someone further away.
        is_alike = not any(
            item.has(Mark.WHO) or (item.condition and item.start not in _linked(best.reading))
            for item in self.items
            if item not in best.items
        )
        return is_namesake or self.cost <= (best.reach if is_alike else best.cost + _AS_LIKELY)


def _linked(reading: Reading) -> set[int]:
    """The tokens that it takes to be about the data."""
    return {at for item in reading.items if table_of(item) for at in range(item.start, item.end)}


def _leaves_a_word_open(reading: Reading) -> bool:
    """ "Who" and "latest" cost less when they point at nothing, which proves nothing."""
    return any(i.tag in ("who", "when") or (i.about and not i.value) for i in reading.items)


def _names_another_row(reading: Reading, best: Reading) -> bool:
    """A name that a buyer and a seller share is not the buyer's just for being nearer."""
    if len(reading.items) != len(best.items) or reading.cost > best.cost + _NAMESAKE_WITHIN:
        return False
    differing = [(a, b) for a, b in zip(reading.items, best.items, strict=True) if a != b]
    return all(a.has(Mark.LABEL) and b.test and a.cost <= b.cost for a, b in differing)


def _changes_the_subject(reading: Reading, best: Reading) -> bool:
    named = _linked(best)
    return not _names_another_row(reading, best) and any(
        item.tag == "extreme" or table_of(item) not in (None, *best.tables)
        for item in reading.items
        if item.start in named and item not in best.items
    )


def likeliest_plans(sentence: Sentence, items: list[Item], tables: Tables) -> list[Candidate]:
    """The cheapest plan first. Raises NoPlanError with the likeliest reading's reason."""
    found: dict[str, Candidate] = {}
    failures: list[tuple[float, NoPlanError]] = []
    told: list[NoPlanError] = []
    ways, learnt = readings(items, len(sentence.tokens)), doubt_in_aliases(sentence, tables)
    limit = ways[0].cost + _FAR_FETCHED if ways else 0
    likeliest = next((way.cost for way in ways if not _leaves_a_word_open(way)), inf)
    for way in ways:
        if way.cost > limit and not any(_names_another_row(way, c.reading) for c in found.values()):
            continue
        if way.cost >= ways[0].cost + _A_STRETCH and _changes_the_subject(way, ways[0]):
            continue
        try:
            plans = interpret(parse(with_glue_folded(way.items), sentence, tables), tables)
            for candidate in [_compiled(way, likeliest, plan, tables, learnt) for plan in plans]:
                found.setdefault(candidate.statement.sql, candidate)
                limit = min(limit, candidate.reach)
        except NoPlanError as error:
            failures.append((way.cost + _JOIN_COST, error))
            told += [] if _leaves_a_word_open(way) else [error]
    ranked = sorted(found.values(), key=lambda candidate: candidate.cost)
    best = ranked[0].cost if ranked else inf
    if final := [error for cost, error in failures if error.final and cost < best - _AS_LIKELY]:
        raise final[0]
    if not ranked:
        raise (told or [error for _, error in failures] or [NoPlanError("")])[0]
    best_one, *others = [candidate for candidate in ranked if candidate.rivals(ranked[0])]
    # A rival that reads the same could not be chosen.
    rivals = [c for c in others if _wording(c, tables) != _wording(best_one, tables)]
    fair = [best_one, *rivals][:_MAX_OPTIONS]
    if best_one.doubt >= TOO_MUCH and not tables.choices:
        reason = "Reading the question took several guesses, so it needs your confirmation."
        raise NoPlanError(reason, list(dict.fromkeys(_wording(each, tables) for each in fair)))
    return fair


def _compiled(
    way: Reading, likeliest: float, plan: Plan, tables: Tables, learnt: float
) -> Candidate:
    statement = statement_of(plan, tables)
    guessed = doubt(way.items, max(0, way.cost - likeliest), plan, statement.edges, tables)
    return Candidate(way, plan, statement, guessed + learnt)


def _wording(candidate: Candidate, tables: Tables) -> str:
    return Wording(candidate.plan, tables).reading()
