"""The trajectory of a run that ended in an error."""

from evo_jupyter.trajectory import Trajectory, without_payloads
from kernel_tools.errors import EvoError
from kernel_tools.tools.toolbox import Toolbox


def failed_run(question: str, model: str, box: Toolbox, error: EvoError) -> Trajectory:
    return Trajectory(
        question=question,
        model=model,
        version=box.ontology.version,
        status="error",
        reason=str(error),
        steps=without_payloads(box.trace),
    )
