"""A question's one way through: answer key, replay or backbone, tools, checks, signals, Answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.answer import Answer
from evo_jupyter.charts.request import chart_request
from evo_jupyter.dialogue.cues import without_link
from evo_jupyter.dialogue.following import Following
from evo_jupyter.dialogue.history import Dialogue
from evo_jupyter.evolution.drifted import refused_for_drift
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.lessons import with_lessons
from evo_jupyter.evolution.taught import taught_answer
from evo_jupyter.in_force import Backbone, answer_from_what_is_in_force
from evo_jupyter.planner.backbone import plan_and_answer
from evo_jupyter.planner.refusal import NAME_A_MODEL, unknown
from evo_jupyter.python_cell import offer_python
from evo_jupyter.replay.asked import Asked
from evo_jupyter.replay.recall import replayed_or_worked_out
from evo_jupyter.signals import with_signals
from kernel_tools.tools.toolbox import Toolbox


def answer_question(
    question: str,
    box: Toolbox,
    settings: ModelSettings,
    key: Key | None = None,
    replay: bool = True,
    *,
    on: Sequence[str] = (),
    trial: bool = False,
    dialogue: Dialogue | None = None,
) -> Answer:
    """With no `key`, the backbone answers even a question that was taught.

    `Evo.ask` passes `replay=not fresh`, `on`, the sources that the question is limited to, and its
    `dialogue`, in which the question may follow an earlier one.
    `Evo.check` passes `trial=True`: a trial replays nothing and leaves nothing behind.
    """
    box.build(question)
    if not box.tables:
        step = "Make a DataFrame, or connect a file with `%evo connect FILE`."
        return unknown(question, "No data is connected.", [step])
    following = Following(partial(_standing_alone, key, replay, trial), key, replay)
    return following.answer(Asked(question, settings, sorted(set(on))), box, dialogue)


def _standing_alone(
    key: Key | None, replay: bool, trial: bool, asked: Asked, box: Toolbox
) -> Answer:
    question = asked.question
    is_taught = key and any(entry.asks(question) for entry in key.questions)
    if not is_taught and (refusal := refused_for_drift(question, box)):
        return refusal
    work_out: Backbone = (
        partial(_backbone, asked)
        if trial
        else partial(replayed_or_worked_out, asked, backbone=_backbone, replay=replay)
    )
    return checked_answer(question, box, partial(_taught_or_else, question, key, work_out), trial)


def checked_answer(question: str, box: Toolbox, respond: Backbone, trial: bool = False) -> Answer:
    """What `respond` makes of the sources in force, with its trust signals."""
    answer = answer_from_what_is_in_force(question, box, respond)
    _, answer.chart_request = chart_request(question, box.tables)
    if result := box.result_of(answer.df):
        offer_python(answer, result)
        answer.notes += (note for table in result.query.reads for note in table.notes)
        return with_signals(answer, result, box, trial)
    return answer


def _taught_or_else(question: str, key: Key | None, work_out: Backbone, box: Toolbox) -> Answer:
    lapses: list[str] = []
    if key and (taught := taught_answer(question, key, box, lapses)):
        return taught
    answer = work_out(box)
    answer.notes += lapses
    return answer


def _backbone(asked: Asked, box: Toolbox) -> Answer:
    """Code draws the chart, so a backbone is asked only for the data."""
    question, _ = chart_request(asked.question, box.tables)
    answer = _unadorned(replace(asked, question=question or asked.question), box)
    answer.question = asked.question
    return answer


def _unadorned(asked: Asked, box: Toolbox) -> Answer:
    if asked.settings.name == BUILTIN:
        return _planned(asked, box)
    from evo_jupyter.agent.loop import ask_model

    return ask_model(asked.in_full, box, asked.settings, asked.earlier)


def _planned(asked: Asked, box: Toolbox) -> Answer:
    earlier, choices = asked.earlier, asked.choices
    if earlier and earlier.answer:
        from evo_jupyter.dialogue.those import answer_about

        return answer_about(asked.question, earlier.answer, box, choices)
    if earlier:
        reason = "A model answered this follow-up before, and its query no longer holds."
        return unknown(asked.question, reason, ["Ask it as a whole question.", NAME_A_MODEL])
    answer = with_lessons(asked.question, box, lambda q: plan_and_answer(q, box, choices))
    # "Now" opens a question for nothing, unless it is part of a name.
    bare = without_link(asked.question)
    is_retried = answer.status == "unknown" and bare != asked.question
    return _planned(replace(asked, question=bare), box) if is_retried else answer
