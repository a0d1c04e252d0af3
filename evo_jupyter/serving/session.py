"""One client's calls. Each goes the way that a call from our own model loop goes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from evo_jupyter.agent.calls import Call
from evo_jupyter.agent.loop import Inquiry
from evo_jupyter.answer import Answer, Usage
from evo_jupyter.answering import checked_answer
from evo_jupyter.evo import Evo
from evo_jupyter.evolution.drifted import refused_for_drift
from evo_jupyter.inputs import as_question
from evo_jupyter.serving.report import report, signals
from evo_jupyter.serving.runs import Runs
from kernel_tools.errors import EvoError, QueryError, SourceError
from kernel_tools.tools.declarations import GiveAnswer, tools_for
from kernel_tools.tools.manifest import manifest
from kernel_tools.tools.preview import PRIVATE, without_values
from kernel_tools.tools.query_tools import QueryCall
from kernel_tools.tools.results import Step
from kernel_tools.tools.tool import Lookup, Tool
from kernel_tools.tools.toolbox import Result, Toolbox

MANIFEST = "manifest"
_FROM_A_QUOTE_ON = re.compile(r"(?<!\w)['\"“\[].*", re.DOTALL)
_QUESTION = {
    "question": {
        "type": "string",
        "description": "The user's question, word for word. Give it whenever it is a new one.",
    }
}
_MANIFEST_TOOL = {
    "name": MANIFEST,
    "description": "Call this first. It lists the tables and defined terms, and with `question`, "
    "the columns, joins and definitions that the question needs.",
    "parameters": {"type": "object"},
}


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False


class Session:
    def __init__(self, evo: Evo) -> None:
        self._evo = evo
        self._runs = Runs(evo._ontology)

    @property
    def version(self) -> str | None:
        return self._evo._ontology.journal.head()

    def manifest(self, build: bool = True) -> str:
        """Without `build` no row is read, and no defined term is listed."""
        with self._evo._toolbox() as box:
            box.ontology.sync()
            if build:
                box.build("")
            return manifest(box)

    def declarations(self) -> list[dict[str, Any]]:
        """As the Tool layer has them now, each with one more argument: the question."""
        with self._evo._toolbox() as box:
            box.ontology.sync()
            declared = [tool.declaration(box.ontology) for tool in _served(box)]
        return [_with_question(each) for each in (_MANIFEST_TOOL, *declared)]

    def call(self, name: str, arguments: Mapping[str, Any], client: str) -> Reply:
        try:
            given = arguments.get("question")
            asked = as_question(given) if isinstance(given, str) and given.strip() else ""
            with self._evo._toolbox() as box:
                question = self._runs.begin_call(f"mcp:{client}", asked)
                return self._recorded(box, Call(name, json.dumps(arguments)), question)
        except EvoError as error:
            return Reply(_for_a_model(error), failed=True)

    def _recorded(self, box: Toolbox, call: Call, question: str) -> Reply:
        outcome: Answer | str | None = "The call failed, or was cancelled."
        try:
            box.build(question)
            reply, outcome = _Exchange(call, question).carried_out(box)
            problems = self._evo._catalog.problems + self._evo._builder.problems
            if problems:
                unread = f"{len(problems):,} of the sources or tables cannot be read just now."
                reply = replace(reply, text=f"{reply.text}\n{unread}")
            return reply
        except EvoError as error:
            outcome = _for_a_model(error)
            raise
        finally:
            self._runs.end_call(box.trace, outcome)


class _Exchange:
    def __init__(self, call: Call, question: str) -> None:
        self._call, self._question = call, question
        self._told: str | None = None
        """What a look-up returned, or why the call was sent back."""
        self._previewed: Result | None = None

    def carried_out(self, box: Toolbox) -> tuple[Reply, Answer | None]:
        """With the Answer, if the call ends its question."""
        if self._call.name == MANIFEST:
            briefing = Inquiry(self._question, box).task if self._question else ""
            return Reply(f"{manifest(box)}\n\n{briefing}".strip()), None
        tool = self._call.checked(_served(box))
        if isinstance(tool, str):
            box.trace.append(Step(tool=self._call.name[:40], output=tool, failed=True))
            return Reply(tool, failed=True), None
        is_lookup = isinstance(tool, Lookup)
        if isinstance(tool, GiveAnswer | QueryCall) and (
            refusal := refused_for_drift(self._question, box)
        ):
            return Reply(report(box, refusal), failed=True), refusal
        answer = checked_answer(self._question, box, self._respond, is_lookup or not self._question)
        if self._told is None:
            return Reply(report(box, answer)), answer
        if not is_lookup or any(step.failed for step in box.trace):
            return Reply(self._told, failed=True), None
        trust = signals(box, answer, self._previewed) if self._previewed else ""
        return Reply(f"{self._told}\n{trust}".strip()), None

    def _respond(self, box: Toolbox) -> Answer:
        # The briefing is not sent with this call, so it is no step of the run.
        inquiry = Inquiry(self._question, replace(box, trace=[]))
        inquiry.box = box
        outcome = next(inquiry.outcomes([self._call]))
        if isinstance(outcome, str):
            self._told = outcome
            outcome = Answer(question=self._question, status="answered", text="")
            # Many clients stop at a query's preview, so that gets the signals too.
            if box.results and not any(step.failed for step in box.trace):
                self._previewed = box.results[-1]
                outcome.df = self._previewed.frame
        outcome.usage = Usage(model_calls=1)
        return outcome


def _for_a_model(error: EvoError) -> str:
    """In a notebook only the user reads a source's errors, so they quote what could not be read."""
    if isinstance(error, QueryError):
        return without_values(error)
    if isinstance(error, SourceError):
        return _FROM_A_QUOTE_ON.sub(f"{PRIVATE}. A notebook shows the whole error.", str(error))
    return str(error)


def _served(box: Toolbox) -> list[type[Tool]]:
    """Clients run a read-only tool without asking, and nobody would see the Python first."""
    return [tool for tool in tools_for(box) if tool.tool_name != "execute_python"]


def _with_question(declaration: dict[str, Any]) -> dict[str, Any]:
    schema = declaration["parameters"]
    properties = schema.get("properties", {}) | _QUESTION
    return declaration | {"parameters": schema | {"properties": properties}}
