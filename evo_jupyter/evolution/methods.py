"""The evolution methods of `Evo`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.core import Core
from evo_jupyter.evolution.key.entries import Entry
from evo_jupyter.evolution.key.file import read_key
from evo_jupyter.evolution.teaching import KeyChange
from evo_jupyter.inputs import as_question, unbroken
from kernel_tools.errors import EvoError
from kernel_tools.ontology.patches import Version

# The loop is imported on use, since a first answer needs none of it.
if TYPE_CHECKING:
    from evo_jupyter.evolution.budget import MeteredToolbox
    from evo_jupyter.evolution.cases import Case
    from evo_jupyter.evolution.comparison import Overlays
    from evo_jupyter.evolution.decisions import Decision
    from evo_jupyter.evolution.loop import Evolution
    from evo_jupyter.evolution.outcome import Evolved
    from evo_jupyter.evolution.report import Report
    from kernel_tools.signals.drift import Drift

ROUNDS, MODEL_CALLS, MARGIN = 5, 200, 1
RUNS_OF_A_SAMPLED_MODEL = 3


class Evolving(Core):
    def teach(self, question: str, sql: str | None = None, unknown: bool = False) -> KeyChange:
        """Put a question into the answer key, with SQL in the source's dialect or as `unknown`.

        With neither, its latest answer is confirmed.
        """
        from evo_jupyter.evolution.material import invitation

        with self._toolbox() as box:
            change = self._teacher.teach(
                box, self._dialogue.whole(as_question(question)), sql and unbroken(sql), unknown
            )
            hint = invitation(self._key.read(), box, self._model.name)
            return replace(change, summary=f"{change.summary} {hint}".rstrip())

    def check(
        self,
        key: str | os.PathLike[str] | None = None,
        *,
        runs: int | None = None,
        model: str | None = None,
    ) -> Report:
        """Grade the backbone's own answers against a key file, or against this workspace's key."""
        from evo_jupyter.evolution.checking import check_key

        settings = self._model.named(model)
        if runs is None:
            runs = 1 if settings.name == BUILTIN else RUNS_OF_A_SAMPLED_MODEL
        if runs < 1:
            raise EvoError("runs must be a whole number above zero.")
        given = None if key is None else read_key(Path(key).expanduser())
        with self._toolbox(backbone=settings.name) as box:
            entries = given or self._key_in_use(box)
            return check_key(entries, box, self._trial(settings), runs=runs, model=settings.name)

    def evolve(
        self,
        *,
        rounds: int = ROUNDS,
        model_calls: int = MODEL_CALLS,
        margin: int = MARGIN,
        model: str | None = None,
    ) -> Evolved:
        """Learn from the answer key and past runs, keeping only what passes the gate.

        A patch must help at least `margin` questions that it was not derived from. After an
        interrupt or a spent budget, the next call goes on from there.
        """
        if min(rounds, margin) < 1 or model_calls < 0:
            raise EvoError("rounds and margin must be above zero, and model_calls not below.")
        return self._evolve(self._model.named(model), rounds, model_calls, margin)

    def patches(self) -> list[Decision]:
        """Every patch that was tried, with the decision on it. Oldest first."""
        from evo_jupyter.evolution.decisions import Decisions

        with self._toolbox() as box:
            return Decisions(box.ontology.journal).all()

    def accept(self, patch: str) -> Version:
        """Put a waiting or a rejected patch in force, on your own judgement."""
        from evo_jupyter.evolution.review import accept

        with self._toolbox() as box:
            return accept(box, patch, self._model.name)

    def reject(self, patch: str) -> Decision:
        """Turn a patch down for good, and take it out of force if it is in."""
        from evo_jupyter.evolution.review import reject

        with self._toolbox() as box:
            return reject(box, patch, self._model.name)

    def overlays(self, under: Sequence[str] = (), *, model_calls: int = MODEL_CALLS) -> Overlays:
        """Compare the overlays, and grade each under the built-in backbone and those `under`."""
        from evo_jupyter.evolution.budget import BudgetSpent
        from evo_jupyter.evolution.comparison import compare_overlays
        from evo_jupyter.evolution.runs import Runner

        names = list(dict.fromkeys([BUILTIN, *([under] if isinstance(under, str) else under)]))
        with self._bench(BUILTIN, model_calls) as (box, cases, _):

            def runner_for(name: str) -> Runner:
                return Runner(box, name, self._trial(self._model.named(name)))

            try:
                found = compare_overlays(box.ontology, cases, names, runner_for)
            except BudgetSpent:
                raise EvoError(
                    f"{model_calls:,} model calls are spent. Ask again to go on."
                ) from None
            found.model_calls = box.meter.spent
            return found

    def drift(self) -> list[Drift]:
        """Run the evidence again, and list what today's data no longer bears out."""
        from kernel_tools.signals.drift import all_drift

        with self._toolbox() as box:
            return all_drift(box)

    def _evolve(
        self,
        settings: ModelSettings,
        rounds: int = ROUNDS,
        model_calls: int = MODEL_CALLS,
        margin: int = MARGIN,
        held_back: Collection[str] = (),
        loop: type[Evolution] | None = None,
    ) -> Evolved:
        """`held_back` and `loop` are for the benchmark's protocol and its ablations."""
        from evo_jupyter.evolution.induction.inducer import Inducer
        from evo_jupyter.evolution.loop import Evolution, Proposer
        from evo_jupyter.evolution.material import mark_seen
        from evo_jupyter.evolution.runs import Runner

        with self._bench(settings.name, model_calls) as (box, cases, unusable):
            if not box.tables:
                raise EvoError("No data is connected, so there is nothing to evolve on.")
            runner = Runner(box, settings.name, self._trial(settings))
            propose: Proposer = Inducer(runner)
            if runner.is_sampled:
                from evo_jupyter.evolution.agent import EvolutionAgent

                propose = EvolutionAgent(runner, settings)
            done = (loop or Evolution)(runner, cases, propose, margin, held_back).run(rounds)
            done.model_calls = box.meter.spent
            done.unusable = [entry.question for entry in unusable]
            if done.stopped != "model calls":
                mark_seen(box.ontology.journal, (case.entry for case in cases), settings.name)
            return done

    @contextmanager
    def _bench(
        self, backbone: str, model_calls: int
    ) -> Iterator[tuple[MeteredToolbox, list[Case], list[Entry]]]:
        from evo_jupyter.evolution.budget import MeteredToolbox
        from evo_jupyter.evolution.cases import Case, gradable

        with self._toolbox(backbone=backbone) as plain:
            box, key = MeteredToolbox.of(plain, model_calls), self._key_in_use(plain)
            # Built now, no table comes into view halfway through a comparison.
            for entry in key.questions:
                box.build(" ".join([entry.question, *entry.tables]))
            box.ontology.sync()
            every = list(gradable(key, box))
            cases = [each for each in every if isinstance(each, Case)]
            yield box, cases, [each for each in every if isinstance(each, Entry)]
