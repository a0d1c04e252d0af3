"""Rules for what a field holds: some text, nothing, or a number below zero."""

from dataclasses import replace
from functools import reduce

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.conditions import as_condition
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import (
    Ref,
    Test,
    negate,
)
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import literal

CONTENTS = Rules()
_FEW_LABELS = 50
_NONES = ("no", "none")


@CONTENTS.on("field|entity not like text &*")
@CONTENTS.on("field|entity like text &*")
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
    condition = as_condition(how if is_head else noun, text, negate(test) if no else test)
    return [noun, condition, following] if is_head else [condition, following]


@CONTENTS.on("text field")
@CONTENTS.on("like text field")
def text_in_field(tables: Tables, *items: Item) -> Rewritten:
    """with the word 'Ltd' in their name"""
    *how, text, field = items
    if field.led_by("in") and field.ref.type == "text" and (how or text.led_by("with")):
        test = predicates.resembles(field.ref, how[0].meaning if how else "contains", text.meaning)
        return as_condition(items[0], field, test)
    return None


@CONTENTS.on("field not missing")
@CONTENTS.on("field missing")
@CONTENTS.on("missing field")
def missing_value(tables: Tables, *items: Item) -> Rewritten:
    """email is missing"""
    field = next(item for item in items if item.tag == "field")
    glue = {"is", "their", *(["in"] if field is items[-1] else ())}
    if not all(item.lead <= glue for item in items[1:]):
        return None
    test = predicates.is_missing(field.ref)
    return as_condition(items[0], items[-1], negate(test) if len(items) == 3 else test)


@CONTENTS.on("not field &*")
def without_a_value(tables: Tables, no: Item, field: Item, following: Item) -> Rewritten:
    """with no email. For a quantity, "no" may mean zero as well, so both count."""
    if field.has(Mark.VERBAL) and (field.ref.kind != "time" or following.tag != "end"):
        return None
    # In "did not end in Oslo", nothing is said to be missing.
    goes_on = following.tag != "end" and following.lead <= {"in", "of", "to", "from", "by"}
    if tables.is_flag(field.ref) or (goes_on and not tables.may_be_missing(field.ref)):
        return None
    return [as_condition(no, field, lacks(field.ref, tables)), following]


@CONTENTS.on("either_way field")
def with_and_without(tables: Tables, word: Item, field: Item) -> Rewritten:
    """with and without a discount, which makes two groups"""
    ref = field.ref
    if field.lead or tables.is_flag(ref):
        return None if field.lead else field.from_start_of(word).after("by")
    tested = lacks(ref, tables).subject
    assert isinstance(tested, Ref)
    has_one = Ref(ref.place, f"{tested.sql} IS NOT NULL", f"has {ref.name}", "dimension", "boolean")
    return word.through(field, "field", value=has_one).after("by")


def lacks(ref: Ref, tables: Tables) -> Test:
    """A quantity may say "none" with a zero, and a label with a word."""
    profile = tables.profile(ref)
    labels = profile.texts[:_FEW_LABELS].to_pylist() if profile and profile.texts else []
    nones: list[str | float] = [label for label in labels if label.lower() in _NONES]
    nones = [0] if ref.kind == "measure" else nones
    sql = reduce(lambda sql, none: f"NULLIF({sql}, {literal(none)})", nones, ref.sql)
    test = predicates.is_missing(replace(ref, sql=sql, column=None) if nones else ref)
    return replace(test, words=f"is {' or '.join([*map(literal, nones), 'missing'])}")


@CONTENTS.on("sign field")
@CONTENTS.on("field sign")
def above_or_below_zero(tables: Tables, first: Item, second: Item) -> Rewritten:
    """a negative balance"""
    field, sign = (first, second) if first.tag == "field" else (second, first)
    if field.is_quantity and second.lead <= {"is"} and not first.led_by("ask"):
        return as_condition(first, second, predicates.compares(field.ref, sign.meaning, 0))
    return None
