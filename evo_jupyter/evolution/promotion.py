"""Puts a patch in force for one backbone, and in the trunk once it has passed for all in use."""

from evo_jupyter.trajectory import Trajectory
from kernel_tools.ontology.overlays import REPAIR, Patch
from kernel_tools.ontology.patches import Version
from kernel_tools.ontology.records import Origin
from kernel_tools.ontology.store import Ontology

RECENT_RUNS = 1000


def recent_runs(ontology: Ontology) -> list[Trajectory]:
    return list(map(Trajectory.model_validate_json, ontology.journal.trajectories(RECENT_RUNS)))


def backbones_in_use(ontology: Ontology, runs: list[Trajectory]) -> set[str]:
    """An MCP client brings its own model, which cannot be put through the gate."""
    asked = {run.model for run in runs if not run.is_from_mcp}
    return asked | {name for p in ontology.patches() if not p.trunk for name in p.backbones}


def put_in_force(
    ontology: Ontology, patch: Patch, backbone: str, in_use: set[str], author: Origin
) -> Version:
    """A repair is about the data alone, so it is every backbone's at once."""
    ontology.sync()
    held = next((each for each in ontology.patches() if each.id == patch.id), patch)
    passed = tuple(sorted({*held.backbones, backbone}))
    trunk = held.trunk or patch.kind == REPAIR or in_use <= {*passed}
    done = "Promoted" if trunk and held.backbones else "Evolved" if author != "user" else "Accepted"
    where = "" if trunk else f" for {backbone}"
    summary = f"{done} the {patch.layer.capitalize()} layer{where}: {patch.summary}"
    made = ontology.commit({patch.id: held.but(backbones=passed, trunk=trunk)}, author, summary)
    return made or ontology.journal.history()[-1]
