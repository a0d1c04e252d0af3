"""A table as a reader hands it over, before its text is typed."""

from dataclasses import dataclass, field

import pyarrow as pa

from kernel_tools.sources.reading.text import Typed


@dataclass
class Raw:
    columns: dict[str, pa.ChunkedArray]
    name: str = ""
    """Its sheet, key or place in an archive. Blank for the table that takes the file's name."""
    english: bool = True
    """Whether 1,234 is a thousand, unless something else shows otherwise."""
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, Typed] = field(default_factory=dict)
    """The columns that the reader already knows to be unsafe."""

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))
