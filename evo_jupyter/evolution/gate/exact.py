"""Compares parent and candidate under a backbone that always answers the same way."""

from collections.abc import Callable, Collection, Sequence

from evo_jupyter.evolution.gate.ruling import Findings, Scored, accuracy_change

Play = Callable[[str, int], tuple[Scored, Scored]]
"""Gives the parent's and the candidate's nth run of a question."""


def compare_once(questions: Sequence[str], sources: Collection[str], play: Play) -> Findings:
    found = Findings(judged=len({*questions} - {*sources}))
    for question in questions:
        parent, candidate = play(question, 0)
        change = accuracy_change(parent, candidate)
        if change < 0 and parent.outcome.passes:
            found.broken.append(question)
            break
        if change < 0:
            found.guessed.append(question)
        elif change > 0 and question in sources:
            found.helps_its_source = True
        elif change > 0:
            found.fixed.append(question)
    return found
