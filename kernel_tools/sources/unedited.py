"""Facts about columns in memory, which outlast an edit to the rest of their frame.

A table holds on to its columns, so pandas and Polars copy one before they change it. While any
table has a column, the same place in memory therefore means the same values.
"""

from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import pyarrow as pa

from kernel_tools.sources.base import Fact
from kernel_tools.sources.profile import value_type

_MAX_FACTS = 2_000
_serials = count()


class HeldColumn:
    """It keeps its values in place, and its number is never given to others."""

    def __init__(self, values: pa.ChunkedArray) -> None:
        self.values, self.serial = values, next(_serials)


class UneditedColumns:
    def __init__(self) -> None:
        self._held: WeakValueDictionary[Hashable, HeldColumn] = WeakValueDictionary()
        self._facts: dict[Hashable, Any] = {}

    def hold(self, values: pa.ChunkedArray) -> HeldColumn:
        # A nested or dictionary column has more to it than its own buffers.
        if value_type(values.type) == "other":
            return HeldColumn(values)
        place = (values.type, *map(_place_of, values.chunks))
        return self._held.setdefault(place, HeldColumn(values))

    def recall(
        self, what: Hashable, columns: Iterable[HeldColumn], find_out: Callable[[], Fact]
    ) -> Fact:
        key = (what, *(column.serial for column in columns))
        fact: Fact = self._facts.pop(key) if key in self._facts else find_out()
        self._facts[key] = fact
        if len(self._facts) > _MAX_FACTS:
            del self._facts[next(iter(self._facts))]
        return fact


def _place_of(chunk: pa.Array) -> Hashable:
    buffers = (None if each is None else each.address for each in chunk.buffers())
    return chunk.offset, len(chunk), *buffers
