"""What every kind of source provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import pyarrow as pa
from sqlglot import exp

from kernel_tools.errors import SourceError
from kernel_tools.sources.profile import Profile
from kernel_tools.sources.reading import Conventions
from kernel_tools.sql.names import quoted

Fact = TypeVar("Fact")
Given = ParamSpec("Given")
Reads = Mapping["Table", Collection[str]]
"""The tables that a query reads, each with the columns it needs."""


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    """Empty when the key points at the other table's primary key."""
    to_schema: str | None = None
    """None for the table's own."""


@dataclass(frozen=True)
class ColumnNote:
    """What a database comment or a description file says about a column."""

    description: str = ""
    label: str = ""


class Engine(ABC):
    """Runs SQL that has already passed the guard, and can itself neither write nor read files."""

    dialect: str
    is_locked = True
    """False where it cannot be locked, so that it must screen every query instead."""
    lacks: tuple[type[exp.Expr], ...] = ()
    """Aggregates that its dialect is otherwise taken to have."""
    transfers: Sequence[str] = ()
    """What its last query fetched from other engines."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout

    def needs_quotes(self, name: str) -> bool:
        return quoted(name) != name

    def recall(self, what: Hashable, reads: Reads, find_out: Callable[[], Fact]) -> Fact:
        """A small fact about these columns, which an engine may know from before an edit."""
        return find_out()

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
    """Empty for a table that its engine finds by its bare name."""
    stored_in: tuple[str, ...] = ()
    """What stands before its stored name in its engine's SQL."""
    on_demand: bool = False
    """Even a few rows may be dear, so it is read only for a question that names it."""
    primary_key: tuple[str, ...] = ()
    enforced_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""
    column_notes: dict[str, ColumnNote] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was set aside while reading it."""
    name: str = ""
    """Unique in the catalog, which assigns it."""
    _facts: dict[Hashable, dict[Hashable, Any]] = field(
        default_factory=dict, init=False, repr=False
    )

    @property
    def facts(self) -> dict[Hashable, Any]:
        """What has been found out about it. Some of it holds only under these names."""
        return self._facts.setdefault((self.name, self.stored_name), {})

    def column_named(self, name: str) -> str | None:
        return self._by_lower_name.get(name.lower())

    @cached_property
    def _by_lower_name(self) -> dict[str, str]:
        return {column.lower(): column for column in self.columns}

    @cached_property
    def profile(self) -> Profile:
        return self._profile()

    def files(self) -> list[Path]:
        """Those that it was read from."""
        return []

    def is_rewritten(self, column: str) -> bool:
        """Whether its stored text is not even shown, grouped or matched as it stands."""
        return False

    def read_sql(self, column: str, within: exp.Expr) -> str | None:
        """Like `typed_sql`, but for every use of the column: here, as a part of `within`."""
        return None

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
        self.conventions = Conventions()
        """What the user said about its dates and numbers."""
        self.notes: list[str] = []
        """What was set aside while reading it."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The tables as they are now: the same objects for as long as their data is unchanged."""

    def release(self) -> None:  # noqa: B027
        """Let go of files and connections between questions."""

    def close(self) -> None:
        self.release()


def once_per_table(
    find_out: Callable[Concatenate[Table, Given], Fact],
) -> Callable[Concatenate[Table, Given], Fact]:
    """Like `functools.cache`, but what is found goes with the table."""

    @wraps(find_out)
    def known(table: Table, /, *given: Given.args, **named: Given.kwargs) -> Fact:
        facts, key = table.facts, (known, *given, *named.items())
        if key not in facts:
            facts[key] = find_out(table, *given, **named)
        fact: Fact = facts[key]
        return fact

    return known


def file_stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror}.") from error
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
