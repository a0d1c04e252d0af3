"""What replaced a source, and whether it is still in force."""

from evo_jupyter.answer import Answer
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence


def answer_replacement(sentence: Sentence, tables: Tables) -> Answer | None:
    return None
