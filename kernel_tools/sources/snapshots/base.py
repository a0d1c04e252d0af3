"""What a snapshot of any frame provides."""

from abc import ABC, abstractmethod
from typing import Any

import pyarrow as pa


class Snapshot(ABC):
    """A frame as it was. It shares the frame's memory, and later edits do not reach it."""

    names: list[str]
    is_dear = False
    """Reading it may take long, so that should wait until a question asks for it."""

    @abstractmethod
    def column(self, position: int) -> pa.ChunkedArray: ...

    @abstractmethod
    def shows(self, frame: Any) -> bool:
        """Whether the frame that it was taken of is still the same."""

    def guard_of(self, position: int) -> object:
        """The same object in a later snapshot only if nothing can have written to the column."""
        return None

    def proves_edit(self) -> bool:
        """False when it gives way to a new one only because it cannot tell."""
        return True
