"""Says when enough has been taught for an evolution to be worth running. It runs nothing."""

from collections.abc import Iterable

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.digest import digest
from evo_jupyter.evolution.idioms import roots
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.key.scope import is_about
from kernel_tools.ontology.journal import Journal
from kernel_tools.tools.toolbox import Toolbox

ENOUGH = 2
"""One question to derive a patch from, and one to judge it."""
_REMINDED_EVERY = 10
_KIND = "evolved from"


def mark_seen(journal: Journal, entries: Iterable[Entry], backbone: str) -> None:
    journal.note_down(f"{_KIND}/{backbone}", {_mark(entry): "" for entry in entries})


def unseen(key: Key, box: Toolbox, backbone: str) -> list[Entry]:
    seen = box.ontology.journal.ledger(f"{_KIND}/{backbone}")
    return [e for e in key.questions if e.sql and _mark(e) not in seen and is_about(e, box)]


def invitation(key: Key, box: Toolbox, backbone: str) -> str:
    """Not at every `teach`, since they often come many to a cell."""
    count = len(unseen(key, box, backbone))
    is_due = count == ENOUGH or (count and not count % _REMINDED_EVERY)
    return f"`%evo evolve` can learn from {count} newly taught questions." if is_due else ""


def invite_after_refusal(answer: Answer, key: Key, box: Toolbox, backbone: str) -> None:
    missing = {root for phrase in answer.unplaced for root in roots(phrase)}
    if missing and any(missing.intersection(roots(e.question)) for e in unseen(key, box, backbone)):
        answer.next_steps.insert(0, "A taught question has this word: learn it with `%evo evolve`.")


def _mark(entry: Entry) -> str:
    return digest(entry.question, entry.sql)
