"""Superseded records in a result: left out of a list by topic, and flagged anywhere else."""

from evo_jupyter.answer import Answer
from evo_jupyter.sentences import describe_result
from kernel_tools.signals.superseded import Superseded
from kernel_tools.signals.supersession.chains import Chain, chains_from
from kernel_tools.signals.supersession.rows import RowsUsed, rows_used, without_rows, written_in
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import word_set, words

MAX_NAMED = 50
_ABOUT_THE_PAST = word_set(
    "superseded superceded replaced replaces replace obsolete deprecated retired overruled history"
    " historical ever old older oldest earlier earliest first original previous previously former"
    " past including status versions did was were had"
)


def settle_rows(answer: Answer, result: Result, box: Toolbox) -> list[Superseded]:
    """Takes rows out of the answer where the question wants those in force."""
    successions = box.ontology.successions
    is_taught = any(step.tool == "answer_key" for step in box.trace)
    wants_current = not is_taught and _ABOUT_THE_PAST.isdisjoint(words(answer.question))
    signals: list[Superseded] = []
    left_out: list[tuple[RowsUsed, list[str]]] = []
    for used in rows_used(box, result):
        nodes = successions.keys_in(used.register.table)
        marked = [key for key in used.keys if key in nodes]
        chains = {key: chains_from(successions, nodes[key]) for key in marked[:MAX_NAMED]}
        final = successions.keys_in(used.register.table, only_final=True)
        aside = [
            key
            for key in (used.matching if marked else ())
            if wants_current and key in final and _gives_way(used, chains.get(key))
        ]
        # With nothing in force to show, the old rows say more than an empty list.
        aside = aside if len(aside) < len(used.matching) else []
        left_out += [(used, aside)] if aside else []
        signals += (chain.signal(key in aside) for key in chains for chain in chains[key])
        if len(marked) > MAX_NAMED:
            fate = f", and {len(aside):,} are left out" if aside else ""
            answer.notes.append(
                f"{len(marked):,} of the matching rows of {used.register.table} have a "
                f"replacement{fate}. The first {MAX_NAMED} are named."
            )
    if left_out:
        kept = box.execute_sql(without_rows(result.query, left_out), written_in(result.query))
        answer.df, answer.sql = kept.frame, kept.query.sql
        answer.text = describe_result(answer.text.partition(": ")[0], kept.frame)
    return signals


def _gives_way(used: RowsUsed, chains: list[Chain] | None) -> bool:
    """A row that is asked for by name gives way only to a later row of the same name."""
    if chains is None:
        return used.by_topic
    ends = [chain.end for chain in chains if chain.retires]
    is_outdone = any(end.table == used.register.table and end.key in used.keys for end in ends)
    has_namesake = is_outdone and any(end.name == chains[0].start.name for end in ends)
    return bool(ends) and (used.by_topic or (used.by_name and has_namesake))
