"""A ranking that only picks what the question is about: "the staff of the largest shop"."""

from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.meaning.assemble import Assembler
from evo_jupyter.planner.meaning.subject import subject_of
from evo_jupyter.planner.plan import Measure, NoPlanError, places_in
from evo_jupyter.planner.tables import Tables


def ranking_as_a_condition(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    rank = clauses.rank
    subject = subject_of(rank, clauses, tables) if rank and clauses.mentions else None
    if not (
        rank and subject and subject in clauses.mentions and _only_picks(subject, clauses, tables)
    ):
        yield clauses
        return
    key, *others = tables.distinguishing(subject.where)
    own = [
        c for c in clauses.conditions if c.condition and places_in(c.condition) == [subject.where]
    ]
    later = [i for i in (*clauses.conditions, *clauses.mentions) if i.start > subject.start]
    if others or clauses.absences or any(item not in own for item in later):
        raise NoPlanError("I cannot tell which conditions bear on the ranking.")
    picking = Clauses(
        [subject],
        conditions=own,
        words={"rank": rank},
    )
    for plan in Assembler(picking, tables).plans():
        ranked = plan.ranking.value if plan.ranking else key
        inner = replace(plan, columns=tuple(dict.fromkeys((key, ranked))), order=())
        picked = rank.but(
            tag="condition", value=None, condition=predicates.against(key, "IN", inner)
        )
        yield clauses.without(rank).plus("conditions", picked.but(marks=Mark.NONE).after())


def _only_picks(subject: Item, clauses: Clauses, tables: Tables) -> bool:
    rank = clauses.rank
    if clauses.groups or any(rank and rank.value == item.value for item in clauses.measures):
        return False
    if clauses.measures:
        first = clauses.measures[0].measure
        is_its_count = first == Measure("count", subject.where)
        return not (clauses.shown or is_its_count)
    is_ranked_by_shown = any(rank and rank.value == noun.value for noun in clauses.shown)
    return not is_ranked_by_shown and not any(
        is_single(subject.where, noun.where, tables) for noun in clauses.shown
    )
