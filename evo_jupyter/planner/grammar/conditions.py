"""Rules for comparisons, missing values, text matching and "or"."""

from dataclasses import replace
from functools import reduce

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.measures import count_of
from evo_jupyter.planner.grammar.quantities import as_stored
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.grammar.values import list_of_values
from evo_jupyter.planner.items import ATTACHES, Item, Mark
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    NoPlanError,
    Plan,
    Ref,
    Test,
    Value,
    exclude_each_other,
    negate,
    places_in,
)
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import literal, quoted

ENTITY_CONDITIONS = Rules()
"""These run before a count or an aggregate takes the entity."""
CONDITIONS = Rules()
_FEW_LABELS = 50
_NONES = ("no", "none")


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
        [entity, _condition(bound, bound, bounded(subject, bound, tables)), following]
        if subject
        else None
    )


@CONDITIONS.on("field|measure not bound|number")
def field_not_beyond(tables: Tables, noun: Item, no: Item, bound: Item) -> Rewritten:
    """price is not above 5"""
    return (
        _condition(noun, bound, negate(bounded(noun.value, bound, tables))) if noun.value else None
    )


@CONDITIONS.on("number &number field")
def this_or_that_many(tables: Tables, first: Item, second: Item, field: Item) -> Rewritten:
    """3 or 4 stars"""
    if second.lead != {"or"} or field.lead or not field.is_quantity or first.unit or second.unit:
        return None
    numbers = [item.number for item in (first, second) if item.number is not None]
    return _condition(first, field, predicates.equals(field.ref, numbers))


@CONDITIONS.on("bound|number entity|field")
def so_many_of_them(tables: Tables, bound: Item, noun: Item) -> Rewritten:
    """more than 5 orders; 4 stars"""
    is_quantity = noun.tag == "field" and noun.ref.kind == "measure"
    if noun.lead - {"of", "in", "their"} or noun.has(Mark.VERBAL) or bound.value:
        return None
    if bound.unit:
        # 185 cm tall
        is_said = is_quantity and not noun.lead and bound.led_by("is", "that", "with", "and")
        return _condition(bound, noun, bounded(noun.ref, bound, tables)) if is_said else None
    if noun.lead and not is_quantity:
        return None
    is_attached = bound.led_by("with", "that", "verb", "made", "by", "in")
    if bound.about or not (is_attached or (bound.tag == "bound" and not bound.led_by("ask"))):
        return None
    subject = noun.ref if is_quantity else count_of(noun)
    return _condition(bound, noun, bounded(subject, bound, tables))


@CONDITIONS.on("bound|number")
@CONDITIONS.on("count|spread bound")
def so_many_times(tables: Tables, *items: Item) -> Rewritten:
    """used more than 3 times; with a count above 3"""
    first, bound = items[0], items[-1]
    # "Have once bought" is not "exactly once".
    is_times = bound.unit == "time" and (bound.tag == "bound" or bound.number != 1)
    is_counted = is_times or (first is not bound and first.led_by("with"))
    return bound.from_start_of(first, tag="often") if is_counted and not bound.value else None


@CONDITIONS.on("bound distinct entity|field")
def so_many_different(tables: Tables, bound: Item, distinct: Item, noun: Item) -> Rewritten:
    """more than 2 different cities"""
    return _condition(bound, noun, bounded(count_of(noun), bound, tables))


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
    return [_condition(noun, bound, bounded(subject, bound, tables)), following]


@CONDITIONS.on("bound")
def implied_field(tables: Tables, bound: Item) -> Rewritten:
    """older than 30"""
    return _condition(bound, bound, bounded(bound.value, bound, tables)) if bound.value else None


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
    return [first, _condition(bound, bound, bounded(test.subject, bound, tables))]


@CONDITIONS.on("compare aggregate|measure")
@CONDITIONS.on("field|measure compare aggregate|measure")
def beyond_the_average(tables: Tables, *items: Item) -> Rewritten:
    """price above the average"""
    word = next(item for item in items if item.tag == "compare")
    refs = {item.value.ref if isinstance(item.value, Measure) else item.value for item in items}
    average = items[-1]
    function = average.meaning if average.tag == "aggregate" else average.measure.function
    ref, *others = refs - {None} or [None]
    if others or not isinstance(ref, Ref) or not ref.column or not ref.numeric:
        return None
    if function in ("min", "max") and items[0].tag == "field":
        test = predicates.against(ref, word.meaning, Plan(ref.place, (average.measure,)))
        return _condition(items[0], average, test).marked(Mark.OVERALL)
    if function != "avg":
        return None
    if items[0].tag == "measure":
        return _beyond_other_groups(items[0], word, items[-1], ref)
    overall = f"(SELECT AVG({ref.sql}) FROM {quoted(ref.place.table)})"
    words = f"is {predicates.COMPARISONS[word.meaning]} its average over all rows"
    return _condition(items[0], items[-1], Test(ref, (f"{word.meaning} {overall}",), words)).marked(
        Mark.OVERALL
    )


def _beyond_other_groups(total: Item, word: Item, average: Item, ref: Ref) -> Item:
    """A group's average is set against that of all rows. A total could be set against either."""
    if total.measure.function != "avg":
        raise NoPlanError("I cannot tell whether that is the average row or the average total.")
    test = predicates.against(total.measure, word.meaning, Plan(ref.place, (total.measure,)))
    return _condition(total, average, test).marked(Mark.OVERALL)


@CONDITIONS.on("compare condition")
@CONDITIONS.on("field compare condition")
def beyond_a_named_row(tables: Tables, *items: Item) -> Rewritten:
    """older than Ada Novak"""
    *_, word, name = items
    ref = items[0].value
    if name.lead or not name.has(Mark.LABEL | Mark.FULL_NAME) or name.members:
        return None
    if not (isinstance(ref, Ref) and ref.kind == "measure" and name.condition):
        return None
    if word.value not in (None, ref) or places_in(name.condition) != [ref.place]:
        return None
    # Of namesakes, it must be beyond them all.
    theirs = Measure("max" if ">" in word.meaning else "min", ref.place, ref)
    inner = Plan(ref.place, (theirs,), conditions=(name.condition,))
    return _condition(items[0], name, predicates.against(ref, word.meaning, inner))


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


@CONDITIONS.on("field|entity not like text &*")
@CONDITIONS.on("field|entity like text &*")
def text_match(tables: Tables, noun: Item, *rest: Item) -> Rewritten:
    """name contains 'Ltd'"""
    *no, how, text, following = rest
    if following.tag == "field" and following.led_by("in"):
        return None
    refs = [noun.ref] if noun.tag == "field" else tables.labels(noun.where)
    if len(refs) != 1 or refs[0].type != "text":
        return None
    test = predicates.resembles(refs[0], how.meaning, text.meaning)
    is_head = noun.tag == "entity" or (noun.led_by("ask") and not noun.led_by("with"))
    condition = _condition(how if is_head else noun, text, negate(test) if no else test)
    return [noun, condition, following] if is_head else [condition, following]


@CONDITIONS.on("text field")
@CONDITIONS.on("like text field")
def text_in_field(tables: Tables, *items: Item) -> Rewritten:
    """with the word 'Ltd' in their name"""
    *how, text, field = items
    if field.led_by("in") and field.ref.type == "text" and (how or text.led_by("with")):
        test = predicates.resembles(field.ref, how[0].meaning if how else "contains", text.meaning)
        return _condition(items[0], field, test)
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
    # In "did not end in Oslo", nothing is said to be missing.
    goes_on = following.tag != "end" and following.lead <= {"in", "of", "to", "from", "by"}
    if tables.is_flag(field.ref) or (goes_on and not tables.may_be_missing(field.ref)):
        return None
    return [_condition(no, field, lacks(field.ref, tables)), following]


def lacks(ref: Ref, tables: Tables) -> Test:
    """A quantity may say "none" with a zero, and a label with a word."""
    profile = tables.profile(ref)
    labels = profile.texts[:_FEW_LABELS].to_pylist() if profile and profile.texts else []
    nones: list[str | float] = [label for label in labels if label.lower() in _NONES]
    nones = [0] if ref.kind == "measure" else nones
    sql = reduce(lambda sql, none: f"NULLIF({sql}, {literal(none)})", nones, ref.sql)
    test = predicates.is_missing(replace(ref, sql=sql, column=None) if nones else ref)
    return replace(test, words=f"is {' or '.join([*map(literal, nones), 'missing'])}")


@CONDITIONS.on("sign field")
@CONDITIONS.on("field sign")
def above_or_below_zero(tables: Tables, first: Item, second: Item) -> Rewritten:
    """a negative balance"""
    field, sign = (first, second) if first.tag == "field" else (second, first)
    if field.is_quantity and second.lead <= {"is"} and not first.led_by("ask"):
        return _condition(first, second, predicates.compares(field.ref, sign.meaning, 0))
    return None


@CONDITIONS.on("entity condition &entity condition")
@CONDITIONS.on("condition entity &condition entity")
def the_noun_again(tables: Tables, *items: Item) -> Rewritten:
    """both orders from Oslo and orders from Lima"""
    noun, again = (item for item in items if item.tag == "entity")
    first, second = (item for item in items if item.tag == "condition")
    joint = items[2].lead & {"and", "or"}
    if noun.where != again.where or not (joint and first.test and second.test):
        return None
    is_plain = "or" in joint or exclude_each_other(first.test, second.test)
    first, second = first.but(lead=first.lead | items[0].lead & {"both"}), second.after(*joint)
    if isinstance(listed := list_of_values(tables, first, second), Item):
        return [noun.but(lead=items[0].lead), listed.but(lead=listed.lead | {"with"})]
    return [noun.but(lead=items[0].lead), first, second] if is_plain else None


@CONDITIONS.on("condition|period &condition")
@CONDITIONS.on("condition &period")
def either(tables: Tables, first: Item, second: Item) -> Rewritten:
    """late or over 5 kg"""
    a, b = map(_as_condition, (first, second)) if second.led_by("or") else (None, None)
    if not (a and b):
        return None
    return _condition(first, second, Junction("OR", (a, b))).marked(Mark.EITHER)


def _as_condition(item: Item) -> Condition | None:
    if item.period and item.value and not item.period.any_year:
        return predicates.during(item.ref, item.period, item.meaning)
    return item.condition


def _condition(first: Item, last: Item, condition: Condition) -> Item:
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
