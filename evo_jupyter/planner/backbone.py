"""Answers a question with no model, if every meaningful word of it can be accounted for."""

from collections.abc import Sequence

from evo_jupyter.answer import Answer
from evo_jupyter.planner import refusal
from evo_jupyter.planner.chinese import has_chinese
from evo_jupyter.planner.inquiries.change.phrases import may_be_about_change
from evo_jupyter.planner.inquiries.expertise import answer_expertise
from evo_jupyter.planner.inquiries.query import answer_query
from evo_jupyter.planner.inquiries.replacement import answer_replacement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence, tokenize
from kernel_tools.tools.toolbox import Toolbox

_MAX_TOKENS = 80
_INQUIRIES = (answer_replacement, answer_expertise)


def plan_and_answer(question: str, box: Toolbox, choices: Sequence[str] = ()) -> Answer:
    """`choices` are the options by which the user settled this question."""
    sentence = tokenize(question)
    if not 0 < len(sentence.tokens) <= _MAX_TOKENS:
        reason = f"The built-in planner reads questions of 1 to {_MAX_TOKENS} words."
        return refusal.unknown(question, reason, [refusal.NAME_A_MODEL])
    tables = Tables(box, choices)
    for inquiry in _INQUIRIES:
        if answer := inquiry(sentence, tables):
            return answer
    answer = _in_chinese(question, tables) or _of_tables(sentence, tables)
    return (answer.status == "unknown" and _of_documents(sentence, box)) or answer


def _of_documents(sentence: Sentence, box: Toolbox) -> Answer | None:
    from evo_jupyter.planner.inquiries.documents import answer_documents

    return answer_documents(sentence, Tables(box))


def _of_tables(sentence: Sentence, tables: Tables) -> Answer:
    """A word of change may yet be part of a name, or of a figure that the planner can compute."""
    change = _of_change(sentence, tables)
    if change and change.status != "unknown":
        return change
    answer = answer_query(sentence, tables)
    if sentence.word(0) == "why" and answer.status == "unknown":
        answer.next_steps.insert(0, "Ask why a figure rose, fell or changed in a period.")
    return change if change and answer.status == "unknown" else answer


def _of_change(sentence: Sentence, tables: Tables) -> Answer | None:
    if not may_be_about_change(sentence.question):
        return None
    from evo_jupyter.planner.inquiries.change.inquiry import answer_change

    return answer_change(sentence, tables)


def _in_chinese(question: str, tables: Tables) -> Answer | None:
    if not has_chinese(question):
        return None
    from evo_jupyter.planner.chinese.translation import answer_chinese

    return answer_chinese(question, tables, lambda text, read: _of_tables(tokenize(text), read))
