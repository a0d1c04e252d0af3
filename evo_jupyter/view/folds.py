"""The sections by which a reader checks an answer: SQL, terms, sources, path and trace."""

from evo_jupyter.answer import Answer
from evo_jupyter.sentences import spell
from evo_jupyter.view.freshness import source_entry
from evo_jupyter.view.model import Entry, Fact, Fold
from kernel_tools.change.results import Breakdown
from kernel_tools.ontology.records import Constraint, Mapping
from kernel_tools.tools.results import Hop, Resolution, Step

# A view is saved in the notebook, once for every answer.
MAX_TRACE_CHARACTERS = 20_000
_CONTRIBUTIONS_EACH = 3


def folds(answer: Answer) -> list[Fold]:
    sql = [Entry(facts=[Fact(text=answer.sql, style="block")])] if answer.sql else []
    sources = [source_entry(source) for source in answer.freshness.sources]
    python = [Entry(facts=[Fact(text=answer.python_cell, style="block")])] if answer.python else []
    others = answer.change.dimensions[1:] if answer.change else []
    every = [
        Fold(id="sql", title="SQL", entries=sql),
        Fold(id="python", title="Python", entries=python),
        Fold(id="dimensions", title="Other dimensions", entries=list(map(_split_entry, others))),
        Fold(id="terms", title="Terms", entries=[term_entry(found) for found in answer.resolved]),
        Fold(id="freshness", title="Freshness", entries=sources),
        Fold(id="path", title="Path", entries=[_hop_entry(hop) for hop in answer.path]),
        Fold(id="trace", title="Trace", entries=[_step_entry(step) for step in answer.trace]),
    ]
    return [fold for fold in every if fold.entries]


def term_entry(found: Resolution) -> Entry:
    return Entry(
        title=f"“{found.mention}”" + (f" → {found.term}" if found.term else ""),
        aside=(found.kind or "") if found.term else "not found",
        failed=found.term is None,
        facts=term_facts(found),
    )


def term_facts(found: Resolution) -> list[Fact]:
    facts = [
        Fact(label="Meaning", text=found.description),
        Fact(label="Mapping", text=mapping_text(found.mapping), style="code"),
        Fact(label="Values", text=", ".join(found.values)),
        Fact(label="Constraints", text="\n".join(map(_constraint_text, found.constraints))),
        Fact(
            label="Evidence",
            text="\n".join(f"{proof.claim} ({proof.at:%Y-%m-%d})" for proof in found.evidence),
        ),
        Fact(label="Related", text="\n".join(found.related)),
        Fact(label="Nearest", text=", ".join(found.nearest)),
    ]
    return [fact for fact in facts if fact.text]


def mapping_text(mapping: Mapping | None) -> str:
    if mapping is None:
        return ""
    return f"{mapping.table}: {mapping.sql}" if mapping.sql else mapping.table


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "<1 ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _constraint_text(constraint: Constraint) -> str:
    return f"{constraint.kind}: {constraint.sql or ', '.join(constraint.columns)}"


def _split_entry(split: Breakdown) -> Entry:
    from evo_jupyter.charts.changes import value_label

    largest = split.contributions[:_CONTRIBUTIONS_EACH]
    parts = (f"{value_label(part)} {'+' * (part.delta > 0)}{spell(part.delta)}" for part in largest)
    more = ["…"] * (len(split.contributions) > len(largest))
    return Entry(
        title=split.dimension, aside=split.table, facts=[Fact(text="; ".join([*parts, *more]))]
    )


def _hop_entry(hop: Hop) -> Entry:
    facts = [Fact(text=hop.detail, style="code")] if hop.detail else []
    return Entry(title=f"{hop.source} → {hop.target}", aside=hop.relation, facts=facts)


def _step_entry(step: Step) -> Entry:
    facts = [
        Fact(label="Input", text=_bounded(step.input), style="code"),
        Fact(label="Error" if step.failed else "Result", text=_bounded(step.output)),
        Fact(label="Sent to model", text=_bounded(step.sent), style="block"),
    ]
    return Entry(
        title=step.tool,
        aside=duration(step.seconds),
        failed=step.failed,
        facts=[fact for fact in facts if fact.text],
    )


def _bounded(text: str) -> str:
    left_out = len(text) - MAX_TRACE_CHARACTERS
    if left_out <= 0:
        return text
    return (
        f"{text[:MAX_TRACE_CHARACTERS]}\n… and {left_out:,} more characters in the answer's .trace"
    )
