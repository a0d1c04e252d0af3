"""Runs a saved query as if its model had just handed it over, if it still holds."""

from dataclasses import replace

from evo_jupyter.agent.conclusion import concluded
from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.taught import lapse_of
from evo_jupyter.replay.asked import Asked
from evo_jupyter.replay.grounds import Grounds
from evo_jupyter.replay.saved import SavedQuery
from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.sql.query import prepare
from kernel_tools.tools.declarations import GiveAnswer
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.preview import without_values
from kernel_tools.tools.toolbox import Toolbox


def rerun(saved: SavedQuery, asked: Asked, box: Toolbox) -> Answer | str:
    """The answer, or else why the question must be asked afresh."""
    if asked.settings.name not in (BUILTIN, saved.model):
        return f"It was written by {saved.model}."
    if saved.follows and asked.earlier and asked.earlier.digest not in ("", saved.follows):
        return "The question that it follows is now answered by another query."
    asked = replace(asked, choices=saved.choices)
    box = asked.within(box)
    if lapse := lapse_of(saved.as_entry(), Key(), box):
        return lapse
    try:
        grounds = Grounds(
            box, asked.in_full, prepare(saved.sql, box.tables), saved.today or box.today
        )
        if lapse := _shift(saved, grounds, box):
            return lapse
        with box.step("replay", saved.question) as step:
            step.output = f"the query that {saved.model} wrote"
        outcome = concluded(box, asked.in_full, grounds.mentions, _call_of(saved))
    except QueryTimeoutError:
        # A new query would most likely keep the user waiting as long again.
        raise
    except QueryError as error:
        return f"It fails: {without_values(error)}"
    if not isinstance(outcome, Answer):
        return " ".join(["It fails a check.", *(fault.message for fault in outcome)])
    return outcome if outcome.status == "answered" else outcome.text


def _call_of(saved: SavedQuery) -> GiveAnswer | ExplainChange:
    if saved.change:
        return ExplainChange(sql=saved.sql, text=saved.subject, **saved.change.model_dump())
    return GiveAnswer(sql=saved.sql, text=saved.subject, python=saved.python)


def _shift(saved: SavedQuery, grounds: Grounds, box: Toolbox) -> str | None:
    """What has moved under the query since it was written."""
    if not grounds.dating.holds_on(box.today):
        return f"Its dates were counted from {saved.today}."
    if new := [name for name in grounds.copies() if name not in {*saved.copies, *saved.tables}]:
        return f"The question may now be about {', '.join(new)}."
    now, then = grounds.meanings(), saved.meanings
    if changed := [name for name in {**now, **then} if now.get(name) != then.get(name)]:
        return f"Since it was written, {changed[0]} has changed."
    return None
