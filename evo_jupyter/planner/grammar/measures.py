"""Rules for counts and aggregates."""

from dataclasses import replace

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import ATTACHES, COORDINATES, Item, Mark
from evo_jupyter.planner.plan import Measure, NoPlanError, Place, Ref
from evo_jupyter.planner.tables import Tables, is_a_rate, is_additive, words_of
from kernel_tools.abbreviations import readable
from kernel_tools.units import unit_named
from kernel_tools.words import singulars

MEASURES = Rules()
_NOUNS = ("entity", "field", "measure", "condition")
_NO_NOUN = Mark.LABEL | Mark.WEAK | Mark.NEEDS_FIELD | Mark.VERBAL | Mark.ADJECTIVE


def aggregate(function: str, ref: Ref) -> Measure:
    is_ordered = function in ("min", "max") and ref.kind == "time"
    if not is_ordered and (ref.kind == "key" or not (ref.numeric or ref.type == "boolean")):
        held = "identifiers" if ref.numeric else "dates" if ref.kind == "time" else "text"
        raise NoPlanError(f"{ref.place.table}.{ref.name} holds {held}, not quantities.")
    if ref.type == "boolean":
        ref = replace(ref, sql=f"CAST({ref.sql} AS INTEGER)", type="integer", column=None)
    return Measure(function, ref.place, ref)


def count_of(noun: Item) -> Measure:
    if noun.tag == "entity":
        return Measure("count", noun.where)
    ref = noun.ref
    if ref.type == "timestamp" and ref.name in ("date", "day"):
        ref = replace(ref, sql=f"CAST({ref.sql} AS DATE)", type="date", column=None)
    return Measure("distinct", noun.where, ref)


def totals_of(quantity: Item, tables: Tables) -> list[Measure]:
    """A column `calls` that holds fractions may be each call's length, so rows may be meant."""
    ref, profile = quantity.ref, tables.profile(quantity.ref)
    said = readable(ref.column or ref.name)
    is_amount = is_additive(ref) or quantity.has(Mark.ACTION) or any(map(unit_named, said))
    names_things = singulars(said) != said and not is_amount and "number" not in said
    may_be_rows = names_things and profile is not None and profile.has_fractions
    return [aggregate("sum", ref), *([Measure("count", ref.place)] if may_be_rows else [])]


def tally(place: Place, tables: Tables) -> Measure:
    """Orders are counted, and payments added up."""
    amount = tables.amount(place) if tables.is_money(place) else None
    return aggregate("sum", amount) if amount else Measure("count", place)


_OPERATORS = "count|aggregate|extreme|most|common|top|distinct|number|bound"


@MEASURES.on("bound|most|extreme|count|aggregate|top condition &*")
def value_as_a_noun(tables: Tables, word: Item, value: Item, following: Item) -> Rewritten:
    """the most thefts; the youngest male: rows, called by a value that they hold"""
    test, is_plural = value.test, value.has(Mark.PLURAL)
    is_noun = is_plural or (test and test.equals and word.tag in ("bound", "most", "extreme"))
    if not (test and is_noun) or value.lead or not _can_be_a_noun(value, following):
        return None
    if word.tag == "extreme" and (not word.value or word.where != test.subject.place):
        return None
    if value.has(Mark.EVENT) and "time" in word.about and word.value != test.subject:
        return None
    if word.tag == "aggregate" and not (word.meaning == "sum" or following.led_by("per")):
        return None
    return [word, *_as_rows(value, is_plural or word.tag != "extreme"), following]


@MEASURES.on("condition &*")
def value_as_the_subject(tables: Tables, value: Item, following: Item) -> Rewritten:
    """thefts in May; thefts and arrests by month"""
    is_second = value.lead == {"and"} and following.led_by("by", "per")
    is_subject = is_second or value.start == 0 or value.lead in ({"ask"}, {"ask", "is"})
    if is_subject and value.has(Mark.PLURAL) and _can_be_a_noun(value, following):
        return [*_as_rows(value, is_plural=True), following]
    return None


@MEASURES.on("grain|period condition &*")
def value_after_its_time(tables: Tables, time: Item, value: Item, following: Item) -> Rewritten:
    """monthly thefts; last year's thefts"""
    if value.has(Mark.PLURAL) and not value.lead and _can_be_a_noun(value, following):
        return [time, *_as_rows(value, is_plural=True), following]
    return None


def _can_be_a_noun(value: Item, following: Item) -> bool:
    is_verb = following.has(Mark.ACTION | Mark.VERBAL)
    is_adjective = following.tag in _NOUNS and not (following.lead or is_verb)
    return bool(value.test) and not is_adjective and not value.has(_NO_NOUN)


def _as_rows(value: Item, is_plural: bool) -> tuple[Item, Item]:
    assert value.test is not None
    rows = Item("entity", value.start, value.end, lead=value.lead, place=value.test.subject.place)
    return rows.marked(Mark.PLURAL, is_plural), value.after().marked(Mark.ADJECTIVE)


@MEASURES.on("aggregate|extreme count field")
def aggregate_of_a_number(tables: Tables, word: Item, count: Item, field: Item) -> Rewritten:
    """the average number of credits, which a column holds"""
    is_held = field.is_quantity and field.has(Mark.PLURAL) and word.meaning == "avg"
    return (
        [word, field.from_start_of(count).marked(Mark.SUMMED)]
        if is_held and not count.lead
        else None
    )


@MEASURES.on(f"{_OPERATORS} condition|period condition entity|field|measure")
@MEASURES.on(f"{_OPERATORS} condition|period entity|field|measure")
def adjectives_inside(tables: Tables, operator: Item, *rest: Item) -> Rewritten:
    """how many late parcels -> how many parcels, late"""
    *adjectives, noun = rest
    if operator.tag == "bound" and (noun.tag != "entity" or operator.value or operator.unit):
        return None
    if adjectives[0].lead - {"of"} or any(item.lead for item in rest[1:]) or noun.has(Mark.VERBAL):
        return None
    hoisted = [item.after().marked(Mark.ADJECTIVE) for item in adjectives]
    return [operator, noun.but(lead=adjectives[0].lead), *hoisted]


@MEASURES.on("count distinct entity|field")
def count_distinct(tables: Tables, count: Item, distinct: Item, noun: Item) -> Rewritten:
    """how many different cities"""
    measure = count_of(noun)
    # The rows of a link table all differ, so one of the things that they link is meant.
    is_link = noun.tag == "entity" and len(tables.pointed_at(noun.where)) > 1
    if is_link and len(tables.key(noun.where)) != 1 and not tables.labels(noun.where):
        return None
    if noun.tag == "entity" and not tables.key(noun.where) and tables.labels(noun.where):
        measure = Measure("distinct", noun.where, tables.labels(noun.where)[-1])
    return count.through(noun, "measure", value=measure).marked(
        Mark.DISTINCT | noun.marks & Mark.GENERIC
    )


@MEASURES.on("count entity|field")
def count(tables: Tables, word: Item, noun: Item) -> Rewritten:
    """how many orders; the number of rooms, when a column holds that number"""
    if noun.lead - {"of"} or noun.has(Mark.VERBAL):
        return None
    if noun.tag == "field" and noun.ref.kind == "measure":
        said = readable(noun.ref.column or noun.ref.name)
        holds_counts = is_additive(noun.ref) or "number" in said[:-1] or singulars(said) != said
        # `reply_num` counts replies, where `room_number` names a room.
        holds_counts = holds_counts or (noun.ref.column or "").lower().endswith("num")
        if is_additive(noun.ref) is False or not holds_counts:
            return None
        return noun.from_start_of(word).marked(Mark.SUMMED)
    if noun.tag == "field" and noun.ref.name == tables.entity(noun.where.table).name:
        return None  # The rows of `brands` are counted, and not the values of its `brand`.
    return word.through(noun, "measure", value=count_of(noun)).marked(noun.marks & Mark.GENERIC)


@MEASURES.on("entity count")
def count_after(tables: Tables, entity: Item, word: Item) -> Rewritten:
    """order count"""
    is_compound = not word.lead and not entity.has(Mark.PLURAL | Mark.VERBAL)
    if is_compound and word.end - word.start == 1:
        return entity.through(word, "measure", value=count_of(entity), place=None)
    return None


@MEASURES.on("aggregate|extreme grain field|measure|entity")
def over_periods(tables: Tables, word: Item, grain: Item, noun: Item) -> Rewritten:
    """average monthly revenue: the average of each month's total"""
    if noun.lead or word.value:
        return None
    if noun.tag == "entity":
        if not noun.has(Mark.PLURAL):
            return None
        noun = noun.as_measure(tally(noun.where, tables))
    if noun.tag == "field":
        if is_additive(noun.ref) is False or is_a_rate(noun.ref):
            return None
        noun = noun.but(tag="measure", value=aggregate("sum", noun.ref))
    return [word, noun, grain.after("per")]


@MEASURES.on("aggregate field condition entity")
@MEASURES.on("aggregate field entity")
def average_total_per(tables: Tables, word: Item, field: Item, *rest: Item) -> Rewritten:
    """the average number of days per person, where each has many rows of days"""
    each = rest[-1]
    is_total = field.has(Mark.SUMMED) and field.is_quantity and is_additive(field.ref) is not False
    if is_total and each.led_by("per") and each.where in tables.pointed_at(field.where):
        return [word, field.as_measure(aggregate("sum", field.ref)), *rest]
    return None


@MEASURES.on("aggregate field")
def aggregate_of_field(tables: Tables, word: Item, field: Item) -> Rewritten:
    """average price"""
    if field.lead - {"of", "their"}:
        return None
    if word.meaning == "sum" and field.has(Mark.PLURAL) and not field.ref.numeric:
        return word.through(field, "measure", value=count_of(field))
    return word.through(field, "measure", value=aggregate(word.meaning, field.ref))


@MEASURES.on("range field")
def range_of_field(tables: Tables, word: Item, field: Item) -> Rewritten:
    """the range of prices"""
    low, high = (field.as_measure(aggregate(end, field.ref)) for end in ("min", "max"))
    return None if field.lead else [low.from_start_of(word), high.after("and")]


@MEASURES.on("aggregate entity condition entity|field|grain")
@MEASURES.on("aggregate entity entity|field|grain")
def average_number_per(tables: Tables, word: Item, rows: Item, *rest: Item) -> Rewritten:
    """average orders per customer, which is how many and not how large"""
    if word.meaning == "sum" or rows.lead or not _may_be_counted(rows, tables):
        return None
    return [word, rows.as_measure(count_of(rows)), *rest] if rest[-1].led_by("per") else None


def _may_be_counted(rows: Item, tables: Tables) -> bool:
    """ "Orders" may be a number of them, where "payments" and "scores" are amounts."""
    amount = tables.amount(rows.where)
    is_an_amount = amount and (
        amount.name == tables.noun(rows.where) or is_additive(amount) is False
    )
    return rows.has(Mark.PLURAL) and not (is_an_amount or tables.is_money(rows.where))


@MEASURES.on("aggregate entity")
def aggregate_of_entity(tables: Tables, word: Item, entity: Item) -> Rewritten:
    """total payments adds their amounts, but total customers counts them"""
    amount = tables.amount(entity.where)
    if entity.lead - {"of"} or entity.has(Mark.VERBAL):
        return None
    says_amount = word.end - word.start > 1 or (amount and entity.lead)
    if word.meaning == "sum" and not (tables.is_money(entity.where) or says_amount):
        is_many = entity.has(Mark.PLURAL)
        return word.through(entity, "measure", value=count_of(entity)) if is_many else None
    if not amount or (not says_amount and _may_be_counted(entity, tables)):
        return None
    return word.through(entity, "measure", value=aggregate(word.meaning, amount))


@MEASURES.on("aggregate measure")
def aggregate_of_measure(tables: Tables, word: Item, inner: Item) -> Rewritten:
    """total revenue is just revenue; the average number of orders is taken over groups"""
    if inner.lead - {"of"}:
        return None
    if word.meaning == "sum" or (word.meaning == "avg" and inner.measure.function == "share"):
        return inner.from_start_of(word)
    return [inner.from_start_of(word), word.but(tag="outer", lead=frozenset())]


@MEASURES.on("extreme field")
def extreme_of_field(tables: Tables, word: Item, field: Item) -> Rewritten:
    """the highest price, as a value; "with the highest price" is left to the ranking rules"""
    if word.value or word.lead & (ATTACHES | {"by"}) or field.lead - {"of"} or word.number:
        return None
    word = fitted(word, field.ref)
    measure = aggregate(word.meaning, field.ref)
    return word.through(field, "measure", value=measure).marked(Mark.EXTREME)


@MEASURES.on("aggregate|extreme &measure")
def shared_field(tables: Tables, word: Item, measure: Item) -> Rewritten:
    """the minimum and maximum price"""
    ref = measure.measure.ref
    if measure.lead & COORDINATES and ref and not word.value and ref.kind != "metric":
        return [word.but(tag="measure", value=aggregate(word.meaning, ref)), measure]
    return None


@MEASURES.on("measure &entity")
def shared_count(tables: Tables, measure: Item, entity: Item) -> Rewritten:
    """how many students and teachers"""
    is_list = entity.lead and entity.lead <= COORDINATES and entity.has(Mark.PLURAL)
    if is_list and measure.measure.function == "count" and not measure.lead & ATTACHES:
        return [measure, entity.but(tag="measure", value=count_of(entity), place=None)]
    return None


@MEASURES.on("measure &field")
def shared_function(tables: Tables, measure: Item, field: Item) -> Rewritten:
    """the average height and weight; how many different cities and countries"""
    function = measure.measure.function
    is_list = field.lead and field.lead <= COORDINATES and not measure.lead & ATTACHES
    is_counted = measure.has(Mark.DISTINCT) or not field.is_quantity
    if is_list and function == "distinct" and field.has(Mark.PLURAL) and is_counted:
        return [measure, field.but(tag="measure", value=count_of(field))]
    is_shared = measure.measure.ref and function not in ("distinct", "metric", "share")
    if is_list and field.is_quantity and is_shared:
        return [measure, field.but(tag="measure", value=aggregate(function, field.ref))]
    return None


def fitted(adjective: Item, ref: Ref) -> Item:
    """ "Latest" describes a time and "longest" a quantity. The "worst" delay is the highest."""
    if "merit" in adjective.about and lexicon.DEMERITS.intersection(words_of(ref.name)[-1:]):
        return adjective.but(meaning=lexicon.OPPOSITE[adjective.meaning])
    suits = {"time"} if ref.kind == "time" else {"length", "size", "height", *words_of(ref.name)}
    suits |= {quality for quality, said in lexicon.QUALITIES.items() if said & suits}
    if adjective.about and not adjective.about & suits:
        raise NoPlanError(f"I cannot tell which end of {ref.name} is meant. Say highest or lowest.")
    return adjective
