"""The Answer that a model's last call comes to."""

from collections.abc import Sequence

from evo_jupyter.agent.earlier import still_asked
from evo_jupyter.agent.grounding import is_grounded
from evo_jupyter.agent.prose import Prose
from evo_jupyter.agent.twins import unchosen_twins
from evo_jupyter.answer import Answer
from evo_jupyter.explained import explained
from evo_jupyter.python_cell import code_faults
from evo_jupyter.sentences import describe_result
from kernel_tools.sql.checks import Fault, faults
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.declarations import Decline, GiveAnswer
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.hops import hops_of
from kernel_tools.tools.mentions import Mention, resolutions
from kernel_tools.tools.preview import run_for_model
from kernel_tools.tools.toolbox import Result, Toolbox

_MAX_TEXT_CHARACTERS = 400
_MAX_OPTIONS = 8
_SHORTEST_HEADING = 3


def answered(
    box: Toolbox, question: str, mentions: Sequence[Mention], call: GiveAnswer
) -> Answer | list[Fault]:
    """The model can repair from the faults, or from a QueryError."""
    result = run_for_model(box, call.sql)
    prose = Prose(box, question, clipped(call.text, _MAX_TEXT_CHARACTERS), result)
    found = faults(box, result, still_asked(box, question))
    if found := found or prose.faults() or code_faults(call.python):
        return found
    if twins := unchosen_twins(box, question, result.query):
        reason = f"The question fits {', '.join(twins)} equally well."
        advice = "Name the one you mean in the question, or ask with `%%evo --on NAME`."
        return Answer(
            question=question,
            status="ambiguous",
            text=reason,
            reason=reason,
            options=twins,
            next_steps=[advice],
        )
    return Answer(
        question=question,
        status="answered",
        text=describe_result(prose.subject() or _heading(box, question, result), result.frame),
        df=result.frame,
        sql=result.query.sql,
        python=call.python.strip(),
        resolved=resolutions(box, mentions, {table.name for table in result.query.reads}),
        path=hops_of(box, result.query),
    )


def _heading(box: Toolbox, question: str, result: Result) -> str:
    """A single value has no table to show its name. The model chose it, so it is checked."""
    name = str(result.frame.columns[0])
    if result.frame.shape != (1, 1) or not name.isidentifier() or len(name) < _SHORTEST_HEADING:
        return ""
    prose = Prose(box, question, name.replace("_", " ").strip(), result)
    return "" if prose.faults() else prose.subject()


def concluded(
    box: Toolbox, question: str, mentions: Sequence[Mention], call: GiveAnswer | ExplainChange
) -> Answer | list[Fault]:
    """The query of a change is checked like any answer, and code writes what is found."""
    if isinstance(call, GiveAnswer):
        return answered(box, question, mentions, call)
    outcome = answered(box, question, mentions, GiveAnswer(sql=call.sql, text=call.text))
    if not isinstance(outcome, Answer) or outcome.status != "answered":
        return outcome
    subject = outcome.text.partition(": ")[0]
    named = call.model_copy(update={"text": "" if subject == "Result" else subject})
    return explained(outcome, box, named)


def declined(
    box: Toolbox, question: str, mentions: Sequence[Mention], call: Decline, seen: Sequence[str]
) -> Answer:
    """`seen` is what the model's queries and look-ups returned."""
    reason, *options = (
        clipped(text.strip(), _MAX_TEXT_CHARACTERS) if is_grounded(text, [question, *seen]) else ""
        for text in (call.reason, *call.options[:_MAX_OPTIONS])
    )
    options = list(filter(None, options))
    if options:
        reason = reason or "The question can be read in more than one way."
        advice = "Ask again, saying which you mean."
    else:
        reason = reason or "The model found no way to answer this from the connected data."
        advice = "Connect the data with `%evo connect`, or explain a term with `%evo define`."
    return Answer(
        question=question,
        status="ambiguous" if options else "unknown",
        text=reason,
        reason=reason,
        options=options,
        next_steps=[advice],
        resolved=resolutions(box, mentions, box.by_name),
    )
