"""An Arrow Table or RecordBatch."""

import pyarrow as pa

from kernel_tools.sources.reading import arrow_column
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.snapshots.base import Snapshot


class ArrowSnapshot(Snapshot):
    def __init__(self, frame: pa.Table | pa.RecordBatch) -> None:
        self._table = pa.table(frame)
        self.names = distinct_names(frame.column_names)

    def column(self, position: int) -> pa.ChunkedArray:
        return arrow_column(self._table[position])

    def shows(self, frame: object) -> bool:
        return True  # Arrow data cannot be edited.
