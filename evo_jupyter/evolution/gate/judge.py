"""Puts one proposal through the gate, and keeps the decision."""

from collections.abc import Sequence

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.decisions import Decision, Decisions
from evo_jupyter.evolution.digest import digest
from evo_jupyter.evolution.gate.agreement import contradiction
from evo_jupyter.evolution.gate.exact import compare_once
from evo_jupyter.evolution.gate.ruling import Findings
from evo_jupyter.evolution.gate.sampled import compare_sampled
from evo_jupyter.evolution.proposal import Proposal, Support
from evo_jupyter.evolution.runs import Run, Runner
from kernel_tools.ontology.overlays import REPAIR, Patch


class Gate:
    def __init__(
        self, runner: Runner, cases: Sequence[Case], decisions: Decisions, margin: int
    ) -> None:
        self._runner, self._cases, self._decisions, self._margin = runner, cases, decisions, margin
        self.harmful: set[str] = set()
        """The ids of the patches that were seen to make an answer worse."""

    def judge(self, proposal: Proposal) -> Decision | None:
        """None if it was judged on this evidence before, or the user has had their say.

        The caller keeps the decision, once an accepted patch is in force.
        """
        runner, patch = self._runner, proposal.patch
        affected = {c.question: c for c in self._cases if runner.affects(patch, c.question)}
        states = sorted(runner.state_of(case) for case in affected.values())
        evidence = digest(states, proposal.derived_from, self._margin)
        earlier = self._decisions.on(patch, runner.backbone)
        tried = earlier.evidence if earlier else []
        # An accepted patch that is proposed again was since forgotten or rolled back.
        if earlier and (evidence in tried or earlier.by_user or earlier.status == "accepted"):
            return None
        found = self.compare(patch, affected, self._sources(proposal), evidence)
        is_taught = any(case.question in proposal.derived_from for case in self._cases)
        found.has_no_source = patch.kind == REPAIR or not (is_taught or found.judged)
        if found.broken or found.guessed or found.contradicted_by:
            self.harmful.add(patch.id)
        status, reason = found.ruling(self._margin)
        return Decision(
            patch=patch,
            backbone=runner.backbone,
            status=status,
            reason=reason,
            signature=proposal.signature,
            attribution=proposal.attribution,
            derived_from=list(proposal.derived_from),
            fixed=list(dict.fromkeys([*found.fixed, *found.quicker])),
            evidence=[*tried, evidence],
        )

    def _sources(self, proposal: Proposal) -> list[str]:
        """A meaning that happens to fit one wording of a query will fit its paraphrases too."""
        own = [case for case in self._cases if case.question in proposal.derived_from]
        queries = [c.query.tree for c in own if c.query and proposal.support < Support.PLAIN]
        alike = (case for case in self._cases if case.query and case.query.tree in queries)
        return [*proposal.derived_from, *(case.question for case in alike)]

    def compare(
        self, patch: Patch, cases: dict[str, Case], sources: Sequence[str], evidence: str
    ) -> Findings:
        runner = self._runner
        if question := contradiction(patch, cases.values(), runner.box.ontology):
            return Findings(contradicted_by=question)

        def play(question: str, nth: int) -> tuple[Run, Run]:
            # The run that showed the failure was picked for failing, so it is no fair sample.
            case, sample = cases[question], (patch.id, evidence, nth)
            return runner.run(case, (), sample), runner.run(case, [patch], sample)

        if runner.is_sampled:
            return compare_sampled(list(cases), sources, play, self._margin)
        for case in cases.values():
            runner.run(case)
        return compare_once(list(cases), sources, play)
