"""Rules for "both" and "or" between conditions."""

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.conditions import as_condition
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.grammar.values import list_of_values
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    exclude_each_other,
)
from evo_jupyter.planner.tables import Tables

ALTERNATIVES = Rules()


@ALTERNATIVES.on("entity condition &entity condition")
@ALTERNATIVES.on("condition entity &condition entity")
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


@ALTERNATIVES.on("condition|period &condition")
@ALTERNATIVES.on("condition &period")
def either(tables: Tables, first: Item, second: Item) -> Rewritten:
    """late or over 5 kg"""
    a, b = (tested(first, tables), tested(second, tables)) if second.led_by("or") else (None, None)
    if not (a and b):
        return None
    return as_condition(first, second, Junction("OR", (a, b))).marked(Mark.EITHER)


def tested(item: Item, tables: Tables) -> Condition | None:
    """Its condition, or that of a period which says what it dates."""
    if item.period and item.value and not item.period.any_year:
        if item.period.clock:
            tables.require_times_of_day(item.ref)
        return predicates.during(item.ref, item.period, item.meaning)
    return item.condition
