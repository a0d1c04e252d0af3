"""Which remembered table a live one is. Two notebooks may both have a `df`."""

import hashlib
from collections.abc import Iterable

from kernel_tools.ontology.records import Binding
from kernel_tools.sources.base import Table

_MIN_OVERLAP = 0.6


def bind(table: Table, known: Iterable[Binding]) -> Binding:
    """The same name with mostly the same columns is the same table, grown or trimmed."""
    fitting = [
        (share, binding.id, binding)
        for binding in known
        if binding.name == table.name and (share := overlap(table.columns, binding.columns)) > 0
    ]
    if fitting:
        return max(fitting)[-1]
    digest = hashlib.sha256("\n".join(sorted(table.columns)).encode()).hexdigest()
    return Binding(id=f"{table.name}#{digest[:6]}", name=table.name, columns=table.columns)


def overlap(columns: Iterable[str], others: Iterable[str]) -> float:
    """The share of columns in common, or 0 if these are not the same table."""
    now, then = set(columns), set(others)
    share = len(now & then) / max(len(now | then), 1)
    return share if share >= _MIN_OVERLAP or then <= now or now <= then else 0
