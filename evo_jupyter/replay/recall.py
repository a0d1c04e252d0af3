"""Puts the saved query and the user's choices in front of the backbone."""

from collections.abc import Callable
from dataclasses import replace

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.answer import Answer, Replayed
from evo_jupyter.replay.asked import Asked
from evo_jupyter.replay.saved import SavedQuery, put
from evo_jupyter.replay.standing import Standing, standing_for
from kernel_tools.tools.toolbox import Toolbox

Backbone = Callable[[Asked, Toolbox], Answer]


def replayed_or_worked_out(asked: Asked, box: Toolbox, backbone: Backbone, replay: bool) -> Answer:
    standing = standing_for(box, asked.question)
    saved = standing.query_on(asked.on)
    outcome = None
    if saved and replay:
        from evo_jupyter.replay.rerun import rerun

        outcome = rerun(saved, asked, box)
    if saved and isinstance(outcome, Answer):
        answer, choices = outcome, saved.choices
        answer.replayed = Replayed(model=saved.model, attached=standing.is_attached)
        answer.notes.append(_replay_note(answer.replayed))
    else:
        # A stranger's words are not put to the reader's model.
        is_withheld = standing.is_attached and asked.settings.name != BUILTIN
        choices = [] if is_withheld else standing.choices
        answer = _worked_out(replace(asked, choices=choices), box, backbone, standing, replay)
        answer.notes += [f"The saved query was not used. {outcome}"] if outcome else []
    answer.question = asked.question
    answer.notes += _choice_notes(answer, choices, standing.is_attached)
    return answer


def _worked_out(
    asked: Asked, box: Toolbox, backbone: Backbone, standing: Standing, replay: bool
) -> Answer:
    # The results of a replay that failed are not the backbone's previews.
    box.results.clear()
    box = asked.within(box)
    answer = backbone(asked, box)
    with box.ontology.journal.if_possible():
        _remember(asked, answer, box, standing, replay)
    return answer


def _remember(asked: Asked, answer: Answer, box: Toolbox, standing: Standing, replay: bool) -> None:
    by_model = asked.settings.name != BUILTIN
    if by_model:
        from evo_jupyter.replay.saving import worth_saving

        if new := worth_saving(asked, answer, box):
            put(box, new)
            return
    # What the planner cannot read is no reason to lose a model's query.
    if (old := standing.query_on(asked.on)) and (
        by_model or (not replay and answer.status == "answered")
    ):
        choices = [] if standing.is_attached else old.choices
        put(box, SavedQuery(question=old.question, tables=old.tables, on=old.on, choices=choices))


def _replay_note(replayed: Replayed) -> str:
    if replayed.attached:
        return "Replayed from the attached notebook: its author's query, run on your data."
    return f"Replayed: the query that {replayed.model} wrote, run on today's data."


def _choice_notes(answer: Answer, choices: list[str], is_attached: bool) -> list[str]:
    who = "the attached notebook's author" if is_attached else "you"
    listed = " and ".join(f"“{choice}”" for choice in choices)
    if choices and answer.status == "answered":
        return [f"Read as {who} chose: {listed}."]
    return [f"Earlier, {who} chose {listed}. That does not settle it."] if choices else []
