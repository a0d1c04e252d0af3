"""Groups a client's calls into one trajectory for each question."""

from time import monotonic

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import same_words
from evo_jupyter.trajectory import Trajectory, without_payloads
from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.results import Step

IDLE_SECONDS = 600
MAX_STEPS = 200


class Runs:
    """A run is in the journal from its first call on, since clients end a server by killing it."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._open: Trajectory | None = None
        self._number: int | None = None
        self._last_call = 0.0

    def begin_call(self, model: str, question: str) -> str:
        """The question that this call is for. One that names none goes on with the open run."""
        run = self._open
        if (
            run is None
            or monotonic() - self._last_call > IDLE_SECONDS
            or len(run.steps) >= MAX_STEPS
            or (question and run.question and same_words(question) != same_words(run.question))
        ):
            run = Trajectory(question=question, model=model, version=None, status="open")
            self._open, self._number = run, None
        run.question = run.question or question
        return run.question

    def end_call(self, steps: list[Step], outcome: Answer | str | None = None) -> None:
        """An Answer ends the run. A text is the error that the call ended in."""
        run, journal = self._open, self._ontology.journal
        assert run is not None
        run.steps += without_payloads(steps)
        run.usage.model_calls += 1
        run.usage.seconds += sum(step.seconds for step in steps)
        run.status, run.reason = ("error", outcome) if isinstance(outcome, str) else ("open", None)
        if isinstance(outcome, Answer):
            own = {name: getattr(run, name) for name in ("model", "steps", "usage")}
            run, self._open = Trajectory.of(outcome).model_copy(update=own), None
        run.version, self._last_call = self._ontology.version, monotonic()
        with journal.if_possible():
            if self._number is None:
                self._number = journal.add_trajectory(run.model_dump_json())
            else:
                journal.amend_trajectory(self._number, run.model_dump_json())
