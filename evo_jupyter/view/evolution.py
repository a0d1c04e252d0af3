"""What the panel's history shows of evolution. It runs no question."""

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evo import Evo
from evo_jupyter.evolution.decisions import Decision, Decisions
from evo_jupyter.evolution.material import ENOUGH, unseen
from evo_jupyter.evolution.methods import MODEL_CALLS
from evo_jupyter.evolution.views import decision_entry, in_order
from evo_jupyter.view.table import counted
from evo_jupyter.view.workspace_model import EvolutionView, PatchRow
from kernel_tools.signals.drift import known_drift

MAX_PATCHES = 100


def evolution_view(evo: Evo) -> EvolutionView:
    model = evo._model.name
    with evo._toolbox() as box:
        box.ontology.sync()
        new = len(unseen(evo._key_in_use(box), box, model))
        drift = [each.message for each in known_drift(box)]
        in_force = {patch.id for patch in box.ontology.patches()}
        decisions = in_order(Decisions(box.ontology.journal).all())

    def rows(status: str) -> list[PatchRow]:
        chosen = [each for each in decisions if each.status == status][:MAX_PATCHES]
        return [_row(each, each.patch.id in in_force) for each in chosen]

    advice = "enough to evolve" if new >= ENOUGH else "teach more to evolve"
    cost = f"This makes up to {MODEL_CALLS} calls to {model}, and can be stopped and resumed."
    return EvolutionView(
        material=f"{counted(new, 'newly taught question')}: {advice}",
        cost="" if model == BUILTIN else cost,
        drift=drift,
        waiting=rows("waiting"),
        accepted=rows("accepted"),
        rejected=rows("rejected"),
    )


def _row(decision: Decision, is_in_force: bool) -> PatchRow:
    row = PatchRow(label=decision.patch.label, entry=decision_entry(decision, with_command=False))
    row.entry.aside = f"{decision.patch.kind} · {decision.backbone}"
    if decision.status == "waiting":
        row.actions = ["accept", "reject"]
    elif decision.status == "accepted":
        row.actions = ["reject"] if is_in_force else ["accept"]
        row.entry.aside += "" if is_in_force else " · since removed"
    return row
