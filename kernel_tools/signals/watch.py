"""Lets an answer tell later whether the data behind it has changed."""

from collections.abc import Callable, Collection
from typing import Any

from kernel_tools.errors import EvoError
from kernel_tools.signals.fingerprint import fingerprint
from kernel_tools.signals.written import last_written
from kernel_tools.sources.base import Source, Table


class Watch:
    """Finds a table again, and holds none of its data meanwhile."""

    def __init__(self, table: Table, columns: Collection[str]) -> None:
        self.name = table.name
        self._stored_as = (table.schema, table.stored_name)
        self._then = fingerprint(table, columns)
        self._files = table.files()
        self._written = last_written(self._files)
        self._find_source: Callable[[], Source | None] | None = table.source_finder()

    def has_changed(self) -> bool:
        """A frame that is gone, or a table that cannot be read any more, has changed."""
        source = self._find_source() if self._find_source else None
        if source is None:
            return self._written is None or last_written(self._files) != self._written
        try:
            return not self._is_intact(source.tables())
        except EvoError:
            return True

    def _is_intact(self, tables: list[Table]) -> bool:
        try:
            for table in tables:
                if (table.schema, table.stored_name) == self._stored_as:
                    # The catalog has not named a table that it has not seen yet.
                    table.name = table.name or self.name
                    return self._then.fits(table)
            return False
        finally:
            for engine in {table.engine for table in tables}:
                engine.release()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_find_source": None}

    def __deepcopy__(self, _: object) -> "Watch":
        return self
