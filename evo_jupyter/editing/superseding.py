"""The user's word that one source replaces another."""

from evo_jupyter.editing.changes import commit
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.patches import Version
from kernel_tools.ontology.records import Replaceable, Supersession
from kernel_tools.signals.supersession.chains import reachable
from kernel_tools.signals.supersession.lookup import sources_named, tracked_tables
from kernel_tools.tools.toolbox import Toolbox

_MAX_CHOICES = 8


def supersede(box: Toolbox, old: str, by: str, reason: str | None) -> Version:
    """Replaces whatever the user said of `old` before."""
    box.build(f"{old} {by}")
    ontology = box.ontology
    source, replacement = _the_one(box, old), _the_one(box, by)
    if (source.kind == "table") != (replacement.kind == "table"):
        kinds = f"{source.name} is a {source.kind} and {replacement.name} is a {replacement.kind}"
        raise OntologyError(f"Only a table can supersede a table, but {kinds}.")
    _refuse_cycle(box, source, replacement)
    edge = Supersession(
        id=f"supersession/{source.id}",
        origin="user",
        old=source,
        by=replacement,
        date=box.today,
        reason=(reason or "").strip(),
    )
    for earlier in ontology.authored(Supersession):
        # Re-running a notebook on another day must not move the date.
        if (earlier.id, earlier.by.id) == (edge.id, replacement.id):
            edge = edge.but(date=earlier.date, reason=edge.reason or earlier.reason)
    return commit(ontology, {edge.id: edge}, f"Superseded {edge.name}")


def _the_one(box: Toolbox, name: str) -> Replaceable:
    found = sources_named(box, name, tracked_tables(box)) or sources_named(box, name, box.built)
    if not found:
        raise OntologyError(f"No table, document, record or definition is called {name}.")
    if len(found) > 1:
        choices = (f"{each.key or each.name} in {each.table}" for each in found[:_MAX_CHOICES])
        raise OntologyError(f"{name} could be any of: {'; '.join(choices)}. Say which.")
    return found[0]


def _refuse_cycle(box: Toolbox, old: Replaceable, by: Replaceable) -> None:
    if old.id == by.id:
        raise OntologyError(f"{old.name} cannot supersede itself: that would be a cycle.")
    for edge in reachable(box.ontology.successions.after, by.id):
        if edge.by.id == old.id:
            undo = f"`%evo forget {edge.name}`" if edge.origin == "user" else "an edit to the data"
            raise OntologyError(
                f"That would make a cycle: {by.name} is already superseded by {old.name}. "
                f"It takes {undo} to undo that first."
            )
