"""The results that count as right for a key's query or rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlglot import exp

from evo_jupyter.evolution.grading.matching import Allowed, difference
from evo_jupyter.evolution.grading.values import Codes, Values, shared_codes
from kernel_tools.errors import QueryError
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox

_ROWS_PAST_THE_CUT = 1000


@dataclass(frozen=True)
class Expected:
    frame: pd.DataFrame
    """The key's own result."""
    allowed: Allowed

    @property
    def cuts_a_tie(self) -> bool:
        return len(self.allowed.rows) > len(self.frame)


def expected_rows(rows: Sequence[Sequence[str | None]]) -> Expected:
    frame = pd.DataFrame(rows, dtype="str")
    return Expected(frame, Allowed.in_any_order(frame))


def expected_of(sql: str, box: Toolbox) -> Expected:
    result = box.execute_sql(sql)
    frame, tree = result.frame, result.query.tree
    is_ordered = bool(tree.args.get("order"))
    if len(frame) and (is_ordered or tree.args.get("limit")):
        # Where the sort keys cannot be fetched, only the key's own result is known to be right.
        with suppress(QueryError):
            allowed = _with_ties(result.query, frame, box)
            if allowed and not difference(allowed, frame):
                return Expected(frame, allowed)
    ranks = np.arange(len(frame))
    return Expected(
        frame, Allowed(frame, ranks, [ranks]) if is_ordered else Allowed.in_any_order(frame)
    )


def _with_ties(query: Query, frame: pd.DataFrame, box: Toolbox) -> Allowed | None:
    """Runs the query again with its sort keys, and past its cut, to see which rows tie."""
    tree, (height, width) = query.tree.copy(), frame.shape
    offset = tree.args.get("offset")
    if offset and not offset.expression.is_int:
        return None
    start = int(offset.expression.name) if offset else 0
    tree.set("offset", None)
    keys = _select_sort_keys(tree, list(frame.columns))
    if keys is None:
        return None
    limit = start + height + _ROWS_PAST_THE_CUT
    while True:
        fetched = box.execute_sql(tree.limit(limit).sql(query.engine.dialect)).frame
        rows = fetched
        if tree.args.get("distinct"):
            rows = fetched[~fetched.iloc[:, :width].astype("str").duplicated()]
        ranks = _ranks(rows, keys)
        shown = ranks[start : start + height]
        if len(fetched) < limit or (len(shown) == height and ranks[-1] > shown[-1]):
            break
        limit *= 32
    tied = np.isin(ranks, shown)
    # With no ORDER BY any rows will do, but "all of them" is not what was asked.
    layouts = [shown, ranks[tied]] if keys else [shown]
    return Allowed(rows.iloc[tied, :width], ranks[tied], layouts)


def _select_sort_keys(tree: exp.Query, outputs: list[str]) -> list[int] | None:
    """The position of each sort key in the result. Those that are not in it are added."""
    order = tree.args.get("order")
    aliases = {output.alias.lower() for output in tree.selects}
    names, positions, width = [name.lower() for name in outputs], [], len(outputs)
    for key in (ordered.this for ordered in order.expressions) if order else ():
        name = key.name.lower() if isinstance(key, exp.Column) and not key.table else None
        if key.is_int:
            positions.append(int(key.name) - 1)
        elif name in names and (name in aliases or not isinstance(tree, exp.Select)):
            positions.append(names.index(name))
        elif isinstance(tree, exp.Select):
            tree.select(exp.alias_(key.copy(), f"_sort_key_{width}"), copy=False)
            positions.append(width)
            width += 1
        else:
            return None
    return positions


def _ranks(rows: pd.DataFrame, keys: list[int]) -> Codes:
    is_new = np.zeros(len(rows), dtype=bool)
    for key in keys:
        column = rows.iloc[:, key]
        codes = shared_codes(Values(column), Values(column.head(1)))
        assert codes is not None
        is_new[1:] |= codes[1:-1] != codes[:-2]
    return np.cumsum(is_new)
