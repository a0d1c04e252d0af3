"""Tells the reader where an answer rests on an attachment, and what of it was not used."""

from collections.abc import Iterator

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.sharing.conflicts import form, mentions
from evo_jupyter.sharing.contents import Definition, Item, Question, Statement, label
from evo_jupyter.sharing.portable import tables_in
from evo_jupyter.sharing.trial import Outcome, Refusal
from kernel_tools.ontology.records import Supersession
from kernel_tools.tools.toolbox import Toolbox

_MAX_REFUSALS = 5


def reliance(answer: Answer, box: Toolbox, outcome: Outcome, entries: list[Entry]) -> Iterator[str]:
    """A replayed answer already says whose query it ran."""
    used = [item for item in outcome.accepted if _rests_on(answer, box, item)]
    taught = {step.input for step in box.trace if step.tool == "answer_key"}
    used += (entry for entry in entries if entry.question in taught)
    if used:
        yield (
            f"This relies on the attached ontology, which you have not adopted: "
            f"{', '.join(map(label, used))}. `%evo adopt` makes it yours."
        )


def refusals(answer: Answer, outcome: Outcome, told: set[str]) -> Iterator[str]:
    """Each is told once, and again whenever a question touches it."""
    due = [each for each in outcome.refused if _touches(answer.question, each)]
    due += [
        each
        for each in outcome.refused
        if each not in due and str(each) not in told and not isinstance(each.item, Question)
    ]
    told.update(map(str, due))
    yield from (f"Not used from the attachment: {each}" for each in due[:_MAX_REFUSALS])
    if len(due) > _MAX_REFUSALS:
        yield f"{len(due) - _MAX_REFUSALS:,} more were not used. `%evo status` lists them."


def _rests_on(answer: Answer, box: Toolbox, item: Item) -> bool:
    if isinstance(item, Definition):
        resolved = {(r.term, r.mapping.table) for r in answer.resolved if r.mapping}
        looked_up = " ".join(step.input for step in box.trace if step.tool == "resolve")
        return (item.name, item.table) in resolved or _names(looked_up, item)
    if isinstance(item, Supersession):
        walked = {hop.source for hop in answer.path if hop.relation == "superseded_by"}
        return item.old.name in walked.union(*(each.chain for each in answer.superseded))
    if isinstance(item, Statement):
        read = {source.source for source in answer.freshness.sources}
        return not read or not read.isdisjoint(tables_in(item))
    return False


def _touches(question: str, refusal: Refusal) -> bool:
    item = refusal.item
    if isinstance(item, Question):
        return same_words(item.question) == same_words(question)
    return isinstance(item, Definition) and _names(question, item)


def _names(text: str, definition: Definition) -> bool:
    return bool(text) and mentions(text, map(form, (definition.name, *definition.aliases)))
