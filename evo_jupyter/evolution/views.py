"""Evolution's reports, for a notebook and a terminal."""

from collections.abc import Sequence

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evolution.comparison import Overlays
from evo_jupyter.evolution.decisions import Decision
from evo_jupyter.evolution.outcome import Diagnosed, Evolved
from evo_jupyter.view import html, text
from evo_jupyter.view.model import Entry, Fact, Table
from evo_jupyter.view.table import counted, table_of

Bundle = dict[str, str]

_MAX_WAITING, _MAX_REJECTED, _MAX_UNTAUGHT, _MAX_QUESTIONS = 8, 3, 5, 3
_ORDER = ("waiting", "accepted", "rejected")
_STOPPED = {
    "rounds": "The rounds are used up. Evolve again to go on.",
    "model calls": "The budget of model calls is spent. Evolve again to go on from here.",
}


def evolved_bundle(done: Evolved) -> Bundle:
    waiting = sorted(done.waiting, key=lambda each: each.patch.layer == "tool")
    shown = [*done.accepted, *waiting[:_MAX_WAITING], *done.rejected[:_MAX_REJECTED]]
    untaught = [each for each in done.diagnosed if not each.taught][:_MAX_UNTAUGHT]
    entries = [*map(decision_entry, shown), *map(_untaught_entry, untaught)]
    if more := len(done.decisions) - len(shown):
        entries.append(Entry(facts=[Fact(text=f"{more:,} more are listed by %evo patches")]))
    if done.unusable:
        facts = [Fact(text=question) for question in done.unusable]
        entries.append(Entry(title="Not used", aside="the taught SQL fails", facts=facts))
    return _bundle([_heading(done)], entries)


def headline(done: Evolved) -> str:
    if not done.decisions:
        return "Nothing new to learn" if done.questions else "Nothing is taught yet"
    counts = {"accepted": done.accepted, "waiting": done.waiting, "rejected": done.rejected}
    return "Patches: " + ", ".join(f"{len(each)} {name}" for name, each in counts.items() if each)


def decisions_bundle(decisions: Sequence[Decision]) -> Bundle:
    return _bundle([decision_entry(each) for each in in_order(decisions)])


def in_order(decisions: Sequence[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda each: (_ORDER.index(each.status), -each.at.timestamp()))


def decision_entry(decision: Decision, with_command: bool = True) -> Entry:
    patch = decision.patch
    offer = f"%evo accept {patch.label}" if decision.status == "waiting" and with_command else ""
    facts = [
        Fact(label="Failure", text=decision.signature),
        Fact(label="Layer", text=f"{patch.layer.capitalize()}. {decision.attribution}"),
        Fact(label="From", text=_listed(decision.derived_from)),
        Fact(label="Gate", text=decision.reason),
        Fact(label="Helps", text=_listed(decision.fixed)),
        Fact(label="To use it", text=offer, style="code"),
    ]
    return Entry(
        title=patch.summary,
        aside=f"{decision.status} · {patch.kind} · {decision.backbone} · {patch.label}",
        facts=[fact for fact in facts if fact.text],
    )


def overlays_bundle(found: Overlays) -> Bundle:
    entries = [
        Entry(
            title=name,
            aside=f"{len(held):,} patch{'es' * (len(held) != 1)}",
            facts=[Fact(text=s) for s in held],
        )
        for name, held in found.patches.items()
    ]
    entries += (
        Entry(
            title=f"{each.a} and {each.b}",
            aside=f"term overlap {each.jaccard:.2f}",
            facts=[Fact(label="Shared", text=", ".join(each.shared) or "none")],
        )
        for each in found.overlap
    )
    if not found.right:
        return _bundle(entries)
    columns = [(f"Right of {found.questions}, under", list(found.right))]
    scores = [(name, [row[name] for row in found.right.values()]) for name in found.patches]
    return _bundle(entries, table_of([*columns, *scores]))


def _heading(done: Evolved) -> Entry:
    aside = [done.backbone, counted(done.rounds, "round"), counted(done.runs, "run")]
    aside += [counted(done.model_calls, "model call")] * (done.backbone != BUILTIN)
    score = f"{done.right_after} of {counted(done.questions, 'taught question')} right, unaided"
    score += f" ({done.right_before} before)." if done.accepted else "."
    lines = [score if done.questions else "Give a question its SQL with %evo teach."]
    lines = [] if done.rounds == 0 else lines
    lines += filter(None, [_STOPPED.get(done.stopped)])
    return Entry(title=headline(done), aside=", ".join(aside), facts=[Fact(text=s) for s in lines])


def _untaught_entry(found: Diagnosed) -> Entry:
    return Entry(
        title=found.signature,
        aside=f"in {counted(len(found.questions), 'question')}, none of them taught",
        facts=[Fact(label="Teach one", text=_listed(found.questions))],
    )


def _listed(questions: Sequence[str]) -> str:
    more = len(questions) - _MAX_QUESTIONS
    return "\n".join([*questions[:_MAX_QUESTIONS], *[f"… and {more} more"] * (more > 0)])


def _bundle(*blocks: list[Entry] | Table) -> Bundle:
    plain, marked_up = [], []
    for block in blocks:
        if isinstance(block, Table):
            plain.append(text.draw_table(block))
            marked_up.append(html.draw_table(block))
        else:
            plain += (text.draw_entries([entry]) for entry in block)
            marked_up.append(html.draw_entries(block))
    return {"text/plain": "\n\n".join(plain), "text/html": html.page(*marked_up)}
