"""Finds out from its SQL whether a result ranks or picks actors by their volume of events."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from kernel_tools.signals import vocabulary
from kernel_tools.signals.events import is_lookup, labels_of
from kernel_tools.signals.meanings import defined, ingredients, passed_up
from kernel_tools.signals.timeline import time_storage
from kernel_tools.sql.clauses import by_position
from kernel_tools.sql.lineage import Lineage, Origin
from kernel_tools.tools.toolbox import Result, Toolbox

_VOLUMES = (exp.Count, exp.CountIf, exp.Sum)


@dataclass(frozen=True)
class Ranking:
    scopes: list[Scope]
    """From the query that groups the events out to the one that gives the result."""
    aliases: list[str]
    """The name under which each of those but the last is read by the next."""
    volume: exp.Expr
    """The COUNT or SUM that decides."""
    most_first: bool
    identity: list[str]
    """The columns of the result that tell one group from another."""
    naming: list[str]
    """Those of them that name the actor."""


def ranking_of(box: Toolbox, result: Result) -> Ranking | None:
    lineage = result.query.lineage
    for scopes, aliases in _ways_to_a_grouping(lineage.scopes[-1]):
        if deciding := _deciding_volume(scopes, lineage):
            identity = _identity(result, lineage)
            if not _groups_by_time(scopes[0], lineage) and (naming := _naming(box, identity)):
                return Ranking(scopes, aliases, *deciding, list(identity), naming)
    return None


def is_computed_on_groups(node: exp.Expr | Origin, lineage: Lineage) -> bool:
    return any(isinstance(part, exp.AggFunc | exp.Window) for part in ingredients(node, lineage))


def _ways_to_a_grouping(scope: Scope) -> Iterator[tuple[list[Scope], list[str]]]:
    select = scope.expression
    if not isinstance(select, exp.Select):
        return
    if select.args.get("group"):
        yield [scope], []
        return
    for alias, (_, source) in scope.selected_sources.items():
        if isinstance(source, Scope):
            for scopes, aliases in _ways_to_a_grouping(source):
                yield [*scopes, scope], [*aliases, alias]


def _deciding_volume(scopes: list[Scope], lineage: Lineage) -> tuple[exp.Expr, bool] | None:
    for criterion, most_first in _criteria(scopes):
        parts = list(ingredients(criterion, lineage))
        totals = [
            part
            for part in parts
            if isinstance(part, _VOLUMES)
            and part.parent_select is scopes[0].expression
            and not isinstance(part.parent, exp.Window)
        ]
        # One total over another is a rate.
        if totals and not any(
            isinstance(part, exp.Div) and is_computed_on_groups(part.right, lineage)
            for part in parts
        ):
            return totals[0], most_first
    return None


def _criteria(scopes: list[Scope]) -> Iterator[tuple[exp.Expr, bool]]:
    """What the groups are sorted by or picked by, and whether that puts the most first."""
    for scope in scopes:
        select = scope.expression
        for order in scope.find_all(exp.Order):
            key = order.expressions[0]
            yield by_position(key.this, select), bool(key.args.get("desc"))
    for scope in scopes:
        for clause in filter(None, map(scope.expression.args.get, ("having", "where"))):
            yield clause, False


def _groups_by_time(grouping: Scope, lineage: Lineage) -> bool:
    """A group that is one month's cannot be seen again later. A customer's own dates are fine."""
    select = grouping.expression
    keys = [by_position(key, select) for key in select.args["group"].expressions] or [
        output for output in select.expressions if not is_computed_on_groups(output, lineage)
    ]
    origins = [p for key in keys for p in ingredients(key, lineage) if isinstance(p, Origin)]
    keyed = {o.table for o in origins if o.table.profile.columns[o.column].looks_unique}
    return any(
        time_storage(origin.table.profile.columns[origin.column]) and origin.table not in keyed
        for origin in origins
    )


def _identity(result: Result, lineage: Lineage) -> dict[str, list[Origin]]:
    """The result's columns that hold no total, each with the stored columns that it shows."""
    top = lineage.scopes[-1]
    select = top.expression
    identity = {}
    for place, name in enumerate(result.frame.columns):
        meaning = (
            passed_up(name, top, lineage)
            if select.is_star
            else defined(select.expressions[place], lineage)
        )
        if meaning is not None and not is_computed_on_groups(meaning, lineage):
            parts = list(ingredients(meaning, lineage))
            is_binned = any(isinstance(part, exp.Predicate) for part in parts)
            identity[name] = [p for p in parts if isinstance(p, Origin) and not is_binned]
    return identity


def _naming(box: Toolbox, identity: dict[str, list[Origin]]) -> list[str]:
    """A name beats an id. Of an author and a folder, the actor is the one there are more of."""
    actors = {
        name: origins[0]
        for name, origins in identity.items()
        if origins and all(_is_an_actor(box, origin) for origin in origins)
    }
    if not actors:
        return []

    def fitness(origin: Origin) -> tuple[bool, bool, int]:
        column = origin.table.profile.columns[origin.column]
        return origin.column in labels_of(box, origin.table), column.type == "text", column.distinct

    best = max(actors.values(), key=fitness)
    labels = labels_of(box, best.table)
    shown = labels if best.column in labels else (best.column,)
    return [n for n, o in actors.items() if o.through is best.through and o.column in shown]


def _is_an_actor(box: Toolbox, origin: Origin) -> bool:
    table, column = origin.table, origin.table.profile.columns[origin.column]
    thing = vocabulary.thing_named(column.name) or vocabulary.thing_named(table.stored_name)
    if thing in vocabulary.CLASSIFICATIONS or time_storage(column):
        return False
    term = box.ontology.column_term(table.name, column.name)
    if term and term.kind == "key":
        # An order that has many lines is one event, and not an actor.
        return thing not in vocabulary.HAPPENINGS
    if column.type != "text":
        return column.type == "integer" and thing in vocabulary.LISTED_THINGS
    is_own_name = (
        column.name in labels_of(box, table)
        or column.name.lower().endswith("name")
        or column.looks_unique
    )
    return is_own_name or thing in vocabulary.LISTED_THINGS or not is_lookup(box, table)
