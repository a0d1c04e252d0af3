"""How much of a plan is guesswork. Each guess is fair, but several together are often wrong."""

from collections.abc import Sequence

from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import Edge
from evo_jupyter.planner.linking.lattice import table_of
from evo_jupyter.planner.plan import Place, Plan, places_in, tests_in
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.records import Amendment

WORTH_A_SECOND_LOOK = 1.1
"""From here on, less likely readings are run too, and must agree."""
TOO_MUCH = 1.9
"""From here on, the reading is offered and not run."""

_WORD = 0.05
_UNNAMED_TABLE = 0.25
_LEARNT_ALIAS = 0.4
_LOOSE_VALUE = _LOSSY_JOIN = _GROUPED_ACROSS = 0.5
_STRETCH = _FAR_VALUE = 0.6
_BRANCH = _IDLE_TABLE = 0.75
_SUBQUERY = _VALUE_AS_NOUN = 1.0
_SURE_VALUE = 1.3


def doubt(
    items: Sequence[Item], stretch: float, plan: Plan, edges: Sequence[Edge], tables: Tables
) -> float:
    """`stretch` is how much more these items cost than the likeliest, which made no sense."""
    named = {item.where.table for item in items if item.tag == "entity"}
    unnamed = {table_of(item) for item in items} - {None, *named} if named else ()
    reached_as_many = {edge.far for edge in edges if edge.multiplies}
    # The lines of a customer's orders are one branch.
    branches = sum(edge.multiplies and edge.near not in reached_as_many for edge in edges)
    loose_values = sum(item.tag == "condition" and item.cost > _SURE_VALUE for item in items)
    return (
        _WORD * items[-1].end
        + _STRETCH * stretch
        + _UNNAMED_TABLE * len(unnamed)
        + _LOOSE_VALUE * loose_values * bool(edges)
        + _VALUE_AS_NOUN * bool(loose_values and edges and not named)
        + _FAR_VALUE * _has_a_far_value(items, edges)
        + _LOSSY_JOIN * sum(_dangles(edge, tables) for edge in edges)
        + _BRANCH * branches
        + _GROUPED_ACROSS * bool(branches and plan.groups and not plan.ranking)
        + _IDLE_TABLE * _has_an_idle_table(items, plan, edges)
        + _SUBQUERY * any(test.inner and test.inner.ranking for test in tests_in(*plan.conditions))
    )


def doubt_in_aliases(sentence: Sentence, tables: Tables) -> float:
    """An alias that evolution learnt from a few questions is less sure than a stored name."""
    aliases = [alias for each in tables.ontology.authored(Amendment) for alias in each.aliases]
    said = set(words_of(sentence.question)) if aliases else set()
    return _LEARNT_ALIAS * any(said.issuperset(words_of(alias)) for alias in aliases)


def _has_a_far_value(items: Sequence[Item], edges: Sequence[Edge]) -> bool:
    """It is several joins from anything that is named, so it may be there by chance."""
    named = {table_of(item) for item in items if item.tag != "condition"}
    steps = dict.fromkeys((edge.near for edge in edges), 0)
    for edge in edges:
        steps[edge.far] = 0 if edge.far.table in named else steps[edge.near] + 1
    valued = {table_of(item) for item in items if item.tag == "condition"}
    return any(count > 2 and place.table in valued for place, count in steps.items())


def _dangles(edge: Edge, tables: Tables) -> bool:
    reference = tables.column(Place(edge.join.table), edge.join.columns[0])
    return reference is not None and tables.dangles(reference, edge.join)


def _has_an_idle_table(items: Sequence[Item], plan: Plan, edges: Sequence[Edge]) -> bool:
    """It is joined only for being mentioned, which is plain enough if nothing else is asked."""
    used = {*(v.place for v in plan.values), *places_in(*plan.conditions), *(e.near for e in edges)}
    used.update(place for related in plan.related for place in places_in(*related.conditions))
    idle = [place for place in plan.mentions if place not in used]
    is_verbal = any(i.place in idle and i.has(Mark.VERBAL) and not i.has(Mark.SALE) for i in items)
    return bool(idle) and (is_verbal or len(edges) > 1 or bool(plan.groups))
