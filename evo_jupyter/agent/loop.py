"""A question put to a model, which looks things up until it hands over a query or declines."""

from collections.abc import Iterator, Sequence

from evo_jupyter.agent.calls import Call
from evo_jupyter.agent.conclusion import concluded, declined
from evo_jupyter.agent.conversation import (
    Conversation,
    OnlyProseError,
    UnfinishedError,
    last_failure,
)
from evo_jupyter.agent.earlier import Earlier, still_asked
from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.agent.stopped import NO_QUERY, stopped
from evo_jupyter.answer import Answer
from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.sql.checks import Fault, faults
from kernel_tools.sql.query import NoTableError
from kernel_tools.tools.bounds import fitting
from kernel_tools.tools.briefing import briefing
from kernel_tools.tools.declarations import Decline, ExecuteSql, GiveAnswer, tools_for
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.query_tools import QueryCall
from kernel_tools.tools.results import Step
from kernel_tools.tools.tool import Lookup, Tool
from kernel_tools.tools.toolbox import Toolbox

INSTRUCTIONS = """\
You answer an analyst's question with one read-only SQL query, in the dialect of its tables.
If you have been told enough, call answer at once. Otherwise look things up first.
Use definitions, stored spellings and joins exactly as given. Never sum a value across a join \
that repeats its row. Add no LIMIT that was not asked for, and use RANK for "top" or "most", \
so that everyone tied at the cut is shown.
You may query private columns: the user sees their values, and you do not.
If asked why a figure changed, call explain_change instead of answer.
If the data cannot answer the question, call decline. Never answer from general knowledge. If \
several tables or readings fit equally well, call decline with them as options."""
_MAX_CALLS_PER_TURN = 6
_MAX_IDLE_TURNS = 2
_MAX_HINT_CHARACTERS = 2000


def ask_model(
    question: str, box: Toolbox, settings: ModelSettings, earlier: Earlier | None = None
) -> Answer:
    inquiry = Inquiry(question, box, earlier, ends_at_a_change=True)
    conversation = Conversation(box, settings, INSTRUCTIONS, inquiry.task, tools_for(box))
    try:
        answer = _converse(conversation, inquiry, settings)
    except UnfinishedError as error:
        has_no_query = isinstance(error, OnlyProseError)
        if not (standing := inquiry.faults or [NO_QUERY] * has_no_query):
            raise
        answer = stopped(question, standing)
    answer.usage = conversation.usage
    return answer


def _converse(conversation: Conversation, inquiry: "Inquiry", settings: ModelSettings) -> Answer:
    idle_turns = 0
    while idle_turns < _MAX_IDLE_TURNS:
        known = inquiry.learnt
        for outcome in inquiry.outcomes(conversation.next_calls()):
            if isinstance(outcome, Answer):
                return outcome
            conversation.tell(outcome)
        idle_turns += inquiry.learnt == known
    raise UnfinishedError(
        f"{settings.name} keeps repeating the same call or mistake. Reword the question, "
        f"or name a more capable model.{last_failure(inquiry.box)}"
    )


class Inquiry:
    """Carries out the calls made for one question.

    With `ends_at_a_change`, the user gets what `explain_change` finds, and the model does not.
    """

    def __init__(
        self,
        question: str,
        box: Toolbox,
        earlier: Earlier | None = None,
        ends_at_a_change: bool = False,
    ) -> None:
        self._question, self.box, self._earlier = question, box, earlier
        self._endings = (GiveAnswer, Decline, *[ExplainChange] * ends_at_a_change)
        self._tools = tools_for(box)
        self.faults: list[Fault] = []
        """Those of the last answer that was sent back."""
        self._warnings: list[Fault] = []
        """Those of the last query that was previewed."""
        self._made: set[tuple[str, str]] = set()
        self._found: list[str] = []
        self._mistakes: set[str] = set()
        with box.step("resolve", question) as step:
            self._mentions = find_mentions(box, question)
            told = [briefing(box, question, self._mentions)]
            told += [earlier.told(box, question)] if earlier else []
            self.task = "\n\n".join([*told, f"Question: {question}"])
            step.output = ", ".join(mention.text for mention in self._mentions) or "no terms"

    @property
    def learnt(self) -> int:
        """Grows with each new look-up and each new mistake."""
        return len(self._found) + len(self._mistakes)

    def outcomes(self, calls: Sequence[Call]) -> Iterator[Answer | str]:
        """For each call the answer, or else what to tell the model."""
        checked = [self._as_ending(call.checked(self._tools)) for call in calls]
        endings = {repr(each) for each in checked if isinstance(each, self._endings)}
        for at, (call, tool) in enumerate(zip(calls, checked, strict=True)):
            if at >= _MAX_CALLS_PER_TURN:
                yield f"Not run: make at most {_MAX_CALLS_PER_TURN} calls a turn."
            elif isinstance(tool, str):
                if call.name == GiveAnswer.tool_name and "sql" not in call.arguments:
                    self.faults = self.faults or [NO_QUERY]
                yield self._mistake(tool)
            elif len(endings) > 1 and repr(tool) in endings:
                yield self._mistake("Not run: finish with exactly one call, and one query.")
            elif (call.name, call.arguments) in self._made:
                yield "You made this call before, and its outcome stands. Change it, or finish."
            else:
                self._made.add((call.name, call.arguments))
                yield self._attempt(tool)

    def _as_ending(self, tool: Tool | str) -> Tool | str:
        """A query tool ends the turn, as `answer` does."""
        return GiveAnswer(sql=tool.query(self.box)) if isinstance(tool, QueryCall) else tool

    def _attempt(self, tool: Tool) -> Answer | str:
        try:
            return self._run(tool)
        except QueryTimeoutError:
            # Each further attempt could keep the user waiting as long again.
            raise
        except NoTableError:
            return self._send_back([NO_QUERY])
        except QueryError as error:
            return self._mistake(f"The query failed: {error}\nCorrect it, or decline.")

    def _mistake(self, hint: str) -> str:
        self._mistakes.add(hint)
        return hint

    def _send_back(self, found: list[Fault]) -> str:
        self.faults = found
        hints = _hints(found)
        # The trace is journalled, and a hint may quote stored values.
        checks = ", ".join(dict.fromkeys(fault.check for fault in found))
        self.box.trace.append(Step(tool="check", output=f"failed: {checks}", failed=True))
        return self._mistake(f"The answer was not accepted.\n{hints}\nCorrect it, or decline.")

    def _run(self, tool: Tool) -> Answer | str:
        box, question = self.box, self._question
        if self._earlier and (sql := getattr(tool, "sql", None)):
            tool = tool.model_copy(update={"sql": self._earlier.completed(sql, box)})
        if isinstance(tool, GiveAnswer | ExplainChange) and isinstance(tool, self._endings):
            outcome = concluded(box, question, self._mentions, tool)
            return outcome if isinstance(outcome, Answer) else self._send_back(outcome)
        if isinstance(tool, Decline):
            # What code has found missing is a more exact reason than the model's.
            absent = [fault for fault in self.faults or self._warnings if fault.unplaced]
            if absent and not tool.options:
                return stopped(question, absent)
            return declined(box, question, self._mentions, tool, self._found)
        assert isinstance(tool, Lookup)
        box.progress(f"Running {tool.tool_name}")
        self._found.append(tool.run(box, question))
        if isinstance(tool, ExecuteSql):
            self._warnings = faults(box, box.results[-1], still_asked(box, question))
            if self._warnings:
                return f"{self._found[-1]}\nThis fails a check:\n{_hints(self._warnings)}"
        return self._found[-1]


def _hints(found: Sequence[Fault]) -> str:
    return fitting([fault.hint for fault in found], _MAX_HINT_CHARACTERS)
