"""Keeps superseded sources out of an answer, and says so, whichever backbone gives it."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace

from evo_jupyter.answer import Answer
from evo_jupyter.in_force_rows import settle_rows
from kernel_tools.abbreviations import readable
from kernel_tools.ontology.records import Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.signals.superseded import Superseded
from kernel_tools.signals.supersession.chains import Chain, chains_from
from kernel_tools.signals.supersession.lookup import table_source
from kernel_tools.signals.supersession.retired import Retired, retired_unasked
from kernel_tools.signals.supersession.suggestions import likely_replacements
from kernel_tools.sources.base import Table
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import name_words

Backbone = Callable[[Toolbox], Answer]


def answer_from_what_is_in_force(question: str, box: Toolbox, backbone: Backbone) -> Answer:
    if box.ontology.successions:
        answer = _without_the_retired(question, box, backbone)
    else:
        answer = backbone(box)
    _suggest(answer, box)
    return answer


def _without_the_retired(question: str, box: Toolbox, backbone: Backbone) -> Answer:
    retired = retired_unasked(box, question)
    aside = {table: chain.end.name for table, chain in retired.tables.items()}
    narrowed = replace(box, tables=[t for t in box.tables if t not in aside], set_aside=aside)
    with box.ontology.hiding(retired.terms):
        answer = backbone(narrowed if aside else box)
    if any(hop.relation == "superseded_by" for hop in answer.path):
        return answer
    if answer.status == "unknown":
        _explain_refusal(answer, retired, box, backbone)
    signals = [*answer.superseded, *_of_terms(answer, retired, box)]
    if result := box.result_of(answer.df):
        signals += _of_tables(result, retired, box)
        signals += settle_rows(answer, result, box)
    # Reversed, so that the first word on each pair stands.
    unique = {(each.source, each.by): each for each in reversed(signals)}
    answer.superseded = list(reversed(unique.values()))
    return answer


def _of_tables(result: Result, retired: Retired, box: Toolbox) -> Iterator[Superseded]:
    for table in result.query.reads:
        if source := table_source(box, table):
            yield from (
                chain.signal() for chain in chains_from(box.ontology.successions, source.id)
            )
        used = {readable(o.column) for _, o in result.query.lineage.columns if o.table is table}
        for old, chain in retired.tables.items():
            if chain.end.name == table.name and used <= set(map(readable, old.columns)):
                yield chain.signal(set_aside=True)


def _of_terms(answer: Answer, retired: Retired, box: Toolbox) -> Iterator[Superseded]:
    for resolution in answer.resolved if answer.status == "answered" else ():
        said = set(normal(name_words(resolution.mention)))
        for chain in retired.terms.values():
            old = box.ontology.get(chain.start.id, Term)
            is_replacement = resolution.mapping and resolution.mapping.term == chain.end.id
            if old and is_replacement and any(said <= set(form) for form in forms(old)):
                yield chain.signal(set_aside=True)
        yield from resolution.superseded


def _explain_refusal(answer: Answer, retired: Retired, box: Toolbox, backbone: Backbone) -> None:
    for chain in _would_have_answered(answer, retired.tables, box, backbone):
        old = chain.start.name
        answer.superseded.append(chain.signal(set_aside=True))
        answer.next_steps.insert(
            0, f"To use {old} anyway, ask with `%%evo --on {shlex.quote(old)}`."
        )


def _would_have_answered(
    answer: Answer, tables: dict[Table, Chain], box: Toolbox, backbone: Backbone
) -> list[Chain]:
    if not tables:
        return []
    if answer.usage.model_calls:
        # A second run would be paid for, so the question's words have to tell.
        homes = [{s.mapping.table for s in m.senses} for m in find_mentions(box, answer.question)]
        return [chain for table, chain in tables.items() if {table.name} in homes]
    trial = replace(box, trace=[], results=[])
    result = trial.result_of(backbone(trial).df)
    return [chain for table, chain in tables.items() if result and table in result.query.reads]


def _suggest(answer: Answer, box: Toolbox) -> None:
    result = box.result_of(answer.df)
    for old, new in likely_replacements(tuple(box.by_name)).items():
        is_read = result is not None and box.by_name[old] in result.query.reads
        is_rival = answer.status == "ambiguous" and new in " ".join([answer.text, *answer.options])
        if (is_read or is_rival) and not (_is_settled(box, old) or _is_settled(box, new)):
            command = f"%evo supersede {shlex.quote(old)} by {shlex.quote(new)}"
            advice = answer.notes if is_read else answer.next_steps
            advice.append(f"If {new} replaces {old}, say so: `{command}`.")


def _is_settled(box: Toolbox, table: str) -> bool:
    return any(each.name == table for each in box.ontology.successions.of_kind("table"))
