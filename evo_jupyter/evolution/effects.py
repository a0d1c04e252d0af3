"""Which of the key's answers a definition changes, as the built-in planner gives them."""

from collections.abc import Callable, Sequence

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evolution.cases import Case, gradable
from evo_jupyter.evolution.checking import Ask
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.reach import stems
from evo_jupyter.evolution.runs import Run, Runner
from kernel_tools.ontology.patches import Version
from kernel_tools.tools.toolbox import Toolbox


class Defined(Version):
    changes: tuple[str, ...] = ()
    """A line for each taught question whose untaught answer is now different."""

    @property
    def report(self) -> str:
        return "\n".join([self.summary, *self.changes])

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.changes])


def with_effects(
    define: Callable[[], Version], names: Sequence[str], key: Key, box: Toolbox, ask: Ask
) -> Defined:
    """No model is asked, whichever is named: a definition must cost nothing."""
    said = stems(*names)
    near = [entry for entry in key.questions if not said.isdisjoint(stems(entry.question))]
    every = gradable(key.model_copy(update={"questions": near}), box)
    cases = [case for case in every if isinstance(case, Case)]

    def answers() -> list[Run]:
        if not cases:
            return []
        worn, runner = box.ontology.overlay, Runner(box, BUILTIN, ask)
        try:
            return [runner.run(case) for case in cases]
        finally:
            box.ontology.wear(worn)

    before, version = answers(), define()
    changes = [
        f"“{case.question}” was {old.outcome.label}, and is now {new.outcome.label}."
        for case, old, new in zip(cases, before, answers(), strict=True)
        if old.outcome != new.outcome
    ]
    return Defined(**version.model_dump(), changes=tuple(changes))
