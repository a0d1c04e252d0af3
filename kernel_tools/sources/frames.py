"""A pandas, Polars or Arrow frame as a source. It is never changed, and edits to it are seen."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast

import pandas as pd
import pyarrow as pa

from kernel_tools.sources.arrow import ArrowTable, MemoryEngine
from kernel_tools.sources.base import Source, Table
from kernel_tools.sources.profile import value_type
from kernel_tools.sources.reading import Conventions, Typed, type_text
from kernel_tools.sources.snapshots.base import Snapshot
from kernel_tools.sources.snapshots.of_arrow import ArrowSnapshot
from kernel_tools.sources.snapshots.of_pandas import PandasSnapshot, is_labelled
from kernel_tools.sources.snapshots.of_polars import LazySnapshot, PolarsSnapshot


@dataclass(eq=False, kw_only=True)
class FrameTable(ArrowTable):
    snapshot: Snapshot
    conventions: Conventions

    def _read_column(self, name: str) -> Typed:
        values = self.snapshot.column(self.columns.index(name))
        is_text = value_type(values.type) == "text"
        return type_text(name, values, self.conventions) if is_text else Typed(values)

    def _guard_of(self, name: str) -> object:
        return self.snapshot.guard_of(self.columns.index(name))


class FrameSource(Source):
    kind = "DataFrame"

    def __init__(
        self, name: str, frame: object, engine: MemoryEngine, conventions: Conventions
    ) -> None:
        super().__init__(name)
        self.frame = frame
        self._engine = engine
        self._conventions = conventions
        self._snapshot: Snapshot | None = None
        self._tables: list[Table] = []
        self.edit_noticed_at: datetime | None = None
        """A frame keeps no record of when it was made or edited."""

    def tables(self) -> list[Table]:
        before = self._snapshot
        if before is None or not before.shows(self.frame):
            snapshot = self._take_snapshot()
            is_known = (self.kind, self.name) in self._engine.sources
            if is_known and (before is None or before.proves_edit()):
                self.edit_noticed_at = datetime.now(UTC)
            table = FrameTable(
                source=self,
                engine=self._engine,
                stored_name=self.name,
                columns=tuple(snapshot.names),
                on_demand=snapshot.is_dear,
                snapshot=snapshot,
                conventions=self._conventions,
            )
            self._snapshot, self._tables = snapshot, [table] if table.columns else []
        return self._tables

    def _take_snapshot(self) -> Snapshot:
        frame = self.frame
        if isinstance(frame, pd.DataFrame | pd.Series):
            return PandasSnapshot(frame)
        if isinstance(frame, pa.Table | pa.RecordBatch):
            return ArrowSnapshot(frame)
        if hasattr(frame, "collect"):
            return LazySnapshot(frame, self.name, self._engine.timeout)
        return PolarsSnapshot(frame)


def is_frame(value: object) -> bool:
    return issubclass(type(value), (pd.Series, *_table_types()))


def frames_in(namespace: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """The variables that are sources with no connecting."""
    tables = _table_types()
    for name, value in list(namespace.items()):
        # `type`, because `isinstance` would wake lazy proxies by asking for their class.
        kind = type(value)
        is_table = issubclass(kind, tables) or (
            issubclass(kind, pd.Series) and is_labelled(cast("pd.Series[float]", value))
        )
        if is_table and name.isidentifier() and name[0] != "_":
            yield name, value


def _table_types() -> tuple[type, ...]:
    polars = sys.modules.get("polars")
    of_polars = (getattr(polars, name, None) for name in ("DataFrame", "LazyFrame"))
    return pd.DataFrame, pa.Table, pa.RecordBatch, *filter(None, of_polars)
