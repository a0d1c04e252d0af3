"""Keeps a few small results for as long as the tables that they came from are unchanged."""

from collections import deque
from collections.abc import Callable
from weakref import ref

import pandas as pd

from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sql.query import Query

_KEPT_PER_TABLE = 8
_MAX_ROWS = 100_000


@once_per_table
def _kept(_: Table) -> deque[tuple[object, pd.DataFrame]]:
    return deque(maxlen=_KEPT_PER_TABLE)


def recalled(query: Query, work: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    key = (query.sql, [ref(table) for table in query.reads])
    kept = _kept(next(iter(query.reads)))
    frame = next((frame for known, frame in kept if known == key), None)
    if frame is None:
        frame = work()
        if len(frame) <= _MAX_ROWS:
            kept.append((key, frame))
    return frame
