"""Groups the failures in the key's runs and in past trajectories by what went wrong."""

from collections.abc import Iterable, Iterator, Mapping

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.grading.verdict import Outcome
from evo_jupyter.evolution.idioms import roots
from evo_jupyter.evolution.key.entries import same_words
from evo_jupyter.evolution.proposal import Failure, Kind, Signature
from evo_jupyter.evolution.runs import Run
from evo_jupyter.trajectory import Trajectory
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.toolbox import Toolbox

MIN_UNTAUGHT = 2
"""With no taught answer, a failure must recur to be worth a patch."""


def diagnose(runs: Mapping[Case, Run], past: Iterable[Trajectory], box: Toolbox) -> list[Signature]:
    """The most frequent first."""
    found: dict[object, Signature] = {}

    def add(failure: Failure, is_wrong: bool, is_declined: bool) -> None:
        for kind, subject in symptoms(failure, is_wrong, is_declined, box):
            signature = found.setdefault((kind, roots(subject)), Signature(kind, subject))
            signature.failures.append(failure)

    for case, run in runs.items():
        is_wrong = run.outcome in (Outcome.WRONG, Outcome.ERROR)
        add(Failure(run.trajectory, case), is_wrong, run.outcome is Outcome.WRONGLY_DECLINED)
    for each in past:
        add(Failure(each), each.marked_wrong, each.status == "unknown" and bool(each.unplaced))
    recurring = (
        signature
        for signature in found.values()
        if len(signature.failures) >= MIN_UNTAUGHT or signature.failures[0].case
    )
    return sorted(recurring, key=lambda signature: -len(signature.failures))


def untaught(
    trajectories: Iterable[Trajectory], backbone: str, taught: Iterable[str]
) -> list[Trajectory]:
    """The latest run of each question that the key does not have. An MCP client's count too."""
    latest = {
        same_words(run.question): run
        for run in trajectories
        if run.question and not run.replayed and (run.model == backbone or run.is_from_mcp)
    }
    known = set(map(same_words, taught))
    return [run for question, run in latest.items() if question not in known]


def symptoms(
    failure: Failure, is_wrong: bool, is_declined: bool, box: Toolbox
) -> Iterator[tuple[Kind, str]]:
    run = failure.run
    if is_declined and run.unplaced:
        yield from (("unresolved words", phrase.lower()) for phrase in run.unplaced)
    elif is_declined or is_wrong:
        if tables := _tables(failure, box):
            yield "wrong result" if is_wrong else "no plan", ", ".join(tables)
    elif repaired := next((step for step in run.steps if step.failed), None):
        yield "repaired SQL", repaired.output if repaired.tool == "check" else "a query that fails"
    elif run.usage.model_calls > 1:
        after_first_call = run.steps[[step.tool for step in run.steps].index("model") :]
        yield "wasted turns", next((s.tool for s in after_first_call if s.tool != "model"), "model")


def _tables(failure: Failure, box: Toolbox) -> list[str]:
    if failure.case and failure.case.query:
        return sorted(table.name for table in failure.case.query.reads)
    mentions = find_mentions(box, failure.question)
    return sorted({mention.senses[0].mapping.table for mention in mentions})
