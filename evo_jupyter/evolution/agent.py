"""The evolution agent: a model that is shown one failure, and proposes edits to one layer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from evo_jupyter.agent.calls import Call
from evo_jupyter.agent.conversation import Conversation, UnfinishedError
from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.evolution.decisions import Decisions
from evo_jupyter.evolution.digest import digest
from evo_jupyter.evolution.edits.content import CONTENT_EDITS
from evo_jupyter.evolution.edits.edit import Edit
from evo_jupyter.evolution.edits.schema import SCHEMA_EDITS
from evo_jupyter.evolution.edits.tool import TOOL_EDITS, private_literals
from evo_jupyter.evolution.proposal import Attribution, Failure, Proposal, Signature
from evo_jupyter.evolution.runs import Runner
from kernel_tools.errors import EvoError
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.store import Ontology
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.query import prepare
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.briefing import briefing
from kernel_tools.tools.declarations import TOOLS, tools_for
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.preview import PRIVATE, without_values
from kernel_tools.tools.tool import Tool
from kernel_tools.words import fold

_INSTRUCTIONS = """\
You improve the ontology that a data assistant works with. You are shown one of its failures, and \
the layer that it was put down to. Make up to three small edits to that layer, each with one call.
The content layer says what words mean, the tool layer what the assistant is told and can call, \
and the schema layer which kinds of fact the content may hold.
Each edit is tested alone on other questions, and is kept only if it helps them. So say what is \
true in general, and put in no answer, date or limit of this question.
Write SQL in the dialect of its table. If no edit to this layer would help, call no_edit."""
_EDITS: dict[str, Sequence[type[Edit]]] = {
    "content": CONTENT_EDITS,
    "tool": TOOL_EDITS,
    "schema": SCHEMA_EDITS,
}
_MAX_EDITS = 3
_MAX_TRACE_CHARACTERS = 2500


class NoEdit(Tool):
    tool_name = "no_edit"
    reason: str

    @classmethod
    def description(cls, ontology: Ontology) -> str:
        return "Say why no edit to this layer would help."


class _Drafted(BaseModel):
    patches: list[Patch]


class EvolutionAgent:
    """It sees one question of the key at a time, so that the others can judge its patches."""

    def __init__(self, runner: Runner, settings: ModelSettings) -> None:
        self._runner, self._box, self._settings = runner, runner.box, settings

    def __call__(
        self, signature: Signature, failure: Failure, blamed: Attribution
    ) -> Iterator[Proposal]:
        case, runner = failure.case, self._runner
        key = digest(blamed.layer, runner.state_of(case) if case else failure.question)
        drafted = runner.once(key, _Drafted, lambda: self._ask(signature, failure, blamed))
        for patch in drafted.patches:
            yield Proposal(patch, (failure.question,), str(signature), blamed.reason)

    def _ask(self, signature: Signature, failure: Failure, blamed: Attribution) -> _Drafted:
        self._runner.wear()
        tools: list[type[Tool]] = [*_EDITS[blamed.layer], NoEdit]
        task = "\n\n".join(self._task(signature, failure, blamed))
        box = replace(self._box, trace=[], results=[])
        conversation = Conversation(box, self._settings, _INSTRUCTIONS, task, tools)
        patches: list[Patch] = []
        # A model that gets nowhere has proposed nothing. The second turn is for corrections.
        with suppress(UnfinishedError):
            for _ in range(2):
                faults = [self._take(call, tools, patches) for call in conversation.next_calls()]
                for fault in faults:
                    conversation.tell(f"{fault} Correct it, or call no_edit." if fault else "Done.")
                if not any(faults):
                    break
        return _Drafted(patches=patches)

    def _take(self, call: Call, tools: Sequence[type[Tool]], patches: list[Patch]) -> str | None:
        """Returns what is wrong with the call."""
        edit = call.checked(tools)
        if isinstance(edit, Edit) and len(patches) < _MAX_EDITS:
            try:
                patches.append(edit.patch(self._box))
            except EvoError as error:
                return without_values(error)
        return edit if isinstance(edit, str) else None

    def _task(self, signature: Signature, failure: Failure, blamed: Attribution) -> Iterator[str]:
        box, run, question = self._box, failure.run, failure.question
        taught = self._taught_sql(failure)
        about = f"{question} {taught or ''}"
        yield briefing(box, about, find_mentions(box, about))
        yield f"Question: {question}"
        if taught:
            yield f"The analyst's own query for it:\n{taught}"
        elif failure.case and failure.case.entry.unknown:
            yield "The analyst says that the data holds no answer to it."
        steps = [
            clipped(f"- {step.tool}({step.input}) -> {step.output}", 500)
            for step in run.steps[1:]
            if step.tool != "model"
        ]
        ending = f"It ended as {run.status}, after {run.usage.model_calls} model calls."
        yield "\n".join(["What the assistant did:", fitting(steps, _MAX_TRACE_CHARACTERS), ending])
        yield f"Failure: {signature}. Put down to the {blamed.layer} layer: {blamed.reason}"
        if blamed.layer == "tool":
            names = ["manifest", "briefing", *(t.tool_name for t in tools_for(box) if t in TOOLS)]
            specs = map(box.ontology.tool, names)
            lines = (f"- {spec.name} {spec.limits or ''}: {spec.description}" for spec in specs)
            note = "The manifest and the briefing are in its first prompt."
            yield "\n".join([f"The assistant's tools, with their limits. {note}", *lines])
        tried = [
            f"- {each.patch.summary}"
            for each in Decisions(box.ontology.journal).all()
            if each.status == "rejected" and each.signature == str(signature)
        ]
        if tried:
            yield f"Already tried and rejected:\n{fitting(tried, 1000)}"

    def _taught_sql(self, failure: Failure) -> str | None:
        """Without the private values that the question itself does not hold."""
        if not (failure.case and failure.case.entry.sql):
            return None
        query = prepare(failure.case.entry.sql, self._box.tables)
        for _, literal in list(private_literals(self._box, query)):
            if fold(literal.name) not in fold(failure.question):
                literal.set("this", PRIVATE)
        return in_source_dialect(query)
