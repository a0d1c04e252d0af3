"""A Polars DataFrame or LazyFrame. Polars is never imported: whoever has a frame has done that."""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

import pandas as pd
import pyarrow as pa

from kernel_tools.errors import QueryTimeoutError, SourceError
from kernel_tools.sources.base import file_stamp
from kernel_tools.sources.deadline import run_with_deadline
from kernel_tools.sources.reading import arrow_column, frame_column
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.snapshots.base import Snapshot

MAX_LAZY_VALUES = 200_000_000
_MAX_BYTES_READ_UNASKED = 100_000_000
_SECONDS_TRUSTED = 60


class PolarsSnapshot(Snapshot):
    def __init__(self, frame: Any) -> None:
        self._frame = frame.clone()
        self.names = distinct_names(frame.columns)

    def column(self, position: int) -> pa.ChunkedArray:
        series, polars = self._frame.to_series(position), sys.modules["polars"]
        kind = series.dtype.base_type().__name__
        if kind in ("Int128", "UInt128"):  # Arrow has no such types.
            narrow = series.cast(polars.Int64, strict=False)
            fits = narrow.null_count() == series.null_count()
            series = narrow if fits else series.cast(polars.String)
        elif kind == "Object":
            return frame_column(pd.Series(series.to_list(), dtype=object).to_frame(), 0)
        return arrow_column(pa.chunked_array([series.to_arrow()]))

    def shows(self, frame: Any) -> bool:
        return frame.columns == self._frame.columns and all(map(_is_same, frame, self._frame))


class LazySnapshot(Snapshot):
    """Collected when a column is first needed, and whole: each run may order the rows anew."""

    def __init__(self, frame: Any, name: str, timeout: float) -> None:
        self._lazy, self._name, self._timeout = frame, name, timeout
        self._collected: PolarsSnapshot | None = None
        self._collected_at = 0.0
        try:
            self.names = distinct_names(frame.collect_schema().names())
        except Exception as error:
            raise self._failure(error) from error
        self._files = _files_scanned(frame)
        self._stamps = [file_stamp(file) for file in self._files or ()]
        size = sum(size for _, size, *_ in self._stamps)
        self.is_dear = self._files is None or size > _MAX_BYTES_READ_UNASKED

    def column(self, position: int) -> pa.ChunkedArray:
        if self._collected is None:
            self._collected, self._collected_at = PolarsSnapshot(self._collect()), monotonic()
        return self._collected.column(position)

    def shows(self, frame: object) -> bool:
        if self._files is None:
            return not self._collected or monotonic() - self._collected_at < _SECONDS_TRUSTED
        return self._stamps == [file_stamp(file) for file in self._files]

    def proves_edit(self) -> bool:
        return self._files is not None

    def _collect(self) -> Any:
        most = MAX_LAZY_VALUES // len(self.names)
        try:
            running = self._lazy.head(most + 1).collect(background=True)
            frame = run_with_deadline(running.fetch_blocking, running.cancel, self._timeout)
        except QueryTimeoutError:
            raise
        except Exception as error:
            raise self._failure(error) from error
        if len(frame) > most:
            raise SourceError(
                f"The LazyFrame {self._name} yields more than the limit of {MAX_LAZY_VALUES:,} "
                "values. Filter it or select fewer columns, or collect it yourself."
            )
        return frame

    def _failure(self, error: Exception) -> SourceError:
        """A plan may hold the user's own functions, so its error can be of any kind."""
        cause = str(error).partition("\n")[0].rstrip(".")
        return SourceError(f"Cannot read the LazyFrame {self._name}. Polars says: {cause}.")


def _is_same(now: Any, before: Any) -> bool:
    """While the clone shares a column's memory, an edit must move the column to other memory."""
    if now.dtype != before.dtype or len(now) != len(before):
        return False
    if now.dtype.is_object():
        return all(a is b for a, b in zip(now, before, strict=True))
    try:
        if _places(now) == _places(before):
            return True
    except pa.ArrowInvalid:
        pass
    return bool(now.equals(before))


def _places(series: Any) -> list[object]:
    chunks = pa.chunked_array(series.to_physical()).chunks
    return [(c.offset, len(c), [b and b.address for b in c.buffers()]) for c in chunks]


def _files_scanned(lazy: Any) -> list[Path] | None:
    """None when the plan reads anything whose changes cannot be seen, such as a bucket."""
    files: list[Path] = []
    try:
        for leaf in _leaves(lazy):
            if type(leaf).__name__ != "DataFrameScan":
                files += map(Path, leaf.paths)
    except Exception:
        return None
    return files if all(file.is_file() for file in files) else None


def _leaves(lazy: Any) -> Iterator[Any]:
    # `explain` names only the first file of a scan, and Polars has no other public view of a plan.
    plan = lazy._ldf.visit()
    waiting = [plan.get_node()]
    while waiting:
        plan.set_node(waiting.pop())
        waiting += (inputs := plan.get_inputs())
        if not inputs:
            yield plan.view_current_node()
