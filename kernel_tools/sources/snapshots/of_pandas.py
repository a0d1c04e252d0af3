"""A pandas DataFrame or Series."""

import operator
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from kernel_tools.sources.reading import frame_column, frame_column_names
from kernel_tools.sources.snapshots.base import Snapshot

Pandas: TypeAlias = "pd.DataFrame | pd.Series[Any]"


class PandasSnapshot(Snapshot):
    def __init__(self, frame: Pandas) -> None:
        self._parts = _parts(frame)
        if isinstance(frame, pd.Series):
            frame = frame.to_frame("value" if frame.name is None else frame.name)
        self._frame = frame.copy(deep=False)
        self.names = frame_column_names(frame)

    def column(self, position: int) -> pa.ChunkedArray:
        return frame_column(self._frame, position)

    def guard_of(self, position: int) -> object:
        """Copy-on-write's list of those who share an array, which a frame made anew is not on."""
        frame = self._frame
        at = position - (len(self.names) - frame.shape[1])
        return frame.index if at < 0 else frame._mgr.blocks[frame._mgr.blknos[at]].refs

    def shows(self, frame: Pandas) -> bool:
        parts = _parts(frame)
        return len(parts) == len(self._parts) and all(map(operator.is_, parts, self._parts))


def is_labelled(series: "pd.Series[Any]") -> bool:
    """A mask, a row or one column of a frame is a step in some work, and no table of its own."""
    return any(series.index.names) or isinstance(series.index, pd.DatetimeIndex | pd.PeriodIndex)


def _parts(frame: Pandas) -> list[object]:
    """The objects that make up a frame.

    While the snapshot shares its arrays, copy-on-write makes any edit replace one of them. So
    comparing identities finds an edit without reading a row. pandas has no public way to list
    the arrays that does not build a Series for each column.
    """
    arrays = [block.values for block in frame._mgr.blocks]
    labels = frame.name if isinstance(frame, pd.Series) else frame.columns
    return [labels, frame.index, *frame.index.names, *arrays]
