"""What a definition leaves for later: the codes it was written for, and the SQL it replaces."""

from hashlib import sha256

from evo_jupyter.builder.drafts import Draft
from kernel_tools.ontology.records import (
    Constraint,
    Evidence,
    Mapping,
    Origin,
    Replaceable,
    Supersession,
    Term,
)
from kernel_tools.signals.codes import CODES, code_probes
from kernel_tools.tools.toolbox import Toolbox


def with_codes(box: Toolbox, draft: Draft) -> Draft:
    """Adds the Evidence by which a new code is noticed."""
    for record in [each for each in draft.records if isinstance(each, Mapping | Constraint)]:
        subject = record.term if isinstance(record, Mapping) else record.id
        for column, claim, probe in code_probes(box, draft.table, record.sql):
            draft.evidence(record.term, claim, probe, [0], subject)
            proof = draft.records.pop()
            assert isinstance(proof, Evidence)
            draft.records.append(proof.but(id=f"{subject}{CODES}{column}"))
    return draft


def superseding(box: Toolbox, old: Mapping, new: Term, origin: Origin) -> Supersession:
    key = f"{new.id}/until/{box.today}/{sha256(old.sql.encode()).hexdigest()[:8]}"
    return Supersession(
        id=f"{key}/superseded",
        origin=origin,
        old=Replaceable(id=key, kind="absent", name=f"{new.name} = {old.sql}", table=old.table),
        by=Replaceable(id=new.id, kind="term", name=new.name, table=old.table),
        date=box.today,
        reason="Its definition was revised.",
    )
