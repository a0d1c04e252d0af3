"""Tables held in memory, which one DuckDB connection queries together."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import cast
from weakref import WeakMethod, WeakValueDictionary

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import Fact, Reads, Source, Table
from kernel_tools.sources.duck import DuckEngine
from kernel_tools.sources.profile import (
    SAMPLE_ROWS,
    ColumnProfile,
    Profile,
    profile_column,
    value_type,
)
from kernel_tools.sources.reading import Typed
from kernel_tools.sources.unedited import HeldColumn, UneditedColumns


@dataclass(eq=False, kw_only=True)
class ArrowTable(Table):
    _read: dict[str, Typed] = field(default_factory=dict, init=False, repr=False)
    _held: dict[str, HeldColumn] = field(default_factory=dict, init=False, repr=False)
    _view: pa.Table | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self._sources[self.source.kind, self.source.name] = self.source

    def source_finder(self) -> Callable[[], Source | None]:
        sources, key = self._sources, (self.source.kind, self.source.name)
        look_again = cast(MemoryEngine, self.engine).look_again

        def find() -> Source | None:
            if look := look_again():
                look()
            return sources.get(key)

        return find

    @property
    def _sources(self) -> WeakValueDictionary[tuple[str, str], Source]:
        return cast(MemoryEngine, self.engine).sources

    def column(self, name: str) -> Typed:
        if name not in self._read:
            typed = self._read_column(name)
            unedited = cast(MemoryEngine, self.engine).unedited
            self._held[name] = unedited.hold(typed.values, self._guard_of(name))
            self._read[name] = typed
        return self._read[name]

    def _guard_of(self, name: str) -> object:
        """What keeps the column's memory from being written to, if anything does."""
        return None

    def held(self, name: str) -> HeldColumn:
        self.column(name)
        return self._held[name]

    def holding(self, needed: Collection[str]) -> pa.Table:
        """Just these columns, or the first for none."""
        names = [name for name in self.columns if name in needed] or self.columns[:1]
        return pa.table({name: self.column(name).values for name in names})

    def holding_at_least(self, needed: Collection[str]) -> pa.Table:
        """The same object for as long as it has what is needed."""
        earlier = set(self._view.column_names) if self._view is not None else set()
        if not earlier or not earlier.issuperset(needed):
            self._view = self.holding(earlier.union(needed))
        return self._view

    def typed_sql(self, column: str) -> None:
        if doubt := self.column(column).doubt:
            raise SourceError(f"In {self.name}: {doubt}")

    @abstractmethod
    def _read_column(self, name: str) -> Typed: ...

    def _profile(self) -> Profile:
        rows = len(self.column(self.columns[0]).values)
        return Profile(rows, {name: self._profile_column(name) for name in self.columns})

    def _profile_column(self, name: str) -> ColumnProfile:
        """A doubted column has its meant type, so a question that needs it meets the doubt."""
        column = self.column(name)
        meant: dict[str, ValueType] = {"number": "number", "date": "date"}
        kind = meant.get(column.meant) or value_type(column.values.type)
        return profile_column(name, column.values[:SAMPLE_ROWS], kind)


class ArrowEngine(DuckEngine):
    """Sees only the tables that a query needs. They stay, in case the next needs them too."""

    _views: tuple[object, dict[str, pa.Table]] = (None, {})
    """A connection, and what is registered with it."""

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        held = {t.name: cast(ArrowTable, t).holding_at_least(needed) for t, needed in reads.items()}
        return self.fetch_from(held, sql, max_rows)

    def fetch_from(self, tables: Mapping[str, pa.Table], sql: str, max_rows: int) -> pa.Table:
        connection = self._connection()
        if self._views[0] is not connection:
            self._views = connection, {}
        views = self._views[1]
        for name in [name for name, table in views.items() if tables.get(name) is not table]:
            del views[name]
            connection.unregister(name)
        for name in tables.keys() - views.keys():
            connection.register(name, tables[name])
            views[name] = tables[name]
        return super().fetch(sql, {}, max_rows)

    def release(self) -> None:
        """It holds no file, and a new connection would cost milliseconds."""

    def close(self) -> None:
        """Left to the collector, DuckDB's threads would linger, and crash a forked process."""
        self._views = None, {}
        super().release()


class MemoryEngine(ArrowEngine):
    """The engine of a catalog's frames and files, which knows the latest of each."""

    def __init__(self, timeout: float, look_again: Callable[[], None]) -> None:
        super().__init__(timeout)
        self.look_again = WeakMethod(look_again)
        """Brings `sources` up to date, for a variable may be bound to another frame."""
        self.sources: WeakValueDictionary[tuple[str, str], Source] = WeakValueDictionary()
        """The latest source of each kind and name."""
        self.unedited = UneditedColumns()

    def recall(self, what: Hashable, reads: Reads, find_out: Callable[[], Fact]) -> Fact:
        held = (cast(ArrowTable, t).held(name) for t in reads for name in sorted(reads[t]))
        return self.unedited.recall(what, held, find_out)

    def forget(self, source: Source) -> None:
        """At once, because the garbage collector may come much later."""
        if self.sources.get(key := (source.kind, source.name)) is source:
            del self.sources[key]
