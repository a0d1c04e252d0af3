"""What the documents say about something."""

from evo_jupyter.answer import Answer
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence


def answer_documents(sentence: Sentence, tables: Tables) -> Answer | None:
    return None
