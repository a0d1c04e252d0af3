"""The loop: diagnose, attribute, patch one layer, gate."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from evo_jupyter.evolution.attribution import attributions
from evo_jupyter.evolution.budget import BudgetSpent
from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.combining import combinations
from evo_jupyter.evolution.decisions import Decision, Decisions
from evo_jupyter.evolution.diagnosis import diagnose, untaught
from evo_jupyter.evolution.gate.judge import Gate
from evo_jupyter.evolution.outcome import Diagnosed, Evolved
from evo_jupyter.evolution.promotion import backbones_in_use, put_in_force, recent_runs
from evo_jupyter.evolution.proposal import Attribution, Failure, Proposal, Signature, Support
from evo_jupyter.evolution.repairs import repairs
from evo_jupyter.evolution.runs import Runner

Proposer = Callable[[Signature, Failure, Attribution], Iterable[Proposal]]

_MAX_PAID_SOURCES = 2
"""A model is shown this many of a signature's failures, one at a time."""


class Evolution:
    """Questions in `held_back` only ever judge: no patch is derived from them."""

    gate_kind = Gate

    def __init__(
        self,
        runner: Runner,
        cases: Sequence[Case],
        propose: Proposer,
        margin: int,
        held_back: Collection[str] = (),
    ) -> None:
        self._runner, self._cases, self._propose = runner, cases, propose
        self._box, self._ontology = runner.box, runner.box.ontology
        self._teaching = [case for case in cases if case.question not in held_back]
        self._decisions = Decisions(self._ontology.journal)
        self._gate = self.gate_kind(runner, cases, self._decisions, margin)
        runs = recent_runs(self._ontology)
        self._in_use = backbones_in_use(self._ontology, runs) | {runner.backbone}
        self._past = untaught(runs, runner.backbone, (case.question for case in cases))
        self._made: dict[str, Decision] = {}
        self._diagnosed: dict[str, Diagnosed] = {}
        self._unaccepted: list[Proposal] = []
        self._stage = ""

    def run(self, rounds: int) -> Evolved:
        done = Evolved(backbone=self._runner.backbone, questions=len(self._cases), stopped="rounds")
        try:
            done.right_before = done.right_after = self._count_right()
            for done.rounds in range(1, rounds + 1):
                self._stage = f"Round {done.rounds} of {rounds}"
                if not self._round():
                    done.stopped = "nothing left to try"
                    break
                done.right_after = self._count_right()
            self._drop_what_is_no_longer_needed()
            self._runner.drop_unused()
        except BudgetSpent:
            done.stopped = "model calls"
        finally:
            self._runner.wear()
        done.diagnosed, done.decisions = [*self._diagnosed.values()], [*self._made.values()]
        done.runs = self._runner.runs
        return done

    def attribute(self, signature: Signature, failure: Failure) -> list[Attribution]:
        self._runner.wear()
        return attributions(signature, failure, self._box)

    def _round(self) -> bool:
        """True if anything was accepted."""
        runner, before = self._runner, self._ontology.journal.head()
        self._unaccepted = []
        runner.wear()
        for rivals in repairs(self._box):
            any(map(self._try, rivals))
        for proposal in self._from_other_overlays():
            self._try(proposal)
        runs = {case: runner.run(case) for case in self._teaching}
        states = {case: runner.state_of(case) for case in self._teaching}
        runner.wear()
        most = _MAX_PAID_SOURCES if runner.is_sampled else None
        failures = [
            (signature, failure)
            for signature in diagnose(runs, self._past, self._box)
            for failure in signature.failures[:most]
        ]
        # Guesses come last, or one might take a phrase whose meaning another question proves.
        for guessing in (False, True):
            for signature, failure in failures:
                # A patch since the diagnosis may have changed how it fails.
                if not failure.case or states[failure.case] == runner.state_of(failure.case):
                    self._treat(signature, failure, guessing)
        if not runner.is_sampled:
            harmless = [p for p in self._unaccepted if p.patch.id not in self._gate.harmful]
            for case in self._cases:
                any(map(self._try, combinations(case, harmless, runner)))
        return self._ontology.journal.head() != before

    def _treat(self, signature: Signature, failure: Failure, guessing: bool) -> None:
        layers = self.attribute(signature, failure)
        for blamed in layers[:1]:
            self._diagnosed.setdefault(
                str(signature),
                Diagnosed(
                    signature=str(signature),
                    questions=[each.question for each in signature.failures],
                    layer=blamed.layer,
                    reason=blamed.reason,
                    taught=any(each.case for each in signature.failures),
                ),
            )
        for blamed in layers:
            self._box.progress(f"{self._stage}: {signature}")
            learnt: set[str] = set()
            for proposal in self._propose(signature, failure, blamed):
                is_due = (proposal.support is Support.GUESSED) == guessing
                if is_due and proposal.patch.name not in learnt and self._try(proposal):
                    learnt.add(proposal.patch.name)
                    # A model's other edits for the same failure would be paid for in vain.
                    if self._runner.is_sampled and self._is_settled(failure.case):
                        break
            if learnt:
                return

    def _try(self, proposal: Proposal) -> bool:
        self._box.progress(f"{self._stage}: trying {proposal.patch.summary}")
        decision = self._gate.judge(proposal)
        if decision and decision.status == "accepted":
            self._runner.wear()
            self._ontology.journal.atomically(partial(self._accept, decision))
            return True
        self._unaccepted.append(proposal)
        if decision:
            self._keep(decision)
        return False

    def _accept(self, decision: Decision) -> None:
        """A patch in force without its decision could be neither seen nor rejected."""
        backbone = self._runner.backbone
        put_in_force(self._ontology, decision.patch, backbone, self._in_use, "evolution")
        self._keep(decision)

    def _from_other_overlays(self) -> Iterator[Proposal]:
        backbone = self._runner.backbone
        others = {
            p.id for p in self._ontology.patches() if not p.trunk and backbone not in p.backbones
        }
        for each in self._decisions.all():
            if each.patch.id in others and each.status == "accepted":
                yield Proposal(each.patch, (*each.derived_from,), each.signature, each.attribution)

    def _drop_what_is_no_longer_needed(self) -> None:
        """A patch need not wait once another has dealt with the questions that it came from."""
        settled = {case.question for case in self._cases if self._is_settled(case)}
        for each in self._decisions.all():
            is_waiting = each.status == "waiting" and each.backbone == self._runner.backbone
            if is_waiting and each.derived_from and settled.issuperset(each.derived_from):
                reason = "The question that it came from is answered without it."
                self._keep(each.model_copy(update={"status": "rejected", "reason": reason}))

    def _is_settled(self, case: Case | None) -> bool:
        run = self._runner.run(case) if case else None
        return run is not None and run.outcome.passes and run.turns <= 1

    def _keep(self, decision: Decision) -> None:
        self._decisions.put(decision)
        self._made[decision.patch.id] = decision

    def _count_right(self) -> int:
        right = 0
        for number, case in enumerate(self._cases, 1):
            self._box.progress(f"Asking taught question {number} of {len(self._cases)}")
            right += self._runner.run(case).outcome.passes
        return right
