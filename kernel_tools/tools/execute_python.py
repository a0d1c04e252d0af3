"""The tool by which a model tries Python on a query's result."""

from kernel_tools.python.process import Limits, is_switched_on, run_python
from kernel_tools.tools.exposure import Exposure
from kernel_tools.tools.preview import build_tables_of, run_for_model
from kernel_tools.tools.toolbox import Toolbox

MAX_CELLS = 20_000_000


def execute_python(box: Toolbox, sql: str, code: str) -> str:
    # A model may call a tool that it was never offered.
    if not is_switched_on():
        return "This tool is switched off. Give the code to answer, as `python`."
    result = run_for_model(box, sql)
    if result.frame.size > MAX_CELLS:
        return f"Not run: the result has more than {MAX_CELLS:,} cells. Filter or group it."
    build_tables_of(box, result.query)
    # The model reads whatever the code prints, so the code gets no private value.
    hidden = Exposure(box.ontology, result.query).hidden(list(result.frame.columns))
    copy = result.frame.loc[:, [not is_hidden for is_hidden in hidden]]
    with box.step("execute_python", code) as step:
        outcome = run_python(code, copy, Limits.from_environment())
        step.failed = bool(outcome.failure)
        step.output = outcome.failure or f"{len(outcome.output):,} characters printed"
    withheld = "Private columns were left out of df here." if any(hidden) else ""
    said = filter(None, [withheld, outcome.output, outcome.failure])
    return "\n".join(said) or "It printed nothing."
