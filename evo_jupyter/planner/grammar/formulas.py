"""Rules for ratios, differences and correlations."""

from dataclasses import replace

from evo_jupyter.planner.grammar.measures import aggregate, count_of
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import TWO_TABLES, Measure, NoPlanError, Ref, narrowable
from evo_jupyter.planner.tables import Tables, is_additive

SIDES = Rules()
"""These run before a count takes its noun, or two values become a list."""
FORMULAS = Rules()
_QUANTITY = "measure|field"


@SIDES.on("field ratio|difference between")
def named_before(tables: Tables, field: Item, word: Item, between: Item) -> Rewritten:
    """the price gap between, which is the gap in price between"""
    return None if word.lead else [word.from_start_of(field), field.after("in"), between]


@SIDES.on("ratio|difference between")
def between_says_of(tables: Tables, word: Item, between: Item) -> Rewritten:
    """the difference between"""
    return word.through(between)


@SIDES.on("aggregate|extreme difference field &field")
def of_each_row(tables: Tables, word: Item, gap: Item, a: Item, b: Item) -> Rewritten:
    """the average difference between price and cost"""
    if word.value or gap.lead or not _are_a_pair(a, b):
        return None
    sql, name = f"({a.ref.sql}) - ({b.ref.sql})", f"{a.ref.name} minus {b.ref.name}"
    ref = Ref(a.where, sql, name, "measure", "number", heading="difference")
    return [word, gap.through(b, "field", value=ref)]


@SIDES.on("correlation field &field")
def correlation(tables: Tables, word: Item, a: Item, b: Item) -> Rewritten:
    """the correlation between price and weight"""
    sides = (aggregate("avg", side.ref) for side in (a, b))
    return _formula(word, b, "correlation", *sides) if _are_a_pair(a, b) else None


def _are_a_pair(a: Item, b: Item) -> bool:
    is_of_one_row = a.where == b.where and a.value != b.value
    return is_of_one_row and a.is_quantity and b.is_quantity and b.lead in ({"and"}, {"with"})


@SIDES.on("ratio|difference condition &condition entity")
@SIDES.on("ratio|difference condition entity &condition entity")
@SIDES.on("ratio|difference entity condition &entity condition")
@SIDES.on("ratio|difference count condition &condition entity")
@SIDES.on("ratio|difference count condition entity &condition entity")
@SIDES.on("ratio|difference count condition entity &count condition entity")
@SIDES.on("ratio|difference count entity condition &count entity condition")
def of_two_kinds(tables: Tables, word: Item, *rest: Item) -> Rewritten:
    """the ratio of late to early parcels"""
    things = [item for item in rest if item.tag == "entity"]
    first, second = (item for item in rest if item.tag == "condition")
    joints = [item for item in rest if item.led_by("to", "and", "versus")]
    if things[0].where != things[-1].where or len(joints) != 1 or joints[0].start <= first.start:
        return None
    if first.has(Mark.NEEDS_FIELD) or second.has(Mark.NEEDS_FIELD):
        return None
    sides = (_only(count_of(things[0]), each) for each in (first, second))
    return _formula(word, rest[-1], word.tag, *sides)


@SIDES.on("condition condition ratio")
@SIDES.on("ratio condition condition")
def of_two_labels(tables: Tables, *items: Item) -> Rewritten:
    """the male to female ratio"""
    first, second = (item for item in items if item.tag == "condition")
    a, b = first.test, second.test
    if not (a and b and a.subject == b.subject and second.lead == {"to"}):
        return None
    if any(side.has(Mark.NEEDS_FIELD | Mark.LABEL) for side in (first, second)):
        return None
    sides = (_only(Measure("count", a.subject.place), side) for side in (first, second))
    return _formula(items[0], items[-1], "ratio", *sides)


@FORMULAS.on(f"difference|ratio {_QUANTITY} between condition &condition")
@FORMULAS.on(f"difference|ratio {_QUANTITY} between condition")
def of_two_values(tables: Tables, word: Item, quantity: Item, _: Item, *values: Item) -> Rewritten:
    """the difference in revenue between North and South"""
    sides = [value.but(condition=c) for value in values for c in value.members or [value.condition]]
    if len(sides) != 2 or any(side.has(Mark.NEEDS_FIELD) for side in sides):
        return None
    measure = _total(quantity, is_one_row=all(side.has(Mark.LABEL) for side in sides))
    return _formula(word, values[-1], word.tag, *(_only(measure, side) for side in sides))


@FORMULAS.on(f"difference|ratio {_QUANTITY} condition &{_QUANTITY} condition")
def of_two_narrowed(
    tables: Tables, word: Item, a: Item, in_a: Item, b: Item, in_b: Item
) -> Rewritten:
    """the ratio of revenue in the North to revenue in the South"""
    if not b.led_by("to", "and"):
        return None
    is_one_row = in_a.has(Mark.LABEL) and in_b.has(Mark.LABEL)
    sides = _only(_total(a, is_one_row), in_a), _only(_total(b, is_one_row), in_b)
    return _formula(word, in_b, word.tag, *sides)


@FORMULAS.on(f"difference|ratio {_QUANTITY} &{_QUANTITY} &*")
def of_two_quantities(tables: Tables, word: Item, a: Item, b: Item, following: Item) -> Rewritten:
    """the ratio of profit to revenue"""
    if not b.led_by("to", "and") or (a.value == b.value) or following.has(Mark.ADJECTIVE):
        return None
    totals = (_total(each, is_one_row=word.tag == "ratio") for each in (a, b))
    return [_formula(word, b, word.tag, *totals), following]


@FORMULAS.on(f"{_QUANTITY} {_QUANTITY} ratio")
def ratio_after(tables: Tables, a: Item, b: Item, word: Item) -> Rewritten:
    """the debt to income ratio"""
    if b.lead != {"to"} or word.lead:
        return None
    return _formula(a, word, "ratio", _total(a, is_one_row=True), _total(b, is_one_row=True))


@FORMULAS.on(f"{_QUANTITY} share {_QUANTITY}")
def as_a_percentage(tables: Tables, a: Item, word: Item, b: Item) -> Rewritten:
    """profit as a percentage of revenue"""
    if word.lead != {"is"} or b.lead != {"of"} or not (a.is_quantity and b.is_quantity):
        return None
    return _formula(a, b, "percent", _total(a, is_one_row=True), _total(b, is_one_row=True))


@FORMULAS.on(f"{_QUANTITY} operator {_QUANTITY}")
def spelt_out(tables: Tables, a: Item, word: Item, b: Item) -> Rewritten:
    """revenue divided by quantity"""
    totals = (_total(each, is_one_row=word.meaning == "ratio") for each in (a, b))
    return None if word.lead or b.lead else _formula(a, b, word.meaning, *totals)


@FORMULAS.on(f"{_QUANTITY} {_QUANTITY}")
def per_quantity(tables: Tables, a: Item, b: Item) -> Rewritten:
    """cost per click, which is the total of the one over the total of the other"""
    if b.lead != {"per"} or not (a.is_quantity and b.is_quantity):
        return None
    if b.tag == "field" and not (is_additive(b.ref) or b.has(Mark.SUMMED)):
        return None
    if a.tag == "measure" and a.measure.function not in ("sum", "count", "distinct", "metric"):
        return None
    return _formula(a, b, "ratio", _total(a, is_one_row=True), _total(b, is_one_row=True))


def _total(item: Item, is_one_row: bool = False) -> Measure:
    """`is_one_row`: a total and an average would come to the same."""
    if item.tag == "measure":
        return item.measure
    if not (is_one_row or is_additive(item.ref)):
        raise NoPlanError(
            f"the question does not say whether {item.ref.name} is a total or a mean."
        )
    return aggregate("sum", item.ref)


def _only(measure: Measure, item: Item) -> Measure:
    measure = narrowable(measure)
    if measure.function in ("metric", "share") or measure.operands:
        raise NoPlanError("the two sides cannot be worked out in one query. Ask for each in turn.")
    return replace(measure, where=item.condition)


def _formula(first: Item, last: Item, function: str, a: Measure, b: Measure) -> Item:
    if a.place != b.place:
        raise NoPlanError(TWO_TABLES)
    formula = Measure(function, a.place, operands=(a, b))
    return Item("measure", first.start, last.end, lead=first.lead, value=formula)
