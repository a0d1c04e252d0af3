"""Joins patches of which none helps alone, since a question needs them all."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.edits.edit import joined
from evo_jupyter.evolution.idioms import roots
from evo_jupyter.evolution.proposal import Proposal
from evo_jupyter.evolution.runs import Runner

_MAX_COMBINATIONS = 3


def combinations(case: Case, proposals: Sequence[Proposal], runner: Runner) -> Iterator[Proposal]:
    """First of those derived from other questions, which this one can judge. Then of its own."""
    run = runner.run(case)
    if run.outcome.passes:
        return
    said, held = set(roots(case.question)), {patch.id for patch in runner.box.ontology.patches()}
    usable = [p for p in proposals if p.patch.layer != "tool" and p.patch.id not in held]
    others = [p for p in usable if case.question not in p.derived_from]
    others.sort(key=lambda proposal: -proposal.support)
    choices = []
    for root in dict.fromkeys(root for phrase in run.trajectory.unplaced for root in roots(phrase)):
        fitting = (
            p for p in others if root in roots(p.patch.name) and {*roots(p.patch.name)} <= said
        )
        choices.append(list({p.patch.id: p for p in reversed([*fitting])}.values())[::-1])
    own = [p for p in usable if p.derived_from == (case.question,) and p.support]
    for parts in [*islice(product(*choices), _MAX_COMBINATIONS), own]:
        distinct = list({part.patch.id: part for part in parts}.values())
        # One phrase has one meaning, and one patch changes one layer.
        names, layers = {p.patch.name for p in distinct}, {p.patch.layer for p in distinct}
        if len(distinct) == len(names) > 1 and len(layers) == 1:
            sources = {question: None for part in distinct for question in part.derived_from}
            signatures = "; ".join(dict.fromkeys(part.signature for part in distinct))
            support = min(part.support for part in distinct)
            patch = joined([part.patch for part in distinct])
            yield Proposal(patch, (*sources,), signatures, distinct[0].attribution, support)
