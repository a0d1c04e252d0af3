"""A model's Python as a cell for the user to read, and then to run."""

import ast
from hashlib import sha256

from evo_jupyter.answer import Answer
from evo_jupyter.printable import printable, printable_line
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.checks import Fault
from kernel_tools.tools.toolbox import Result

MAX_CODE_CHARACTERS = 8000
GUARD = "%%evo_python  Read this cell. To run it, delete this line."
"""`labextension/src/notebook/python.ts` knows this line and the one after it."""


def code_faults(code: str) -> list[Fault]:
    """Nothing is run to find these."""
    problem = _problem(code) if code.strip() else None
    if problem is None:
        return []
    hint = f"Your python {problem}. It is plain Python over the DataFrame `df`."
    return [Fault("python", "The model's Python is not valid.", hint)]


def offer_python(answer: Answer, result: Result) -> None:
    """The result is only what the code starts from, and must not pass for the answer."""
    if not answer.python:
        return
    from evo_jupyter.notebook.sql import IMPORT, as_call
    from evo_jupyter.view.table import counted

    # A frame in a variable would become a source, or take the place of the user's own `df`.
    body = (
        f"{IMPORT}\n\n\n{_as_function(answer.python)}\n\n\n"
        f"analyse({as_call(in_source_dialect(result.query))})"
    )
    mark = sha256(body.encode()).hexdigest()[:8]
    question = printable_line(" ".join(answer.question.split()))
    answer.python_cell = f"{GUARD}\n# Written by a model ({mark}) for: {question}\n{body}"
    subject, named, _ = answer.text.partition(": ")
    answer.text = (
        f"{subject if named else 'Result'}: this needs Python, which is written but not run. "
        f"It starts from the query's {counted(len(result.frame), 'row')}."
    )


def _problem(code: str) -> str | None:
    if len(code) > MAX_CODE_CHARACTERS:
        return f"is longer than {MAX_CODE_CHARACTERS:,} characters"
    # What the user reads must be what runs.
    if printable(code) != code.replace("\r\n", "\n"):
        return "holds control characters"
    try:
        compile(code, "python", "exec")
        compile(_as_function(code), "python", "exec")
    except SyntaxError as error:
        return f"does not compile ({error.msg})"
    except (RecursionError, MemoryError):
        return "is nested too deeply"
    return None


def _as_function(code: str) -> str:
    """Its last expression is returned. Comments stay, and so does the text in strings."""
    lines = code.replace("\r\n", "\n").strip("\n").split("\n")
    tree = ast.parse("\n".join(lines))
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        line = lines[last.lineno - 1].encode()
        returning = line[: last.col_offset] + b"return " + line[last.col_offset :]
        lines[last.lineno - 1] = returning.decode()
    within_strings = {
        number
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for number in range(node.lineno, node.end_lineno or 0)
    }
    indented = (
        line if at in within_strings or not line else f"    {line}" for at, line in enumerate(lines)
    )
    return "\n".join(["def analyse(df):", *indented])
