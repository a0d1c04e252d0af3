"""Measures taken for each row of an entity, so that rows with nothing to count stay in."""

from dataclasses import replace

from evo_jupyter.planner.joins import JoinTree
from evo_jupyter.planner.plan import (
    Condition,
    Measure,
    NoPlanError,
    Ordering,
    Place,
    Plan,
    Rollup,
    Test,
    Value,
    is_aggregate,
    places_in,
)
from evo_jupyter.planner.tables import Tables


def rolled_up(plan: Plan, measures: list[Measure], tables: Tables) -> Plan:
    """Conditions on the measured rows go into the roll-up. The rest stay with the entity."""
    plain = [condition for condition in plan.conditions if not is_aggregate(condition)]
    places = [*(measure.place for measure in measures), *plan.mentions, *places_in(*plain)]
    tree = JoinTree(plan.root, places, tables)

    def same_branch(a: Place, b: Place) -> bool:
        return tree.path_to(a)[:1] == tree.path_to(b)[:1]

    rollups: dict[Value, Rollup] = {}
    for measure in measures:
        if tree.is_single(measure.place):
            raise NoPlanError(f"each {tables.noun(plan.root)} has only one of those.")
        if measure.function == "count" and measure.place in plan.mentions and plain:
            raise NoPlanError(f"I cannot tell which {tables.noun(measure.place, many=True)} count.")
        inside = (c for c in plain if all(same_branch(p, measure.place) for p in places_in(c)))
        mentions = (place for place in plan.mentions if same_branch(place, measure.place))
        rollups[measure] = Rollup(plan.root, measure, tuple(inside), tuple(mentions))
    taken = {part for rollup in rollups.values() for part in (*rollup.conditions, *rollup.mentions)}
    columns = (*plan.columns, *rollups.values())
    order = [replace(key, value=rollups.get(key.value, key.value)) for key in plan.order]
    return replace(
        plan,
        columns=columns,
        conditions=tuple(_on_rollups(c, rollups) for c in plan.conditions if c not in taken),
        mentions=tuple(place for place in plan.mentions if place not in taken),
        order=tuple(order or [Ordering(columns[-1], descending=True)]),
    )


def _on_rollups(condition: Condition, rollups: dict[Value, Rollup]) -> Condition:
    if isinstance(condition, Test):
        return replace(condition, subject=rollups.get(condition.subject, condition.subject))
    if is_aggregate(condition):
        raise NoPlanError("“or” between totals is beyond the built-in planner.")
    return condition
