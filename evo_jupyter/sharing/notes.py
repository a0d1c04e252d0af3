"""Tells the reader where an answer rests on an attachment, and what of it was not used."""

from collections.abc import Iterator, Mapping

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.idioms import roots
from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.sharing.conflicts import form, mentions
from evo_jupyter.sharing.contents import Definition, Item, Question, Statement, label
from evo_jupyter.sharing.outcome import Outcome, Refusal
from evo_jupyter.sharing.portable import tables_in
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import Amendment, Node, Record, Relation, Supersession, Term
from kernel_tools.tools.toolbox import Toolbox

_MAX_REFUSALS = 5


def reliance(answer: Answer, box: Toolbox, outcome: Outcome, entries: list[Entry]) -> Iterator[str]:
    """A replayed answer already says whose query it ran."""
    resolved = {(r.term, r.mapping.table) for r in answer.resolved if r.mapping}
    looked_up = " ".join(step.input for step in box.trace if step.tool == "resolve")
    inward = {record.id: record for record in outcome.records}
    used = [
        item
        for item in outcome.accepted
        if (
            (item.name, item.table) in resolved or _names(looked_up, item)
            if isinstance(item, Definition)
            else _rests_on(answer, box, item, inward)
        )
    ]
    taught = {step.input for step in box.trace if step.tool == "answer_key"}
    used += (entry for entry in entries if entry.question in taught)
    if used:
        yield (
            f"This relies on the attached ontology, which you have not adopted: "
            f"{', '.join(map(label, used))}. `%evo adopt` makes it yours."
        )


def refusals(answer: Answer, outcome: Outcome, told: set[str]) -> Iterator[str]:
    """Each is told once, and again whenever a question touches it."""
    touched = (each for each in outcome.refused if _touches(answer.question, each))
    untold = (e for e in outcome.refused if str(e) not in told and not isinstance(e.item, Question))
    due = list(dict.fromkeys(map(str, (*touched, *untold))))
    told.update(due)
    yield from (f"Not used from the attachment: {each}" for each in due[:_MAX_REFUSALS])
    if len(due) > _MAX_REFUSALS:
        yield f"{len(due) - _MAX_REFUSALS:,} more were not used. `%evo status` lists them."


def _rests_on(answer: Answer, box: Toolbox, item: Item, inward: Mapping[str, Record]) -> bool:
    read = {source.source for source in answer.freshness.sources}
    if isinstance(item, Patch) and isinstance(patch := inward.get(item.id), Patch):
        in_force = box.ontology.overlay.patches([patch])[:1] == [patch]
        is_read = not read.isdisjoint(tables_in(item))
        return in_force and is_read and any(_is_used(answer, part) for part in patch.records)
    if isinstance(item, Supersession):
        walked = {hop.source for hop in answer.path if hop.relation == "superseded_by"}
        return item.old.name in walked.union(*(each.chain for each in answer.superseded))
    if isinstance(item, Statement):
        return not read or not read.isdisjoint(tables_in(item))
    return isinstance(item, Documentation) and item.name in read


def _is_used(answer: Answer, part: Record) -> bool:
    if isinstance(part, Term):
        return any(each.mapping and each.mapping.term == part.id for each in answer.resolved)
    if isinstance(part, Amendment):
        return mentions(answer.question, map(form, part.aliases))
    if isinstance(part, Node):
        return set(roots(str(part.extra.get("said", "")))) <= set(roots(answer.question))
    if isinstance(part, Relation):
        return part.join is not None and len(answer.freshness.sources) > 1
    return isinstance(part, Statement)


def _touches(question: str, refusal: Refusal) -> bool:
    item = refusal.item
    if isinstance(item, Question):
        return same_words(item.question) == same_words(question)
    return isinstance(item, Definition) and _names(question, item)


def _names(text: str, definition: Definition) -> bool:
    return mentions(text, map(form, (definition.name, *definition.aliases)))
