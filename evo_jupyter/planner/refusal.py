"""What to say when the planner will not answer: what it could not place, and what to do next."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process, utils

from evo_jupyter.answer import Answer
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.lattice import table_of
from evo_jupyter.planner.plan import Place
from evo_jupyter.planner.tables import Tables, is_additive, words_of
from kernel_tools.sources.values import values_of
from kernel_tools.sql.names import literal
from kernel_tools.tools.browse import browse

NAME_A_MODEL = "Or name a model, which reads freer wording: `%evo model NAME`."
_MAX_OFFERED = 3
_SIMILAR_ENOUGH = 75


def unknown(
    question: str, reason: str, steps: Sequence[str], unplaced: Sequence[str] = ()
) -> Answer:
    reason = (
        reason[0].upper() + reason[1:]
        if reason.split()[0].isalpha()
        and reason.startswith(("the ", "no", "one ", "a ", "an ", "each ", "that "))
        else reason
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
    linked = [table for item in items if item.cost < 1.5 and (table := table_of(item))]
    about = sorted(set(linked), key=lambda table: -linked.count(table)) or tables.names
    listed = " or ".join(f"“{phrase}”" for phrase in phrases)
    reasons = [f"Nothing in the data or its definitions matches {listed}."]
    steps = []
    for phrase in phrases[:_MAX_OFFERED]:
        if near := _nearest_values(phrase, tables) or _nearest_terms(phrase, tables):
            reasons.append(f"Nearest to “{phrase}”: {', '.join(near)}.")
    if about:
        example = _example_sql(Place(about[0]), tables)
        name = " ".join(phrases[0].split())
        steps.append(
            f"Define it, for example: `%evo define {name} = {example} --table {about[0]}`."
        )
    return unknown(question, " ".join(reasons), [*steps, NAME_A_MODEL], phrases)


def _nearest_values(phrase: str, tables: Tables) -> list[str]:
    found = []
    for name in tables.names:
        table = tables.box.by_name[name]
        for column in table.columns:
            # Reasons are journalled, so private values stay out of them.
            term = tables.ontology.column_term(name, column)
            if term and not tables.ontology.meaning(term.id)[1].private:
                held = values_of(table).of_column(column)
                for scorer, least in ((fuzz.ratio, _SIMILAR_ENOUGH), (fuzz.token_set_ratio, 100)):
                    matches = process.extract(
                        phrase,
                        held,
                        scorer=scorer,
                        processor=utils.default_process,
                        score_cutoff=least,
                        limit=_MAX_OFFERED,
                    )
                    found += [
                        (-fuzz.ratio(phrase, value), f"{literal(value[:80])} in {name}.{column}")
                        for value, *_ in matches
                    ]
    return list(dict.fromkeys(text for _, text in sorted(found)))[:_MAX_OFFERED]


def _nearest_terms(phrase: str, tables: Tables) -> list[str]:
    hits = browse(tables.box, phrase, _MAX_OFFERED) if words_of(phrase) else []
    return [f"{hit.term.name} in {hit.mapping.table}" for hit in hits]


def _example_sql(place: Place, tables: Tables) -> str:
    measures = [ref for ref in tables.fields(place) if ref.kind == "measure"]
    price, quantity = (
        next((r for r in measures if word in words_of(r.name)), None)
        for word in ("price", "quantity")
    )
    if price and quantity:
        return f"SUM({price.sql} * {quantity.sql})"
    additive = [ref for ref in measures if is_additive(ref)]
    return f"SUM({additive[0].sql})" if additive else "<SQL expression>"
