"""Keeps what has drifted from being used unseen: an answer says so, or is not given."""

from evo_jupyter.answer import Answer
from evo_jupyter.planner.refusal import unknown
from kernel_tools.ontology.search import normal
from kernel_tools.signals.drift import Drift, drift_in, missing_columns
from kernel_tools.sources.base import Table
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words

_REPAIR = "`%evo evolve` looks for a repair."
_STEPS = (_REPAIR, "Or define it anew with `%evo define`, or drop it with `%evo forget`.")


def refused_for_drift(question: str, box: Toolbox) -> Answer | None:
    """A word whose definition is broken must not fall to some other meaning that it has."""
    box.build(question)
    broken = [each for table in box.built for each in missing_columns(box, table)]
    asked = _spaced(question) if broken else ""
    for drift in broken:
        for name in (name for name in drift.names if _spaced(name) in asked):
            defined = {term.id for term in terms_named(box, name) if term.origin != "builder"}
            if not defined - {each.subject for each in broken}:
                return unknown(question, drift.message, _STEPS)
    return None


def marked_for_drift(answer: Answer, tables: list[Table], box: Toolbox) -> Answer:
    """`tables` are those that the answer read."""
    used = {found.mapping.term for found in answer.resolved if found.mapping}
    drifts = [
        each
        for table in tables
        for each in drift_in(box, table, used)
        if each.subject in used or not each.names
    ]
    for drift in drifts:
        if drift.kind == "column":
            return answer.withdrawn(drift.message, *_STEPS)
    answer.notes += _notes(drifts)
    return answer


def explain_refusal(answer: Answer, box: Toolbox) -> None:
    """A join is dropped with its key, and the question that needed it is then refused."""
    if any(box.ontology.former_keys(table) for table in box.built):
        named = {s.mapping.table for m in find_mentions(box, answer.question) for s in m.senses}
        tables = [table for table in box.built if table.name in named]
        keys = [each for t in tables for each in drift_in(box, t, ()) if each.kind == "key"]
        answer.notes += _notes(keys)


def _notes(drifts: list[Drift]) -> list[str]:
    return list(dict.fromkeys(f"Drift: {drift.message} {_REPAIR}" for drift in drifts))


def _spaced(text: str) -> str:
    return f" {' '.join(normal(name_words(text)))} "
