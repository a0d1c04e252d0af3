"""Finds an Answer's variable in a question: "Which row of leaders is the largest?"."""

import re

from evo_jupyter.dialogue.history import Dialogue, Turn
from evo_jupyter.planner.inquiries.outline import Outline
from evo_jupyter.planner.tables import Tables

_NAME = re.compile(
    r"(?:\b(?P<rows>(?:rows?|ones?|records?) (?:are |is )?)?(?P<lead>(?i:in|of|from|among)) )?"
    r"(?P<tick>`)?\b(?P<name>[^\W\d]\w*)(?P<frame>\.df)?\b`?"
)
_ENDS_A_PHRASE = re.compile(
    r"\s*(?:$|[,?.]|(?:is|are|was|were|has|have|had|do|does|did|with|where|by|that)\b)"
)


def variable_in(question: str, dialogue: Dialogue, tables: Tables) -> tuple[Turn, str] | None:
    """Its turn, and the question with "those" in its place.

    A variable may be called `top` or `revenue`, so a plain word counts only where a table would
    stand, and only if it means nothing in the data.
    """
    for match in _NAME.finditer(question):
        name = match["name"]
        turn = dialogue.answer_named(name)
        if turn is None or name in tables.box.by_name:
            continue
        is_placed = match["lead"] and _ENDS_A_PHRASE.match(question, match.end())
        if not (match["tick"] or match["frame"]):
            start, end = match.span("name")
            parts = Outline(question, tables).parts if is_placed or "_" in name else None
            is_data = parts is None or any(
                part.start <= start < end <= part.end and (part.item.cost < 1.3 or "_" not in name)
                for part in parts
            )
            if is_data:
                continue
        those = "of those" if match["lead"] else "those"
        return turn, f"{question[: match.start()]}{those}{question[match.end() :]}"
    return None
