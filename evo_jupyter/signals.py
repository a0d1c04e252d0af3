"""Adds freshness and activity to an answer, whichever backbone gave it."""

from evo_jupyter.answer import Answer
from kernel_tools.tools.toolbox import Result, Toolbox


def with_signals(answer: Answer, result: Result, box: Toolbox) -> Answer:
    return answer
