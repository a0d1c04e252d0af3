"""What to say when the planner will not answer: what it could not place, and what to do next."""

import re
import shlex
from collections.abc import Sequence

from evo_jupyter.answer import Answer
from evo_jupyter.builder.naming import PERSON_WORDS
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.linking.lattice import table_of
from evo_jupyter.planner.plan import Place, Ref
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.sources.values import values_of
from kernel_tools.sql.names import literal
from kernel_tools.tools.browse import browse

NAME_A_MODEL = "Or name a model, which reads freer wording: `%evo model NAME`."
_MAX_OFFERED = 3
_SIMILAR_ENOUGH = 75


def unknown(
    question: str, reason: str, steps: Sequence[str], unplaced: Sequence[str] = ()
) -> Answer:
    reason = re.sub(
        r"^(the|no|nothing|one|a|an|each|that|two) ", lambda m: m[0].capitalize(), reason
    )
    return Answer(
        question=question,
        status="unknown",
        text=f"I don't know. {reason}",
        reason=reason,
        unplaced=list(unplaced),
        next_steps=list(steps),
    )


def ambiguous(question: str, reason: str, options: Sequence[str], step: str) -> Answer:
    return Answer(
        question=question,
        status="ambiguous",
        text=reason,
        reason=reason,
        options=list(options),
        next_steps=[step],
    )


def not_understood(
    question: str, phrases: list[str], items: Sequence[Item], tables: Tables
) -> Answer:
    listed = " or ".join(f"“{phrase}”" for phrase in phrases)
    reasons = [f"Nothing in the data or its definitions matches {listed}."]
    for phrase in phrases[:_MAX_OFFERED]:
        if near := _nearest_values(phrase, tables) or _nearest_terms(phrase, tables):
            reasons.append(f"Nearest to “{phrase}”: {', '.join(near)}.")
    linked = [table for item in items if item.cost < 1.5 and (table := table_of(item))]
    steps = [_how_to_define(phrases[0], table, tables) for table in (linked or tables.names)[:1]]
    return unknown(question, " ".join(reasons), [*steps, NAME_A_MODEL], phrases)


def _nearest_values(phrase: str, tables: Tables) -> list[str]:
    from rapidfuzz import fuzz, process, utils

    found = {}
    for ref in tables.all_fields:
        term = tables.term_of(ref)
        # A person's name is offered, but no other private value: it might be a password.
        if term and (not tables.ontology.meaning(term)[1].private or _is_a_name(ref, tables)):
            held = values_of(tables.box.by_name[ref.place.table]).of_column(ref.column or "")
            for scorer, least in ((fuzz.ratio, _SIMILAR_ENOUGH), (fuzz.token_set_ratio, 100)):
                for value, *_ in process.extract(
                    phrase, held, scorer=scorer, processor=utils.default_process, score_cutoff=least
                ):
                    text = f"{literal(value[:80])} in {ref.place.table}.{ref.column}"
                    found[text] = fuzz.ratio(phrase, value)
    return sorted(found, key=lambda text: (-found[text], text))[:_MAX_OFFERED]


def _is_a_name(ref: Ref, tables: Tables) -> bool:
    return ref in tables.labels(ref.place) or not PERSON_WORDS.isdisjoint(words_of(ref.name)[-1:])


def _nearest_terms(phrase: str, tables: Tables) -> list[str]:
    hits = browse(tables.box, phrase, _MAX_OFFERED) if words_of(phrase) else []
    return list(dict.fromkeys(f"{hit.term.name} in {hit.mapping.table}" for hit in hits))


def _how_to_define(phrase: str, table: str, tables: Tables) -> str:
    """The SQL is filled in only where it is the usual meaning, since people paste it."""
    sql, place = "<SQL expression>", Place(table)
    if words_of(phrase) in (("revenue",), ("sale",), ("turnover",)):
        measures = {words_of(ref.name)[-1:]: ref for ref in tables.fields(place) if ref.numeric}
        price, count = (
            measures.get(("price",)),
            measures.get(("quantity",)) or measures.get(("unit",)),
        )
        if price and count:
            sql = f"SUM({price.sql} * {count.sql})"
        elif amount := tables.amount(place):
            sql = f"SUM({amount.sql})"
    command = f"%evo define {' '.join(phrase.split())} = {sql} --table {shlex.quote(table)}"
    return f"Define it: `{command}`."
