"""What every kind of source provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.profile import Profile

Reads = Mapping["Table", Collection[str]]
"""The tables that a query reads, each with the columns it needs."""


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    """Empty when the key points at the other table's primary key."""


@dataclass(frozen=True)
class ColumnNote:
    """What a database comment or a description file says about a column."""

    description: str = ""
    label: str = ""


class Engine(ABC):
    """Runs SQL that has already passed the guard, and can itself neither write nor read files."""

    dialect: str

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout

    @abstractmethod
    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table: ...

    @abstractmethod
    def release(self) -> None:
        """Let go of files and frames between questions."""


@dataclass(eq=False, kw_only=True)
class Table(ABC):
    """One state of a table. Changed data is a new Table, so whatever is cached here stays true."""

    source: Source
    engine: Engine
    stored_name: str
    columns: tuple[str, ...]
    schema: str = ""
    primary_key: tuple[str, ...] = ()
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""
    column_notes: dict[str, ColumnNote] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was set aside while reading it."""
    name: str = ""
    """Unique in the catalog, which assigns it."""

    def column_named(self, name: str) -> str | None:
        return self._by_lower_name.get(name.lower())

    @cached_property
    def _by_lower_name(self) -> dict[str, str]:
        return {column.lower(): column for column in self.columns}

    @cached_property
    def profile(self) -> Profile:
        return self._profile()

    @abstractmethod
    def source_finder(self) -> Callable[[], Source | None]:
        """Gives its source later, or what has taken its place, and keeps no data alive."""

    @abstractmethod
    def _profile(self) -> Profile: ...

    @abstractmethod
    def typed_sql(self, column: str) -> str | None:
        """SQL that gives the column its true type, with `x` standing for the column.

        None when it needs none. Raises SourceError when its values cannot be read safely.
        """


class Source(ABC):
    kind: str

    def __init__(self, name: str) -> None:
        self.name = name
        self.notes: list[str] = []
        """What was set aside while reading it."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The tables as they are now: the same objects for as long as their data is unchanged."""


def file_stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror}.") from error
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
