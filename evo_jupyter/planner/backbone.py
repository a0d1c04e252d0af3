from evo_jupyter.answer import Answer
from kernel_tools.tools.toolbox import Toolbox


def plan_and_answer(question: str, box: Toolbox) -> Answer:
    raise NotImplementedError
