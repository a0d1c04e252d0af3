"""Which of the key's answers a definition changes, as the built-in planner gives them."""

from collections.abc import Callable, Sequence

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evolution.cases import trial_of
from evo_jupyter.evolution.checking import Ask
from evo_jupyter.evolution.grading.verdict import Outcome
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.reach import stems
from evo_jupyter.evolution.runs import Runner
from kernel_tools.errors import EvoError
from kernel_tools.ontology.patches import Version
from kernel_tools.tools.toolbox import Toolbox


class Defined(Version):
    changes: tuple[str, ...] = ()
    """A line for each taught question whose untaught answer is now different, or for
    why that is not known."""

    @property
    def report(self) -> str:
        return "\n".join([self.summary, *self.changes])

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.changes])


def with_effects(
    define: Callable[[], Version],
    names: Sequence[str],
    key_in_use: Callable[[Toolbox], Key],
    box: Toolbox,
    ask: Ask,
) -> Defined:
    """No model is asked, whichever is named. Whatever ails the key, the definition is made."""
    problems: list[str] = []
    said = stems(*names)

    def is_near(question: str) -> bool:
        return not said.isdisjoint(stems(question))

    def outcomes() -> dict[str, Outcome]:
        try:
            with trial_of(key_in_use(box), box, is_near) as near:
                if not (cases := list(near)):
                    return {}
                runner = Runner(box, BUILTIN, ask)
                return {case.question: runner.run(case).outcome for case in cases}
        except EvoError as error:
            problems.append(f"Its effect on the taught questions is not known. {error}")
            return {}

    before, version = outcomes(), define()
    after = outcomes() if before else {}
    changes = (
        f"“{question}” was {old.label}, and is now {new.label}."
        for question, old in before.items()
        if (new := after.get(question, old)) != old
    )
    return Defined(**version.model_dump(), changes=(*changes, *problems))
