"""Rules for ranking and sorting."""

from itertools import pairwise

from evo_jupyter.planner.grammar.measures import aggregate, count_of, fitted
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Measure, NoPlanError, Ref
from evo_jupyter.planner.tables import Tables

RANKING = Rules()


@RANKING.on("extreme condition")
def highest_of_a_value(tables: Tables, word: Item, value: Item) -> Rewritten:
    """in "the highest priority", what is high is not a height"""
    if word.value and not value.lead:
        raise NoPlanError("I cannot tell which quantity is to be ranked.")
    return None


@RANKING.on("extreme entity")
def latest_of_its_own(tables: Tables, word: Item, entity: Item) -> Rewritten:
    """the latest order is the latest by the order's own date, if it has one"""
    is_time = isinstance(word.value, Ref) and word.value.kind == "time" and not entity.lead
    if is_time and word.where.table != entity.where.table and tables.event_times(entity.where):
        raise NoPlanError(f"{word.ref.name} is not when a {tables.noun(entity.where)} took place.")
    return None


@RANKING.on("extreme|most measure")
def by_a_measure(tables: Tables, word: Item, measure: Item) -> Rewritten:
    """the highest total amount"""
    if word.value or measure.lead - {"of", "in"} or "time" in word.about:
        return None
    if "merit" in word.about:
        if measure.measure.ref is None:
            return None
        word = fitted(word, measure.measure.ref)
    return word.through(measure, "rank", value=measure.value)


@RANKING.on("top field")
def by_the_top_of_a_field(tables: Tables, word: Item, field: Item) -> Rewritten:
    """with the top 3 prices"""
    is_key = word.led_by("with") and field.is_quantity and not (field.lead or word.unit)
    return word.through(field, "rank", value=field.ref) if is_key else None


@RANKING.on("extreme|most field")
def by_a_field(tables: Tables, word: Item, field: Item) -> Rewritten:
    """with the highest price; with the most cities"""
    if word.value or field.lead - {"of", "in"}:
        return None
    if field.has(Mark.VERBAL) and not field.is_quantity:
        return None
    if word.tag == "most" and field.ref.kind != "measure":
        return word.through(field, "rank", value=count_of(field))
    word = fitted(word, field.ref)
    aggregate(word.meaning, field.ref)
    rank = word.through(field, "rank", value=field.ref)
    return rank.marked(Mark.SUMMED, word.tag == "most" or field.has(Mark.SUMMED))


@RANKING.on("field most")
def does_the_most(tables: Tables, field: Item, word: Item) -> Rewritten:
    """spent the most"""
    if field.ref.kind == "measure" and not word.lead and not field.led_by("ask"):
        ranked = word.from_start_of(field, tag="rank", value=field.ref, marks=field.marks)
        return ranked.but(lead=field.lead | {"verb"})
    return None


@RANKING.on("field|measure extreme &end")
def is_highest(tables: Tables, noun: Item, word: Item, end: Item) -> Rewritten:
    """in which city is the price highest"""
    if noun.is_quantity and noun.lead == {"is"} and not (word.lead or word.value or word.about):
        return [word.from_start_of(noun, tag="rank", value=noun.value), end]
    return None


@RANKING.on("entity most")
def does_it_most(tables: Tables, verb: Item, word: Item) -> Rewritten:
    """committed the most"""
    is_event = verb.has(Mark.VERBAL) and not verb.has(Mark.SALE) and not verb.where.via
    return (
        word.from_start_of(verb, tag="rank", value=count_of(verb))
        if is_event and not word.lead
        else None
    )


@RANKING.on("field extreme")
def did_so_last(tables: Tables, field: Item, word: Item) -> Rewritten:
    """was hired most recently"""
    is_action = field.ref.kind == "time" and field.has(Mark.VERBAL)
    if is_action and "time" in word.about and not word.lead:
        return field.through(word, "rank", meaning=word.meaning, marks=Mark.NONE)
    return None


@RANKING.on("extreme|most entity")
def by_related_rows(tables: Tables, word: Item, entity: Item) -> Rewritten:
    """with the most orders; with the highest sales"""
    if word.value or entity.lead - {"of"} or entity.has(Mark.VERBAL):
        return None
    if word.tag == "most":
        return word.through(entity, "rank", value=count_of(entity))
    amount = tables.amount(entity.where)
    if amount and tables.is_money(entity.where) and entity.has(Mark.PLURAL) and not word.about:
        return word.through(entity, "rank", value=Measure("sum", entity.where, amount))
    return None


@RANKING.on("common entity|field|grain")
def by_frequency(tables: Tables, word: Item, noun: Item) -> Rewritten:
    """the most common status"""
    if noun.lead:
        return None
    return [noun.but(lead=word.lead), word.but(tag="rank").after("with").marked(Mark.IMPLIED)]


@RANKING.on("extreme|most|common")
def by_what_is_implied(tables: Tables, word: Item) -> Rewritten:
    """the cheapest; which status is the most common"""
    is_frequency = word.tag == "common" or (
        word.tag == "most" and (word.end - word.start > 1 or word.led_by("made"))
    )
    is_implied = word.value or (is_frequency and word.led_by("is", "made", "verb"))
    if not is_implied and word.tag == "extreme" and not word.about:
        return word.but(tag="top")
    return word.but(tag="rank").marked(Mark.IMPLIED) if is_implied else None


@RANKING.on("measure entity")
def extreme_as_adjective(tables: Tables, measure: Item, entity: Item) -> Rewritten:
    """the highest price product"""
    if measure.has(Mark.EXTREME) and not entity.lead and not entity.has(Mark.VERBAL):
        return [as_rank(measure), entity]
    return None


def as_rank(extreme: Item) -> Item:
    return extreme.but(tag="rank", value=extreme.measure.ref, meaning=extreme.measure.function)


def with_sorting_last(items: list[Item]) -> list[Item]:
    """ "Sort the customers by age" is "the customers, sorted by age"."""
    commands = (
        at
        for at, (word, first) in enumerate(pairwise(items))
        if word.tag == "sort"
        and (at == 0 or word.lead)
        and word.lead <= {"stop", "and", "comma"}
        and first.lead <= {"of"}
        and first.tag not in ("direction", "end")
    )
    if (start := next(commands, None)) is None:
        return items
    word, first, *rest = items[start:]
    keys = [at for at, item in enumerate(rest) if item.led_by("by") or item.tag == "direction"]
    if not keys:
        return items
    # In "sort books by Ada by year", the last "by" leads the key.
    at = max((at for at in keys if rest[at].tag != "direction"), default=keys[0])
    at = at - 1 if at - 1 in keys and rest[at - 1].tag == "direction" else at
    return [*items[:start], first.after("ask"), *rest[:at], word.after("comma"), *rest[at:]]


@RANKING.on("sort &direction")
@RANKING.on("direction sort")
def sort_with_direction(tables: Tables, first: Item, second: Item) -> Rewritten:
    """sorted in descending order"""
    return first.through(
        second,
        "direction",
        meaning=first.meaning or second.meaning,
        marks=first.marks | second.marks,
    )


@RANKING.on("sort|direction field|measure|entity|grain|count|spread")
def sort_key(tables: Tables, word: Item, key: Item) -> Rewritten:
    """ordered by age"""
    if not key.led_by("by", "of", "in") and (key.lead or word.tag == "sort"):
        return None
    if key.tag == "entity":
        labels = tables.labels(key.where)
        is_name = len(labels) == 1 and not key.has(Mark.PLURAL | Mark.VERBAL)
        return word.through(key, "order", value=labels[0]) if is_name else None
    about = frozenset({"time"} if key.tag == "grain" else ())
    order = word.through(key, "order", value=key.value, about=about)
    return order.marked(Mark.UNNAMED, key.tag in ("count", "spread"))


@RANKING.on("order &direction")
def direction_after(tables: Tables, order: Item, direction: Item) -> Rewritten:
    """by age, descending"""
    return None if order.meaning else order.through(direction, meaning=direction.meaning)


@RANKING.on("field|measure &direction")
def key_before_direction(tables: Tables, key: Item, direction: Item) -> Rewritten:
    """by age in descending order"""
    is_key = key.led_by("by") and not direction.led_by("stop")
    if is_key and (key.tag == "measure" or key.ref.kind in ("measure", "time")):
        return key.through(direction, "order", meaning=direction.meaning)
    return None
