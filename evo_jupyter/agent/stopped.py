"""The Answer to a question whose query fails a check, and is not repaired."""

from collections.abc import Sequence

from evo_jupyter.answer import Answer
from evo_jupyter.planner.refusal import unknown
from kernel_tools.sql.checks import Fault

NO_QUERY = Fault(
    "no_query",
    "The model answered with no query on the data behind it.",
    "The query reads no table, so it says nothing of the data.",
)
_MAX_REASONS = 3


def stopped(question: str, faults: Sequence[Fault]) -> Answer:
    absent = [fault.unplaced for fault in faults if fault.unplaced]
    step = (
        "Ask again with a value that the data holds."
        if absent
        else "Reword the question, define its terms with `%evo define`, or name another model."
    )
    reason = " ".join(fault.message for fault in faults[:_MAX_REASONS])
    return unknown(question, reason, [step], absent)
