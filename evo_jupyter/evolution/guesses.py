"""A model's concepts are guesses: none may harm a taught answer, and an answer owns up to one."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Key
from kernel_tools.ontology.records import Record, Term
from kernel_tools.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from evo_jupyter.evolution.checking import Ask


def notes_on_guesses(answer: Answer, box: Toolbox) -> Iterator[str]:
    used = {found.mapping.term: found.mapping for found in answer.resolved if found.mapping}
    for key, mapping in used.items() if answer.status == "answered" else ():
        if (term := box.ontology.get(key, Term)) and term.origin == "model":
            yield (
                f"A model proposed that “{term.name}” means {mapping.sql}. "
                "Confirm or correct that with `%evo define`."
            )


def harm_of(box: Toolbox, key: Key, ask: "Ask", records: Sequence[Record]) -> str | None:
    """How a concept makes a taught answer worse, as the built-in planner gives it."""
    from evo_jupyter.evolution.cases import trial_of
    from evo_jupyter.evolution.edits.edit import make_patch
    from evo_jupyter.evolution.gate.ruling import accuracy_change
    from evo_jupyter.evolution.runs import Runner

    patch = make_patch("content", "concept", "", "", records)
    runner = Runner(box, BUILTIN, ask)
    with trial_of(key, box, partial(runner.affects, patch)) as cases:
        for case in cases:
            parent, candidate = runner.run(case), runner.run(case, [patch])
            if accuracy_change(parent, candidate) < 0:
                return f"With it, “{case.question}” is {candidate.outcome.label}."
    return None
