"""Rules for comparisons, missing values, text matching and "or"."""

from dataclasses import replace

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.grammar.measures import count_of
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import ATTACHES, Item, Mark
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    NoPlanError,
    Ref,
    Test,
    Value,
    negate,
)
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.sql.names import quoted
from kernel_tools.words import plural

ENTITY_CONDITIONS = Rules()
"""These run before a count or an aggregate takes the entity."""
CONDITIONS = Rules()


@ENTITY_CONDITIONS.on("entity bound|number &*")
def entity_beyond(tables: Tables, entity: Item, bound: Item, following: Item) -> Rewritten:
    """order 17; invoices over 20 dollars; people over 30 years old"""
    subject = None
    if (following.tag in ("entity", "field", "distinct") and not following.lead) or bound.value:
        return None
    age = next((ref for ref in tables.fields(entity.where) if ref.name == "age"), None)
    if bound.unit == "old":
        subject = age
    elif bound.tag == "bound" and not bound.about and bound.lead <= {"is", "that"}:
        subject = age if tables.is_person(entity.where) else tables.amount(entity.where)
    elif not bound.lead and not bound.unit and not entity.has(Mark.PLURAL):
        key = tables.key(entity.where)
        subject = key[0] if len(key) == 1 and key[0].numeric and bound.tag == "number" else None
        entity = entity.marked(Mark.NAMED)
    return (
        [entity, _condition(bound, bound, _bounded(subject, bound)), following] if subject else None
    )


@CONDITIONS.on("field|measure not bound|number")
def field_not_beyond(tables: Tables, noun: Item, no: Item, bound: Item) -> Rewritten:
    """price is not above 5"""
    return _condition(noun, bound, negate(_bounded(noun.value, bound))) if noun.value else None


@CONDITIONS.on("bound|number entity|field")
def so_many_of_them(tables: Tables, bound: Item, noun: Item) -> Rewritten:
    """more than 5 orders; 4 stars"""
    if noun.lead - {"of", "in", "their"} or noun.has(Mark.VERBAL) or bound.value or bound.unit:
        return None
    is_quantity = noun.tag == "field" and noun.ref.kind == "measure"
    if noun.lead and not is_quantity:
        return None
    is_attached = bound.led_by("with", "that", "verb", "made", "by", "in")
    if bound.about or not (is_attached or (bound.tag == "bound" and not bound.led_by("ask"))):
        return None
    subject = noun.ref if is_quantity else count_of(noun)
    return _condition(bound, noun, _bounded(subject, bound))


@CONDITIONS.on("bound distinct entity|field")
def so_many_different(tables: Tables, bound: Item, distinct: Item, noun: Item) -> Rewritten:
    """more than 2 different cities"""
    return _condition(bound, noun, _bounded(count_of(noun), bound))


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
    return [_condition(noun, bound, _bounded(subject, bound)), following]


@CONDITIONS.on("bound")
def implied_field(tables: Tables, bound: Item) -> Rewritten:
    """older than 30"""
    return _condition(bound, bound, _bounded(bound.value, bound)) if bound.value else None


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
    return [first, _condition(bound, bound, _bounded(test.subject, bound))]


@CONDITIONS.on("compare aggregate|measure")
@CONDITIONS.on("field compare aggregate|measure")
def beyond_the_average(tables: Tables, *items: Item) -> Rewritten:
    """price above the average"""
    word = next(item for item in items if item.tag == "compare")
    refs = {item.value.ref if isinstance(item.value, Measure) else item.value for item in items}
    average = next(item for item in items if item.tag in ("aggregate", "measure"))
    function = average.meaning if average.tag == "aggregate" else average.measure.function
    ref, *others = refs - {None} or [None]
    if others or not isinstance(ref, Ref) or not ref.column or function != "avg" or not ref.numeric:
        return None
    overall = f"(SELECT AVG({ref.sql}) FROM {quoted(ref.place.table)})"
    words = f"is {predicates.COMPARISONS[word.meaning]} its average over all rows"
    return _condition(items[0], items[-1], Test(ref, (f"{word.meaning} {overall}",), words)).marked(
        Mark.OVERALL
    )


@CONDITIONS.on("field compare|since field")
def beyond_another_field(tables: Tables, left: Item, word: Item, right: Item) -> Rewritten:
    """sales above target"""
    a, b = left.ref, right.ref
    if (
        a == b
        or a.place != b.place
        or a.kind != b.kind
        or a.kind not in ("measure", "time")
        or word.value
    ):
        return None
    name = f"{a.name} is {predicates.COMPARISONS[word.meaning]} {b.name}"
    both = Ref(a.place, f"({a.sql}) {word.meaning} ({b.sql})", name, "filter", "boolean")
    return _condition(left, right, predicates.holds(both))


@CONDITIONS.on("field|entity not like text")
@CONDITIONS.on("field|entity like text")
def text_match(tables: Tables, noun: Item, *rest: Item) -> Rewritten:
    """name contains 'Ltd'"""
    *no, how, text = rest
    refs = [noun.ref] if noun.tag == "field" else tables.labels(noun.where)
    if len(refs) != 1 or refs[0].type != "text":
        return None
    test = predicates.resembles(refs[0], how.meaning, text.meaning)
    is_head = noun.tag == "entity" or (noun.led_by("ask") and not noun.led_by("with"))
    condition = _condition(how if is_head else noun, text, negate(test) if no else test)
    return [noun, condition] if is_head else condition


@CONDITIONS.on("like text field")
def text_in_field(tables: Tables, how: Item, text: Item, field: Item) -> Rewritten:
    """with the word 'Ltd' in their name"""
    if field.led_by("in") and field.ref.type == "text":
        return _condition(how, field, predicates.resembles(field.ref, how.meaning, text.meaning))
    return None


@CONDITIONS.on("field not missing")
@CONDITIONS.on("field missing")
@CONDITIONS.on("missing field")
def missing_value(tables: Tables, *items: Item) -> Rewritten:
    """email is missing"""
    field = next(item for item in items if item.tag == "field")
    if not all(item.lead <= {"is", "their"} for item in items[1:]):
        return None
    test = predicates.is_missing(field.ref)
    return _condition(items[0], items[-1], negate(test) if len(items) == 3 else test)


@CONDITIONS.on("not field &*")
def without_a_value(tables: Tables, no: Item, field: Item, following: Item) -> Rewritten:
    """with no email. For a quantity, "no" may mean zero as well, so both count."""
    if field.has(Mark.VERBAL) and (field.ref.kind != "time" or following.tag != "end"):
        return None
    ref = field.ref
    if ref.kind == "measure":
        ref = replace(ref, sql=f"NULLIF({ref.sql}, 0)", column=None)
        test = replace(predicates.is_missing(ref), words="is 0 or missing")
        return [_condition(no, field, test), following]
    return [_condition(no, field, predicates.is_missing(ref)), following]


@CONDITIONS.on("condition &condition")
def either(tables: Tables, first: Item, second: Item) -> Rewritten:
    """late or over 5 kg"""
    if not second.led_by("or") or not first.condition or not second.condition:
        return None
    both = Junction("OR", (first.condition, second.condition))
    return first.through(second, condition=both, members=(), marks=Mark.EITHER)


def _condition(first: Item, last: Item, condition: Condition) -> Item:
    return Item("condition", first.start, last.end, lead=first.lead, condition=condition)


def _bounded(subject: Value, bound: Item) -> Test:
    assert bound.number is not None
    ref = subject.ref if isinstance(subject, Measure) else subject
    if "time" in bound.about and not (isinstance(ref, Ref) and ref.kind == "time"):
        raise NoPlanError("“before” and “after” need a date.")
    if isinstance(subject, Ref) and not subject.numeric:
        raise NoPlanError(f"{subject.name} does not hold numbers.")
    scale = _scale(bound.unit, ref if isinstance(ref, Ref) else None)
    if bound.upper is not None:
        return predicates.between(subject, bound.number * scale, bound.upper * scale)
    return predicates.compares(subject, bound.meaning or "=", bound.number * scale)


def _scale(unit: str, ref: Ref | None) -> float:
    """What turns a number in the question's unit into the column's."""
    said = set(words_of(ref.column or ref.name)) if ref else set()
    is_age = unit in ("old", "year") and "age" in said
    if not unit or unit in said or is_age or (unit == "time" and ref is None):
        return 1
    if unit in lexicon.CURRENCY and not said & {"cent", "thousand", "million", "billion"}:
        return 1
    stored = said & lexicon.SECONDS_IN.keys()
    if unit in lexicon.SECONDS_IN and len(stored) == 1:
        scale = round(lexicon.SECONDS_IN[unit] / lexicon.SECONDS_IN[stored.pop()], 9)
        return int(scale) if scale >= 1 else scale
    raise NoPlanError(
        f"nothing says that {ref.name if ref else 'that'} is measured in {plural(unit)}."
    )
