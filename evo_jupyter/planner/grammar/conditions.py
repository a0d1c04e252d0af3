"""Rules for conditions on a quantity or a count."""

from dataclasses import replace

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.measures import count_of
from evo_jupyter.planner.grammar.quantities import as_stored, can_be_in
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import ATTACHES, Item, Mark
from evo_jupyter.planner.lexicon import QUALITIES
from evo_jupyter.planner.plan import (
    Condition,
    Measure,
    NoPlanError,
    Place,
    Ref,
    Test,
    Value,
    negate,
)
from evo_jupyter.planner.tables import Tables, is_a_grade, is_a_wait, words_of
from kernel_tools.units import unit_named

ENTITY_CONDITIONS = Rules()
"""These run before a count or an aggregate takes the entity."""
CONDITIONS = Rules()


@ENTITY_CONDITIONS.on("entity bound|number &*")
def entity_beyond(tables: Tables, entity: Item, bound: Item, following: Item) -> Rewritten:
    """order 17; invoices over 20 dollars; people over 30 years old"""
    subject = None
    if (following.tag in ("entity", "field", "distinct") and not following.lead) or bound.value:
        return None
    if bound.unit == "time":
        return None
    if bound.unit == "old":
        subject = tables.age(entity.where)
    elif bound.tag == "bound" and not bound.about and bound.lead <= {"is", "that"}:
        subject = _size_of(entity.where, bound.unit, tables)
    elif not bound.lead and not bound.unit and not entity.has(Mark.PLURAL):
        key = tables.key(entity.where)
        subject = key[0] if len(key) == 1 and key[0].numeric and bound.tag == "number" else None
        entity = entity.marked(Mark.NAMED)
    return (
        [entity, as_condition(bound, bound, bounded(subject, bound, tables)), following]
        if subject
        else None
    )


def _size_of(place: Place, unit: str, tables: Tables) -> Ref | None:
    """The one column that can be in this unit, or else a person's age or a thing's amount."""
    asked = unit_named(unit)
    refs = [ref for ref in tables.fields(place) if asked and can_be_in(asked, ref, tables)]
    if tables.is_person(place) and unit in ("", "year"):
        return tables.age(place)
    refs = [ref for ref in refs if not is_a_wait(ref)]
    refs = [ref for ref in refs if QUALITIES["length"] & {*words_of(ref.name)}] or refs
    return tables.amount(place) if not refs else None if refs[1:] else refs[0]


@ENTITY_CONDITIONS.on("number field entity")
def so_many_as_an_adjective(tables: Tables, number: Item, field: Item, rows: Item) -> Rewritten:
    """3 bedroom houses"""
    if field.lead or rows.lead or number.unit or field.has(Mark.PLURAL) or not field.is_quantity:
        return None
    # In "the 3 budget hotels", no budget is 3.
    if number.has(Mark.ARTICLE) or not is_a_grade(field.ref, tables):
        return None
    return [as_condition(number, field, bounded(field.ref, number, tables)), rows]


@CONDITIONS.on("field|measure not bound|number")
def field_not_beyond(tables: Tables, noun: Item, no: Item, bound: Item) -> Rewritten:
    """price is not above 5"""
    return (
        as_condition(noun, bound, negate(bounded(noun.value, bound, tables)))
        if noun.value
        else None
    )


@CONDITIONS.on("number &number field")
def this_or_that_many(tables: Tables, first: Item, second: Item, field: Item) -> Rewritten:
    """3 or 4 stars"""
    if second.lead != {"or"} or field.lead or not field.is_quantity or first.unit or second.unit:
        return None
    numbers = [item.number for item in (first, second) if item.number is not None]
    return as_condition(first, field, predicates.equals(field.ref, numbers))


@CONDITIONS.on("bound|number entity|field")
def so_many_of_them(tables: Tables, bound: Item, noun: Item) -> Rewritten:
    """more than 5 orders; 4 stars"""
    is_quantity = noun.tag == "field" and noun.ref.kind == "measure"
    if noun.lead - {"of", "in", "their"} or noun.has(Mark.VERBAL) or bound.value:
        return None
    if bound.unit:
        # 185 cm tall
        is_said = is_quantity and not noun.lead and bound.led_by("is", "that", "with", "and")
        return as_condition(bound, noun, bounded(noun.ref, bound, tables)) if is_said else None
    if noun.lead and not is_quantity:
        return None
    is_attached = bound.led_by("with", "that", "verb", "made", "by", "in")
    if bound.about or not (is_attached or (bound.tag == "bound" and not bound.led_by("ask"))):
        return None
    subject = noun.ref if is_quantity else count_of(noun)
    is_tally = is_quantity and noun.ref.name.endswith("s") and bound.tag == "bound"
    return as_condition(bound, noun, bounded(subject, bound, tables)).marked(Mark.SUMMED, is_tally)


@CONDITIONS.on("bound|number")
@CONDITIONS.on("count|spread bound")
def so_many_times(tables: Tables, *items: Item) -> Rewritten:
    """used more than 3 times; with a count above 3"""
    first, bound = items[0], items[-1]
    # "Have once bought" is not "exactly once".
    is_times = bound.unit == "time" and (bound.tag == "bound" or bound.number != 1)
    is_counted = is_times or (first is not bound and first.led_by("with"))
    return bound.from_start_of(first, tag="often") if is_counted and not bound.value else None


@CONDITIONS.on("repeated field")
def repeated_values(tables: Tables, word: Item, field: Item) -> Rewritten:
    """duplicate emails"""
    often = word.but(tag="often", meaning=">", number=1, place=field.where, marks=Mark.REPEATS)
    return None if field.lead else [field.but(lead=word.lead).unmarked(Mark.OWNED), often.after()]


@CONDITIONS.on("bound distinct entity|field")
def so_many_different(tables: Tables, bound: Item, distinct: Item, noun: Item) -> Rewritten:
    """more than 2 different cities"""
    return as_condition(bound, noun, bounded(count_of(noun), bound, tables))


@CONDITIONS.on("field|measure bound|number &*")
def field_beyond(tables: Tables, noun: Item, bound: Item, following: Item) -> Rewritten:
    """price above 5"""
    is_numeral = (
        bound.tag == "number"
        and bound.lead - {"is"}
        and following.tag in ("entity", "field")
        and not following.lead
    )
    is_head = noun.tag == "measure" and not noun.lead & (ATTACHES | {"and", "or", "but"})
    if is_numeral or is_head or (bound.about - {"time"} and noun.tag == "measure"):
        return None
    if (
        not noun.value
        or bound.value
        or not bound.lead <= {"is", "of", "with", "that", "from", "in"}
    ):
        return None
    if bound.led_by("with", "in") or (isinstance(noun.value, Ref) and not noun.value.numeric):
        return None
    # To have spent more than 50 is to have done so in all.
    is_total = Mark.SUMMED | Mark.ACTION in noun.marks
    subject = Measure("sum", noun.where, noun.ref) if is_total else noun.value
    return [as_condition(noun, bound, bounded(subject, bound, tables)), following]


@CONDITIONS.on("bound")
def implied_field(tables: Tables, bound: Item) -> Rewritten:
    """older than 30"""
    return as_condition(bound, bound, bounded(bound.value, bound, tables)) if bound.value else None


@CONDITIONS.on("condition &bound|number")
def same_field_again(tables: Tables, first: Item, bound: Item) -> Rewritten:
    """above 100 or below 10"""
    test = first.test
    is_numeric = test and (not isinstance(test.subject, Ref) or test.subject.numeric)
    if not (test and is_numeric and bound.led_by("and", "or", "but", "comma")):
        return None
    if bound.tag == "number" and test.equals:
        assert bound.number is not None
        either = predicates.equals(test.subject, (*test.equals, bound.number))
        return first.through(bound, condition=replace(either, negated=test.negated))
    return [first, as_condition(bound, bound, bounded(test.subject, bound, tables))]


def as_condition(first: Item, last: Item, condition: Condition) -> Item:
    return Item("condition", first.start, last.end, lead=first.lead, condition=condition)


def bounded(subject: Value, bound: Item, tables: Tables) -> Test:
    assert bound.number is not None
    ref = subject.ref if isinstance(subject, Measure) else subject
    if "time" in bound.about and not (isinstance(ref, Ref) and ref.kind == "time"):
        raise NoPlanError("“before” and “after” need a date.")
    if isinstance(subject, Ref) and not subject.numeric:
        raise NoPlanError(f"{subject.name} does not hold numbers.")
    if isinstance(subject, Ref) and tables.is_flag(subject) and bound.number not in (0, 1):
        raise NoPlanError(f"{subject.name} holds only yes and no.")
    number = as_stored(bound.number, bound.unit, subject, tables)
    if bound.upper is not None:
        upper = as_stored(bound.upper, bound.unit, subject, tables)
        return predicates.between(subject, number, upper)
    return predicates.compares(subject, bound.meaning or "=", number)
