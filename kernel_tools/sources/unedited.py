"""Facts about columns in memory, which outlast an edit to the rest of their frame.

A table holds on to its columns, so pandas copies one before it changes it. The same place in
memory is not enough, though: a new frame may be made over a NumPy array that was written to.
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
    """It keeps its values and their guard in place, and its number is never given to others."""

    def __init__(self, values: pa.ChunkedArray, guard: object) -> None:
        self.values, self.guard, self.serial = values, guard, next(_serials)


class UneditedColumns:
    def __init__(self) -> None:
        self._held: WeakValueDictionary[Hashable, HeldColumn] = WeakValueDictionary()
        self._facts: dict[Hashable, Any] = {}

    def hold(self, values: pa.ChunkedArray, guard: object) -> HeldColumn:
        new = HeldColumn(values, guard)
        # A nested or dictionary column has more to it than its own buffers.
        if guard is None or value_type(values.type) == "other":
            return new
        place = (id(guard), values.type, *map(_place_of, values.chunks))
        return self._held.setdefault(place, new)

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
