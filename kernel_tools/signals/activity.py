"""Counts versus recency: how much each ranked actor did, and when it was last seen."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import pandas as pd

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.signals.quiet import gone_quiet
from kernel_tools.signals.ranking import Ranking, ranking_of
from kernel_tools.signals.recall import recalled
from kernel_tools.signals.results import Activity
from kernel_tools.signals.sightings import COUNT, EVENTS, FIRST, LAST, RECENT, sightings_tree
from kernel_tools.sql.query import prepare_tree
from kernel_tools.sql.run import run, to_frame
from kernel_tools.tools.toolbox import Result, Toolbox

MAX_RANKED = 1000
MAX_ACTIVE_NOW = 3
_QUIET = "evo_quiet"
_UNCHECKED = (
    "Whether any of these has gone quiet was not checked: that query failed, or passed a limit."
)


def activity_of(box: Toolbox, result: Result) -> list[Activity]:
    """The result's actors in its order, then the most active lately that it leaves out.

    Empty unless the result ranks or picks actors by a count or a sum of dated events.
    """
    ranking = ranking_of(box, result) if len(result.frame) else None
    seen = _sightings(box, result, ranking) if ranking else None
    if ranking is None or seen is None:
        return []
    listed = _rows_of(result.frame.head(MAX_RANKED), seen, ranking.identity)
    # Where the filters leave nobody recent, the last one seen stands for the present.
    present = seen[(seen[RECENT] > 0) | (seen[LAST] == seen[LAST].max())]
    active = present.sort_values([RECENT, LAST], ascending=False).index[:MAX_ACTIVE_NOW]
    chosen = seen.loc[[*listed, *(row for row in active if row not in listed)]]
    records = chosen.to_dict("records")
    return [
        Activity(
            name=name,
            count=record[COUNT],
            last_seen=None if pd.isna(record[LAST]) else record[LAST].date(),
            stale=record[_QUIET],
            recent=record[RECENT],
            leads=ranking.most_first and place == 0 < len(listed),
            in_result=place < len(listed),
        )
        for place, (name, record) in enumerate(zip(_names(records, ranking), records, strict=True))
    ]


def most_active_lately(rows: Sequence[Activity]) -> list[Activity]:
    present = [row for row in rows if row.last_seen and not row.stale]
    present.sort(key=lambda row: (row.recent, row.last_seen), reverse=True)
    return [row for row in present[:MAX_ACTIVE_NOW] if row.recent] or present[:1]


def _sightings(box: Toolbox, result: Result, ranking: Ranking) -> pd.DataFrame | None:
    """One row for every actor, in or out of the result."""
    planned = sightings_tree(box, result, ranking)
    if planned is None:
        return None
    tree, lately = planned
    try:
        query = prepare_tree(tree, box.tables)
        seen = recalled(query, lambda: _judged(to_frame(run(query)), ranking, lately))
    except (QueryError, SourceError):
        # The answer stands, but no warning must not read as nobody having gone quiet.
        box.unchecked.append(_UNCHECKED)
        return None
    return seen if seen[LAST].notna().any() else None


def _judged(seen: pd.DataFrame, ranking: Ranking, lately: int) -> pd.DataFrame:
    if all(seen[column].hasnans for column in ranking.naming):
        seen = seen.dropna(subset=ranking.naming, how="all")
    for count in (COUNT, EVENTS, RECENT):
        if seen[count].dtype != "int64":
            seen[count] = seen[count].astype(float).fillna(0).astype(int)
    seen[FIRST], seen[LAST] = _as_days(seen[FIRST]), _as_days(seen[LAST])
    is_dated = seen[LAST].notna().any()
    seen[_QUIET] = gone_quiet(seen[FIRST], seen[LAST], seen[EVENTS], lately) if is_dated else False
    return seen


def _as_days(times: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(times):
        return pd.Series(times.dt.tz_localize(None).dt.normalize())
    text = times.astype("string").str[:10].str.removesuffix(".0")
    return pd.to_datetime(text, format="ISO8601", errors="coerce")


def _rows_of(frame: pd.DataFrame, seen: pd.DataFrame, identity: list[str]) -> list[int]:
    """The row of `seen` for each row of `frame`. Namesakes pair up in order of their counts."""
    candidates = seen[seen[identity[0]].isin(frame[identity[0]])]
    waiting: dict[tuple[str, ...], list[int]] = {}
    candidates = candidates.sort_values(COUNT)
    for row, key in zip(candidates.index, _keys(candidates, identity), strict=True):
        waiting.setdefault(key, []).append(row)
    return [waiting[key].pop() for key in _keys(frame, identity) if waiting.get(key)]


def _keys(frame: pd.DataFrame, columns: list[str]) -> Iterator[tuple[str, ...]]:
    return map(_key, zip(*(frame[column].tolist() for column in columns), strict=True))


def _key(values: Sequence[object]) -> tuple[str, ...]:
    return tuple(map(_spelled, values))


def _spelled(value: Any) -> str:
    return "" if pd.isna(value) is True else str(value)


def _names(records: list[dict[Hashable, Any]], ranking: Ranking) -> list[str]:
    """Namesakes are told apart by whatever else the result shows of them."""
    names = [" ".join(_key([each[c] for c in ranking.naming])).strip() for each in records]
    others = [column for column in ranking.identity if column not in ranking.naming]
    repeated = pd.Index(names).duplicated(keep=False)
    return [
        f"{name} ({', '.join(_key([record[c] for c in others]))})" if repeats and others else name
        for name, record, repeats in zip(names, records, repeated, strict=True)
    ]
