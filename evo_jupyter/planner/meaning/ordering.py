"""The sort keys of a plan."""

from collections.abc import Sequence

from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import NoPlanError, Ordering, Ref, Value


def ordering(keys: Sequence[Item], columns: Sequence[Value]) -> tuple[Ordering, ...]:
    return tuple(
        Ordering(
            _value(key, columns),
            key.meaning == "max" or (key.has(Mark.BEST_FIRST) and not key.meaning),
        )
        for key in keys
    )


def _value(key: Item, columns: Sequence[Value]) -> Value:
    refs = [column for column in columns if isinstance(column, Ref)]
    measures = [column for column in columns if not isinstance(column, Ref)]
    if key.value:
        # "Sorted by amount", when what is shown is the total amount.
        return next((m for m in measures if getattr(m, "ref", None) == key.value), key.value)
    candidates: Sequence[Value] = measures
    if "time" in key.about:
        candidates = [ref for ref in refs if ref.kind == "time"]
    elif key.has(Mark.ALPHABETICAL) or not (measures or key.has(Mark.UNNAMED)):
        candidates = [ref for ref in refs if ref.type == "text" or len(columns) == 1]
    if key.has(Mark.ALPHABETICAL):
        candidates = candidates[:1]
    if len(candidates) != 1:
        raise NoPlanError("the question does not say what to sort by.")
    return candidates[0]
