"""Whether the taught queries agree with what a patch says that a phrase means."""

from collections.abc import Collection

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.idioms import reworded
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import Amendment
from kernel_tools.ontology.store import Ontology


def contradiction(patch: Patch, cases: Collection[Case], ontology: Ontology) -> str | None:
    """A question that uses an alias, while its taught query uses nothing that the alias names.

    Such a question may be refused for other reasons, and then no run would show the mistake.
    """
    aliases = [r for r in patch.records if isinstance(r, Amendment) and r.aliases]
    for phrase in patch.name.split(", ") if aliases else ():
        named = {each.term for each in aliases if each.id.endswith(f"/alias/{phrase}")}
        using = [c for c in cases if c.query and named and reworded(c.question, {phrase: ""})[1]]
        against = [case for case in using if named.isdisjoint(_terms_used(case, ontology))]
        if against and len(against) * 3 >= len(using):
            return against[0].question
    return None


def _terms_used(case: Case, ontology: Ontology) -> set[str]:
    assert case.query
    reads = case.query.reads
    terms = [ontology.entity_of(table.name) for table in reads]
    terms += (ontology.column_term(t.name, c) for t, columns in reads.items() for c in columns)
    return {term.id for term in terms if term}
