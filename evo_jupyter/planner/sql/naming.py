"""Names for a statement's tables and result columns."""

import re
from collections.abc import Sequence

from evo_jupyter.planner.plan import Place, Ref, Rollup, Value
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted

_PREFIXES = {"sum": "total", "avg": "average"}


def heading(value: Value, tables: Tables) -> str:
    if isinstance(value, Rollup):
        return heading(value.measure, tables)
    if isinstance(value, Ref):
        is_role_name = value.place.via and tables.labels(value.place) == [value]
        role = _snake(tables.noun(value.place)) if is_role_name else ""
        return role or value.heading or value.column or _snake(value.name)
    if value.function in ("share", "portion", "percent"):
        return "percent"
    if value.function == "running":
        return "running_total"
    if value.operands:
        return value.function
    if value.ref is None:
        return _snake(f"{tables.noun(value.place)} count")
    name = value.ref.heading if value.ref.kind == "measure" else ""
    name = name or _snake(value.ref.name)
    return name if value.function == "metric" else prefixed(value.function, name)


def prefixed(function: str, name: str) -> str:
    prefix = _PREFIXES.get(function, function)
    return name if name.startswith(prefix) else f"{prefix}_{name}"


def headings(values: Sequence[Value], tables: Tables) -> list[str]:
    """Two columns called `name` become `shop_name` and `owner_name`."""
    names = [heading(value, tables) for value in values]
    times_used = [name.lower() for name in names].count
    owners = (_snake(tables.noun(value.place)) for value in values)
    pairs = zip(owners, names, strict=True)
    return distinct(
        [f"{owner}_{name}" if times_used(name.lower()) > 1 else name for owner, name in pairs]
    )


def table_aliases(places: Sequence[Place], tables: Tables) -> dict[Place, str]:
    """A table goes by its own name, and a role by what it is called: owner, manager."""
    ordered = sorted(places, key=lambda place: place.via is not None)
    names = [_snake(tables.noun(place)) if place.via else place.table for place in ordered]
    return dict(zip(ordered, map(quoted, distinct(names)), strict=True))


def distinct(names: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_"
        taken[name.lower()] = name
    return list(taken.values())


def aliased(sql: str, name: str) -> str:
    is_named = re.fullmatch(rf"(\w+\.)?{re.escape(quoted(name))}", sql)
    return sql if is_named else f"{sql} AS {quoted(name)}"


def _snake(name: str) -> str:
    return "_".join(name.split())
