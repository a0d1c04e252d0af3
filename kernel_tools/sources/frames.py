"""A pandas DataFrame as a source. It is never copied or changed, and edits to it are seen."""

import operator
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from kernel_tools.sources.arrow import ArrowTable, MemoryEngine
from kernel_tools.sources.base import Source, Table
from kernel_tools.sources.profile import value_type
from kernel_tools.sources.reading import (
    Conventions,
    Typed,
    frame_column,
    frame_column_names,
    type_text,
)


@dataclass(eq=False, kw_only=True)
class FrameTable(ArrowTable):
    snapshot: pd.DataFrame
    conventions: Conventions

    def _read_column(self, name: str) -> Typed:
        values = frame_column(self.snapshot, self.columns.index(name))
        is_text = value_type(values.type) == "text"
        return type_text(name, values, self.conventions) if is_text else Typed(values)


class FrameSource(Source):
    kind = "DataFrame"

    def __init__(
        self, name: str, frame: pd.DataFrame, engine: MemoryEngine, conventions: Conventions
    ) -> None:
        super().__init__(name)
        self.frame = frame
        self._engine = engine
        self._conventions = conventions
        self._parts: list[object] = []
        self._tables: list[Table] = []
        self.edit_noticed_at: datetime | None = None
        """A frame keeps no record of when it was made or edited."""

    def tables(self) -> list[Table]:
        parts = _parts(self.frame)
        if len(parts) != len(self._parts) or not all(map(operator.is_, parts, self._parts)):
            if (self.kind, self.name) in self._engine.sources:
                self.edit_noticed_at = datetime.now(UTC)
            table = FrameTable(
                source=self,
                engine=self._engine,
                stored_name=self.name,
                columns=tuple(frame_column_names(self.frame)),
                snapshot=self.frame.copy(deep=False),
                conventions=self._conventions,
            )
            self._parts, self._tables = parts, [table] if table.columns else []
        return self._tables


def _parts(frame: pd.DataFrame) -> list[object]:
    """The objects that make up a frame.

    While the snapshot shares its arrays, copy-on-write makes any edit replace one of them. So
    comparing identities finds an edit without reading a row. pandas has no public way to list
    the arrays that does not build a Series for each column.
    """
    arrays = [block.values for block in frame._mgr.blocks]
    return [frame.columns, frame.index, *frame.index.names, *arrays]
