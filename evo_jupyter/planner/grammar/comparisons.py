"""Rules for comparisons with an average, a named row, other rows or another field."""

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.conditions import as_condition
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import (
    Measure,
    NoPlanError,
    Plan,
    Ref,
    Test,
    places_in,
)
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted

COMPARISONS = Rules()


@COMPARISONS.on("compare aggregate|measure")
@COMPARISONS.on("field|measure compare aggregate|measure")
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
        return as_condition(items[0], average, test).marked(Mark.OVERALL)
    if function != "avg":
        return None
    if items[0].tag == "measure":
        return _beyond_other_groups(items[0], word, items[-1], ref)
    overall = f"(SELECT AVG({ref.sql}) FROM {quoted(ref.place.table)})"
    words = f"is {predicates.COMPARISONS[word.meaning]} its average over all rows"
    return as_condition(
        items[0], items[-1], Test(ref, (f"{word.meaning} {overall}",), words)
    ).marked(Mark.OVERALL)


def _beyond_other_groups(total: Item, word: Item, average: Item, ref: Ref) -> Item:
    """A group's average is set against that of all rows. A total could be set against either."""
    if total.measure.function != "avg":
        raise NoPlanError("I cannot tell whether that is the average row or the average total.")
    test = predicates.against(total.measure, word.meaning, Plan(ref.place, (total.measure,)))
    return as_condition(total, average, test).marked(Mark.OVERALL)


@COMPARISONS.on("compare condition")
@COMPARISONS.on("field compare condition")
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
    return as_condition(items[0], name, predicates.against(ref, word.meaning, inner))


@COMPARISONS.on("compare than_all|than_some condition &end")
@COMPARISONS.on("compare than_all|than_some condition entity|condition &end")
@COMPARISONS.on("compare than_all|than_some entity condition &end")
@COMPARISONS.on("field compare than_all|than_some condition &end")
@COMPARISONS.on("field compare than_all|than_some condition entity|condition &end")
@COMPARISONS.on("field compare than_all|than_some entity condition &end")
def beyond_other_rows(tables: Tables, *items: Item) -> Rewritten:
    """older than all staff in Oslo. "Any" may mean all of them, or at least one."""
    first, (word, how_many, *others, end) = items[0], items[items[0].tag == "field" :]
    ref, tests = first.value, tuple(item.condition for item in others if item.condition)
    if not (isinstance(ref, Ref) and ref.kind == "measure") or word.value not in (None, ref):
        return None
    if any(item.has(Mark.NEEDS_FIELD) or item.place not in (None, ref.place) for item in others):
        return None
    is_highest = (">" in word.meaning) == (how_many.tag == "than_all")
    theirs = Measure("max" if is_highest else "min", ref.place, ref)
    inner = Plan(ref.place, (theirs,), conditions=tests)
    return [as_condition(first, others[-1], predicates.against(ref, word.meaning, inner)), end]


@COMPARISONS.on("field compare|since field")
def beyond_another_field(tables: Tables, left: Item, word: Item, right: Item) -> Rewritten:
    """sales above target"""
    a, b = left.ref, right.ref
    if (
        a == b
        or a.place != b.place
        or a.kind != b.kind
        or a.kind not in ("measure", "time")
        or word.value
        or (word.tag == "since" and a.kind != "time")
    ):
        return None
    name = f"{a.name} is {predicates.COMPARISONS[word.meaning]} {b.name}"
    both = Ref(a.place, f"({a.sql}) {word.meaning} ({b.sql})", name, "filter", "boolean")
    return as_condition(left, right, predicates.holds(both))
