"""Rules that tie a stored value to the field that names its column, and values to each other."""

from dataclasses import replace

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Ref, Test, moved, negate, tests_in
from evo_jupyter.planner.tables import Tables

VALUES = Rules()
_DOUBTS = Mark.WEAK | Mark.NEEDS_FIELD


@VALUES.on("condition &condition")
def list_of_values(tables: Tables, first: Item, second: Item) -> Rewritten:
    """Oslo, Bergen or Tromsø"""
    a, b = first.test, second.test
    if not (a and b and a.equals and b.equals and second.led_by("or", "and", "comma", "versus")):
        return None
    if not isinstance(a.subject, Ref) or a.subject.at(b.subject.place) != b.subject:
        return None
    if (a.subject.place != b.subject.place and b.subject.place.via) or second.led_by("but"):
        return None
    listed = first.marked(Mark.ALL_OF, second.led_by("and")).marked(
        Mark.VERSUS, second.led_by("versus")
    )
    either = replace(predicates.equals(a.subject, (*a.equals, *b.equals)), negated=a.negated)
    members = (*(first.members or (a,)), b)
    return listed.through(second, condition=either, members=members)


@VALUES.on("condition &not condition")
def so_or_not(tables: Tables, first: Item, no: Item, second: Item) -> Rewritten:
    """members vs non-members"""
    test = first.test
    if test and test == second.test and test.checks == ("",) and no.led_by("versus"):
        return Item("field", first.start, second.end, value=test.subject).after("by")
    return None


@VALUES.on("field not condition")
def field_is_not_value(tables: Tables, field: Item, no: Item, value: Item) -> Rewritten:
    """status is not late"""
    named = None if _is_asked_for(field) else _named(field, value)
    return named.but(condition=negate(named.condition)) if named and named.condition else None


@VALUES.on("field condition")
def field_is_value(tables: Tables, field: Item, value: Item) -> Rewritten:
    """status is late"""
    is_stated = value.lead <= {"is", "named", "of", "in", "by", "both", "from", "to"}
    asked = _is_asked_for(field) and value.led_by("of", "in", "from")
    return _named(field, value) if is_stated and not asked else None


@VALUES.on("condition field")
def value_then_field(tables: Tables, value: Item, field: Item) -> Rewritten:
    """the premium plan; Ada as first name"""
    named = _named(field, value) if field.lead <= {"is", "their"} else None
    return named and named.from_start_of(value, end=field.end)


@VALUES.on("entity condition")
def entity_then_name(tables: Tables, entity: Item, value: Item) -> Rewritten:
    """the brand Acme"""
    # In "books belong to", the word after the plural is a verb, though a book has that title.
    is_introduced = value.led_by("named") or not (entity.has(Mark.PLURAL) and value.has(_DOUBTS))
    if is_introduced and value.lead <= {"is", "named", "of"} and _names(value, entity, tables):
        return [
            entity.marked(Mark.NAMED),
            value.unmarked(_DOUBTS),
        ]
    return None


@VALUES.on("condition entity")
def name_then_entity(tables: Tables, value: Item, entity: Item) -> Rewritten:
    """of the Acme brand"""
    if (
        entity.lead <= {"is"}
        and not entity.has(Mark.PLURAL | Mark.VERBAL)
        and _names(value, entity, tables)
    ):
        return value.through(entity).unmarked(Mark.WEAK)
    return None


@VALUES.on("field|condition truth")
def flag_is(tables: Tables, flag: Item, truth: Item) -> Rewritten:
    """active is false"""
    if flag.tag == "field":
        test = predicates.holds(flag.ref) if flag.ref.type == "boolean" else None
    else:
        test = flag.test if flag.test and flag.test.checks == ("",) else None
    if test is None:
        return None
    condition = test if truth.meaning == "yes" else negate(test)
    return flag.through(truth, "condition", condition=condition, value=None)


def _is_asked_for(field: Item) -> bool:
    return field.led_by("ask") and not field.led_by("with", "that")


def _named(field: Item, value: Item) -> Item | None:
    assert value.condition is not None
    tests = list(tests_in(value.condition))
    is_full_name = value.has(Mark.FULL_NAME) and field.ref.name.endswith("name")
    if not (is_full_name or all(_is_about(test, field.ref) for test in tests)):
        return None
    condition = value.condition if is_full_name else moved(value.condition, field.where)
    return (
        value.from_start_of(field, condition=condition)
        .unmarked(_DOUBTS)
        .marked(field.marks & Mark.VERBAL)
    )


def _is_about(test: Test, ref: Ref) -> bool:
    subject = test.subject
    return isinstance(subject, Ref) and (subject.place.table, subject.sql) == (
        ref.place.table,
        ref.sql,
    )


def _names(value: Item, entity: Item, tables: Tables) -> bool:
    assert value.condition is not None
    return all(
        isinstance(test.subject, Ref)
        and test.subject.place == entity.where
        and tables.is_identifying(test.subject)
        for test in tests_in(value.condition)
    )
