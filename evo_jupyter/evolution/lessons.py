"""How the built-in backbone uses the Tool and Schema layers. A model reads them for itself."""

from collections.abc import Callable

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.idioms import idioms_for, reworded
from evo_jupyter.evolution.taught import as_answer
from evo_jupyter.evolution.templates import Arguments, tool_asked_for
from kernel_tools.ontology.tool_layer import QueryTool
from kernel_tools.sql.checks import faults
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.query_tools import filled_in
from kernel_tools.tools.toolbox import Toolbox


def with_lessons(question: str, box: Toolbox, plan: Callable[[str], Answer]) -> Answer:
    """An idiom is tried only on words that nothing else accounts for."""
    asked_for = tool_asked_for(question, box)
    if asked_for and (answer := _by_query_tool(question, *asked_for, box)):
        return answer
    answer = plan(question)
    idioms = idioms_for(box, answer.unplaced) if answer.unplaced else {}
    text, made = reworded(question, idioms) if idioms else (question, {})
    if made:
        answer = plan(text)
        answer.question = question
        answer.notes += (
            f"As was learnt, “{said}” " + (f"is read as “{means}”." if means else "adds nothing.")
            for said, means in made.items()
        )
    return answer


def _by_query_tool(
    question: str, spec: QueryTool, arguments: Arguments, box: Toolbox
) -> Answer | None:
    shown = {n: f"{v:.15g}" if isinstance(v, float) else str(v) for n, v in arguments.items()}
    with box.step(spec.name, ", ".join(f"{name} = {value}" for name, value in shown.items())):
        sql = filled_in(spec, arguments)
    result = box.execute_sql(sql, ONTOLOGY_DIALECT)
    if faults(box, result, question):
        return None
    answer = as_answer(question, result, box, [f"Answered by the learnt query tool {spec.name}."])
    answer.reading = spec.description
    for name, value in shown.items():
        answer.reading = answer.reading.replace(f"{{{name}}}", value)
    return answer
