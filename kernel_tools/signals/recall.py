"""Keeps a few small results for as long as the tables that they came from are unchanged."""

from collections import deque
from collections.abc import Callable, Collection
from weakref import WeakKeyDictionary, ref

import pandas as pd

from kernel_tools.sources.base import Table

_KEPT_PER_TABLE = 8
_MAX_ROWS = 100_000

_kept: WeakKeyDictionary[Table, deque[tuple[object, pd.DataFrame]]] = WeakKeyDictionary()


def recalled(sql: str, tables: Collection[Table], work: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    key = (sql, [ref(table) for table in tables])
    kept = _kept.setdefault(next(iter(tables)), deque(maxlen=_KEPT_PER_TABLE))
    frame = next((frame for known, frame in kept if known == key), None)
    if frame is None:
        frame = work()
        if len(frame) <= _MAX_ROWS:
            kept.append((key, frame))
    return frame
