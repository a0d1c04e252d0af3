"""A model's concepts are guesses: none may harm a taught answer, and an answer owns up to one."""

from collections.abc import Iterator, Sequence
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
    from evo_jupyter.evolution.cases import Case, gradable
    from evo_jupyter.evolution.edits.edit import make_patch
    from evo_jupyter.evolution.gate.ruling import accuracy_change
    from evo_jupyter.evolution.runs import Runner

    patch, worn = make_patch("content", "concept", "", "", records), box.ontology.overlay
    runner = Runner(box, BUILTIN, ask)
    near = [entry for entry in key.questions if runner.affects(patch, entry.question)]
    try:
        for case in gradable(key.model_copy(update={"questions": near}), box):
            if isinstance(case, Case):
                parent, candidate = runner.run(case), runner.run(case, [patch])
                if accuracy_change(parent, candidate) < 0:
                    return f"With it, “{case.question}” is {candidate.outcome.label}."
    finally:
        box.ontology.wear(worn)
    return None
