"""The Answer to a why-question, whichever backbone made the call."""

from evo_jupyter.answer import Answer
from evo_jupyter.sentences import spell
from kernel_tools.change.errors import NoDataError
from kernel_tools.change.wording import Account
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.hops import hops_of
from kernel_tools.tools.toolbox import Toolbox


def explained(
    answer: Answer, box: Toolbox, call: ExplainChange, dialect: str | None = None
) -> Answer:
    """`answer` is that of the call's own query, which has passed the checks."""
    try:
        found = call.explanation(box, dialect)
    except NoDataError as error:
        return answer.withdrawn(str(error), "Ask about periods that the data covers.")
    account, result = Account(found, spell), found.result
    answer.change, answer.text = found.change, account.sentences(call.expected)
    answer.df, answer.sql = result.frame, result.query.sql
    answer.path = list({str(h): h for h in (*answer.path, *hops_of(box, result.query))}.values())
    answer.notes += account.notes()
    return answer
