"""Totals that a question implies: "revenue by region", "how much was paid"."""

from collections.abc import Iterator
from itertools import product

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.measures import aggregate, totals_of
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.plan import Measure, NoPlanError, adds_up
from evo_jupyter.planner.tables import Tables, is_additive


def on_average(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """ "How old are they, on average?" asks for the average of what would be listed."""
    word, shown = clauses.words.get("outer"), clauses.shown
    is_plain = not (clauses.measures or clauses.rank or any(i.has(Mark.SUMMED) for i in shown))
    if word and is_plain and shown and all(item.is_quantity for item in shown):
        averages = (item.as_measure(aggregate("avg", item.ref)) for item in shown)
        clauses = clauses.without(word, *shown).plus("measures", *averages)
    yield clauses


def bare_quantities(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Amounts are added and rates averaged. Where the name does not tell, both are readings."""
    quantities = [item for item in clauses.shown if item.is_quantity]
    if "much" in clauses.words and not (quantities or clauses.measures):
        raise NoPlanError("the question does not say how much of what.")
    clauses = clauses.without(clauses.words.get("much"))
    if not quantities or not _are_aggregated(quantities, clauses, tables):
        yield clauses
        return
    for values in product(*(_aggregates(quantity, tables) for quantity in quantities)):
        measures = [q.as_measure(value) for q, value in zip(quantities, values, strict=True)]
        yield clauses.without(*quantities).but(measures=[*measures, *clauses.measures])


def _are_aggregated(quantities: list[Item], clauses: Clauses, tables: Tables) -> bool:
    others = [item for item in clauses.shown if not item.is_quantity]
    nouns = (*others, *clauses.groups)
    if len(clauses.groups) > 1 and any(group.led_by("by") for group in clauses.groups):
        nouns = tuple(noun for noun in nouns if not noun.led_by("per"))
    if any(_is_its_row(noun, q, tables) for noun in nouns for q in quantities):
        return False
    are_totals = all(_is_a_total(quantity, clauses) for quantity in quantities)
    if clauses.rank and not (are_totals and others):
        return False
    if any(group.tag == "grain" or group.led_by("by", "per") for group in clauses.groups):
        return True
    if "distinct" in clauses.words and not (clauses.groups or clauses.measures):
        return False
    are_counts = all(quantity.has(Mark.SUMMED) for quantity in quantities)
    return are_totals and bool(clauses.groups or clauses.measures or are_counts or not others)


def _is_a_total(quantity: Item, clauses: Clauses) -> bool:
    """ "The revenue" is one number. "The amounts of the payments" are a list."""
    if (clauses.order or quantity.has(Mark.LISTED)) and not clauses.groups:
        return False
    owners = (m for m in clauses.mentions if m.led_by("of") and m.has(Mark.PLURAL))
    is_listed = any(owner.where == quantity.where for owner in owners) or (
        quantity.has(Mark.PLURAL) and not quantity.ref.name.endswith("s")
    )
    return quantity.has(Mark.SUMMED) or bool(is_additive(quantity.ref) and not is_listed)


def _is_its_row(noun: Item, quantity: Item, tables: Tables) -> bool:
    if noun.tag == "grain" or noun.where != quantity.where:
        return False
    if noun.tag == "entity" or noun.has(Mark.OWNED):
        return True
    return (
        noun.ref.kind != "time" and tables.is_identifying(noun.ref) and tables.is_unique(noun.ref)
    )


def _aggregates(quantity: Item, tables: Tables) -> list[Measure]:
    if quantity.has(Mark.SUMMED):
        return totals_of(quantity, tables)
    additive = is_additive(quantity.ref)
    functions = ["sum", "avg"] if additive is None else ["sum" if additive else "avg"]
    return [aggregate(function, quantity.ref) for function in functions]


def totals_per_owner(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """The "average order value" adds up each order's payments before it takes the average."""
    owners = [item for item in clauses.mentions if item.has(Mark.QUALIFIER)]
    for item, owner in product(clauses.measures, owners):
        ref, function = item.measure.ref, item.measure.function
        is_its_part = ref and owner.start == item.end - 2 and is_additive(ref) and function != "sum"
        if ref and is_its_part and not is_single(owner.where, ref.place, tables):
            if len(clauses.measures) > 1 or clauses.nouns:
                reason = f"each {tables.noun(owner.where)} has several {ref.name} values."
                raise NoPlanError(reason, final=True)
            outer = item.but(tag="outer", meaning=function, value=None)
            clauses = clauses.swapped({item: item.as_measure(aggregate("sum", ref)), owner: None})
            clauses = clauses.plus("groups", owner).plus("words", outer)
    yield clauses


def running_totals(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    if word := clauses.words.get("running"):
        times = [noun.ref for noun in clauses.nouns if noun.value and noun.ref.kind == "time"]
        totals = [item.measure for item in clauses.measures if adds_up(item.measure)]
        if not len(times) == len(clauses.nouns) == len(totals) == len(clauses.measures) == 1:
            raise NoPlanError("a running total needs one total and one period to go by.")
        running = Measure("running", totals[0].place, times[0], operands=(totals[0],))
        clauses = clauses.without(word).plus("measures", word.as_measure(running).after("and"))
    yield clauses


def side_by_side(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Both "male and female students" and "north vs south" ask for a figure for each."""
    is_a_trend = any(group.meaning == "any" for group in clauses.groups)
    for item in clauses.conditions if clauses.measures else ():
        is_each = item.has(Mark.ALL_OF) and (is_a_trend or item.has(Mark.ADJECTIVE))
        if item.test and (is_each or item.has(Mark.VERSUS)):
            field = item.but(tag="field", value=item.test.subject, condition=None, marks=Mark.NONE)
            clauses = clauses.swapped({item: item.unmarked(Mark.ALL_OF)}).plus("groups", field)
    yield clauses
