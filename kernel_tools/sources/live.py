"""Sources behind a connection, whose data can change with no file to show it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from time import monotonic
from typing import Any

from kernel_tools.errors import ConnectionLostError, QueryError, SourceError
from kernel_tools.sources.base import Engine, Source, Table
from kernel_tools.sources.database import DatabaseTable
from kernel_tools.sources.profile import Profile

MAX_AGE_SECONDS = 300
"""What cannot be checked cheaply is trusted for this long, and then read again."""
_STATISTICS_LAG_SECONDS = 60


class LentEngine(Engine):
    """Runs on a connection inside this process that is the user's, and so cannot be locked."""

    is_locked = False

    def __init__(
        self,
        timeout: float,
        connection: Callable[[], Any],
        release: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(timeout)
        self.connection, self._release = connection, release

    def release(self) -> None:
        if self._release:
            self._release()


@dataclass(eq=False, kw_only=True)
class LiveTable(DatabaseTable):
    is_view: bool = False
    mark: object = field(default=None, init=False)
    """What its source said of its data just before it was profiled."""
    read_at: float | None = field(default=None, init=False)

    @property
    def mark_proves_all(self) -> bool:
        """An equal mark means equal data, and not merely no sign of a change."""
        return self.profile.complete

    def _profile(self) -> Profile:
        assert isinstance(self.source, LiveSource)
        (self.mark,) = self.source.marks([self])
        profile = super()._profile()
        self.read_at = monotonic()
        return profile


class LiveSource(Source):
    """Asks three ever dearer questions: did anything happen, to the layout, to this table?"""

    def __init__(self, name: str, engine: Engine, target: object) -> None:
        super().__init__(name)
        self.engine = engine
        self.target = target
        """What the user connected. Connecting it again replaces this source."""
        self._tables: list[LiveTable] = []
        self._listed_at = -float(MAX_AGE_SECONDS)
        self._seen_activity: object = None
        self._seen_layout: object = None
        self._stirred_at = self._checked_at = 0.0

    def tables(self) -> list[Table]:
        try:
            self._catch_up()
        except (QueryError, ConnectionLostError) as error:
            raise SourceError(f"Cannot read {self.name}. {error}") from None
        return list(self._tables)

    @property
    def has_ended(self) -> bool:
        """It can never be read again, so the next of its kind that is connected replaces it."""
        return False

    def release(self) -> None:
        self.engine.release()

    @abstractmethod
    def marks(self, tables: Sequence[LiveTable]) -> list[object]:
        """For each table a value that changes with its data, or None if there is no telling."""

    @abstractmethod
    def _list_tables(self) -> Sequence[LiveTable]: ...

    def _activity(self) -> object:
        """Stays equal while nothing at all is written. None if there is no telling."""
        return None

    def _layout(self) -> object:
        """Stays equal while no table is made, altered or dropped. None if there is no telling."""
        return None

    @property
    def _listing_is_old(self) -> bool:
        return monotonic() - self._listed_at >= MAX_AGE_SECONDS

    def _catch_up(self) -> None:
        activity, now = self._activity(), monotonic()
        is_old = self._listing_is_old
        is_quiet = activity is not None and activity == self._seen_activity
        self._stirred_at = self._stirred_at if is_quiet else now
        # The mark of a large table rests on statistics, which follow a write with some delay.
        is_settled = self._checked_at - self._stirred_at >= _STATISTICS_LAG_SECONDS or all(
            table.mark_proves_all for table in self._tables if table.read_at is not None
        )
        if is_quiet and is_settled and not is_old:
            return
        layout = self._layout()
        if is_old or layout is None or layout != self._seen_layout:
            known = {_identity(table): table for table in self._tables}
            self._tables = [_kept(known.get(_identity(t)), t) for t in self._list_tables()]
            self._listed_at, self._seen_layout = now, layout
        read = [table for table in self._tables if table.read_at is not None]
        marked = [
            table for table in read if table.mark is not None and not _has_expired(table, now)
        ]
        marks = zip(marked, self.marks(marked) if marked else (), strict=True)
        changed = {*read} - {table for table, mark in marks if mark == table.mark}
        self._tables = [replace(table) if table in changed else table for table in self._tables]
        self._seen_activity, self._checked_at = activity, now


def _identity(table: LiveTable) -> tuple[str, ...]:
    return (*table.stored_in, table.stored_name)


def _kept(old: LiveTable | None, new: LiveTable) -> LiveTable:
    declared = [each.name for each in fields(new) if each.compare and each.init]
    declared.remove("name")
    return old if old and all(getattr(old, n) == getattr(new, n) for n in declared) else new


def _has_expired(table: LiveTable, now: float) -> bool:
    return not table.mark_proves_all and now - (table.read_at or now) >= MAX_AGE_SECONDS
