"""Runs the key's questions under the parent or a candidate, with replay off."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evolution.cases import Case, unused
from evo_jupyter.evolution.checking import Ask
from evo_jupyter.evolution.digest import digest
from evo_jupyter.evolution.failed_runs import failed_run
from evo_jupyter.evolution.grading.verdict import Outcome, grade
from evo_jupyter.evolution.reach import Reach, reach_of, stems
from evo_jupyter.trajectory import Trajectory
from kernel_tools.errors import EvoError, ModelError, QueryError
from kernel_tools.ontology.overlays import Overlay, Patch
from kernel_tools.ontology.records import Evidence, Record
from kernel_tools.tools.toolbox import Toolbox

Kept = TypeVar("Kept", bound=BaseModel)


class Run(BaseModel):
    outcome: Outcome
    trajectory: Trajectory

    @property
    def turns(self) -> int:
        return self.trajectory.usage.model_calls


class Runner:
    """What a model was paid for is journalled at once, so an interrupted evolution resumes."""

    def __init__(self, box: Toolbox, backbone: str, ask: Ask) -> None:
        self.box, self.backbone, self._ask = box, backbone, ask
        self.is_sampled = backbone != BUILTIN
        self.overlay = Overlay(backbone)
        """The parent."""
        self.runs = 0
        self._journal, self._shelf = box.ontology.journal, f"paid for/{backbone}"
        self._journalled = self._journal.ledger(self._shelf) if self.is_sampled else {}
        self._used: dict[str, BaseModel] = {}
        self._reaches: dict[str, Reach] = {}
        self._said: dict[str, set[str]] = {}
        written = (r for r in box.ontology.written(Record) if not isinstance(r, Evidence))
        columns = [(table.name, table.columns) for table in box.tables]
        self._ground = digest(columns, sorted(record.model_dump_json() for record in written))

    def affects(self, patch: Patch, question: str) -> bool:
        if patch.id not in self._reaches:
            self._reaches[patch.id] = reach_of(patch, self.is_sampled)
        if question not in self._said:
            self._said[question] = stems(question)
        return self._reaches[patch.id].covers(self._said[question])

    def state_of(self, case: Case, on_trial: Sequence[Patch] = (), wording: str = "") -> str:
        """Changes with whatever could change this question's grade."""
        patches = replace(self.overlay, on_trial=tuple(on_trial)).patches(
            self.box.ontology.patches()
        )
        bearing = sorted(p.id for p in patches if self.affects(p, wording or case.question))
        return digest(self._ground, case.digest, wording, bearing)

    def run(
        self, case: Case, on_trial: Sequence[Patch] = (), sample: object = None, wording: str = ""
    ) -> Run:
        """Each `sample` of a model is a run of its own. `wording` is asked in the case's place."""
        key = digest(self.state_of(case, on_trial, wording), sample if self.is_sampled else None)
        return self.once(key, Run, lambda: self._run(case, on_trial, wording or case.question))

    def once(self, key: str, kind: type[Kept], make: Callable[[], Kept]) -> Kept:
        if key in self._journalled and key not in self._used:
            self._used[key] = kind.model_validate_json(self._journalled[key])
        elif key not in self._used:
            self._used[key] = make()
            if self.is_sampled:
                self._journal.note_down(self._shelf, {key: self._used[key].model_dump_json()})
        kept = self._used[key]
        assert isinstance(kept, kind)
        return kept

    def wear(self, on_trial: Sequence[Patch] = ()) -> None:
        self.box.ontology.wear(replace(self.overlay, on_trial=tuple(on_trial)))

    def drop_unused(self) -> None:
        if unused_keys := self._journalled.keys() - self._used.keys():
            self._journal.note_down(self._shelf, dict.fromkeys(unused_keys))

    def _run(self, case: Case, on_trial: Sequence[Patch], question: str) -> Run:
        self.wear(on_trial)
        self.runs += 1
        box = unused(self.box, case.today)
        try:
            answer = self._ask(question, box)
        except EvoError as error:
            if not _is_the_runs_own(error):
                raise
            return Run(
                outcome=Outcome.ERROR, trajectory=failed_run(question, self.backbone, box, error)
            )
        answer.trace, answer.model = box.trace, self.backbone
        verdict = grade(answer, case.expected, case.entry.quiet, case.entry.superseded)
        return Run(outcome=verdict.outcome, trajectory=Trajectory.of(answer))


def _is_the_runs_own(error: EvoError) -> bool:
    """A provider or a database that is down says nothing about a patch."""
    if isinstance(error, ModelError):
        from evo_jupyter.agent.conversation import UnfinishedError

        return isinstance(error, UnfinishedError)
    return isinstance(error, QueryError)
