"""The user's word on a patch that the gate did not accept."""

from evo_jupyter.evolution.decisions import Decision, Decisions
from evo_jupyter.evolution.promotion import backbones_in_use, put_in_force, recent_runs
from kernel_tools.errors import EvoError, OntologyError
from kernel_tools.ontology.patches import Version
from kernel_tools.ontology.records import Evidence
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.codes import CODES
from kernel_tools.sql.run import probe
from kernel_tools.tools.toolbox import Toolbox


def accept(box: Toolbox, label: str, backbone: str) -> Version:
    """Its probes are run again first, since the data may have changed while it waited."""
    decisions, ontology = Decisions(box.ontology.journal), box.ontology
    decision = _decision(decisions, label, backbone)
    proofs = [record for record in decision.patch.records if isinstance(record, Evidence)]
    box.build(" ".join(proof.binding.partition("#")[0] for proof in proofs))
    for proof in proofs:
        try:
            holds = CODES in proof.id or probe(proof.probe, box.tables)[-1] or not proof.result[-1]
        except EvoError as error:
            raise OntologyError(f"The patch does not fit the data at hand. {error}") from error
        if not holds:
            raise OntologyError(f"It is no longer so that {proof.claim}.")
    return ontology.journal.atomically(lambda: _accepted(ontology, decisions, decision))


def _accepted(ontology: Ontology, decisions: Decisions, decision: Decision) -> Version:
    patch, in_use = decision.patch, backbones_in_use(ontology, recent_runs(ontology))
    made = put_in_force(ontology, patch, decision.backbone, in_use, "user")
    decisions.put(_said(decision, "accepted", "You accepted it."))
    for rival in decisions.all():
        is_alike = (rival.patch.name, rival.signature) == (patch.name, decision.signature)
        if is_alike and rival.status == "waiting" and rival.backbone == decision.backbone:
            decisions.put(_said(rival, "rejected", f"You accepted {patch.label} in its place."))
    return made


def reject(box: Toolbox, label: str, backbone: str) -> Decision:
    return box.ontology.journal.atomically(lambda: _rejected(box, label, backbone))


def _rejected(box: Toolbox, label: str, backbone: str) -> Decision:
    decisions = Decisions(box.ontology.journal)
    decision = _decision(decisions, label, backbone)
    box.ontology.sync()
    if any(patch.id == decision.patch.id for patch in box.ontology.patches()):
        box.ontology.commit({decision.patch.id: None}, "user", f"Dropped: {decision.patch.summary}")
    decisions.put(made := _said(decision, "rejected", "You rejected it."))
    return made


def _decision(decisions: Decisions, label: str, backbone: str) -> Decision:
    return max(decisions.labelled(label.strip()), key=lambda each: each.backbone == backbone)


def _said(decision: Decision, status: str, reason: str) -> Decision:
    return decision.model_copy(update={"status": status, "reason": reason, "by_user": True})
