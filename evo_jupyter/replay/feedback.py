"""What the user says about an answer: that it is wrong, or which of its options was meant."""

import re
from collections.abc import Iterator, Sequence

from evo_jupyter.evolution.key.entries import same_words
from evo_jupyter.replay.saved import SavedQuery, columns_by_table, put
from evo_jupyter.replay.standing import standing_for
from evo_jupyter.trajectory import Trajectory
from kernel_tools.errors import EvoError
from kernel_tools.sources.base import Table
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.toolbox import Toolbox


def mark_wrong(box: Toolbox, question: str) -> None:
    """Drop its saved query and its choices, and mark its latest trajectory for evolution."""
    latest = next(_runs(box, question), None)
    standing = standing_for(box, question)
    if latest is None and not standing.records:
        raise EvoError(f"“{question}” has no answer to mark. Ask it first.")
    if latest:
        number, run = latest
        run.marked_wrong = True
        box.ontology.journal.amend_trajectory(number, run.model_dump_json())
    for saved in standing.records:
        put(box, SavedQuery(question=question, tables=saved.tables, on=saved.on))


def settle(box: Toolbox, question: str, option: str) -> None:
    """From now on, answer the question as this option of its ambiguous answer says."""
    offer = _offer_of(box, question, option)
    if not box.tables:
        raise EvoError("No data is connected, and a choice is about its data.")
    # One question may be ambiguous twice over: in its table, and then in a join.
    choices = [*(each for each in standing_for(box, question).choices if each not in offer), option]
    tables = columns_by_table(_concerned(box, question, choices))
    put(box, SavedQuery(question=question, tables=tables, choices=choices), whatever_on=True)


def _offer_of(box: Toolbox, question: str, option: str) -> list[str]:
    """The latest options of the question that held this one."""
    latest: list[str] = []
    for _, run in _runs(box, question):
        if option in run.options:
            return run.options
        latest = latest or run.options
    advice = f"Its options are: {'; '.join(latest)}." if latest else "Ask it first."
    raise EvoError(f"“{option}” was not offered for “{question}”. {advice}")


def _runs(box: Toolbox, question: str) -> Iterator[tuple[int, Trajectory]]:
    asked = same_words(question)
    for number, body in box.ontology.journal.trajectories_of(lambda q: same_words(q) == asked):
        yield number, Trajectory.model_validate_json(body)


def _concerned(box: Toolbox, question: str, choices: Sequence[str]) -> Sequence[Table]:
    """As few tables as can be, since the choice holds only where all of them are present."""
    said = " ".join(choices)
    if named := [t for t in box.tables if re.search(rf"(?<!\w){re.escape(t.name)}(?!\w)", said)]:
        return named
    box.build(question)
    homes = {s.mapping.table for mention in find_mentions(box, question) for s in mention.senses}
    return [table for table in box.tables if table.name in homes] or box.tables
