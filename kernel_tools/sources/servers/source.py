"""What every server source shares: listing its tables in bulk, and marking many at once."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from kernel_tools.errors import QueryError
from kernel_tools.sources.base import ColumnNote, ForeignKey
from kernel_tools.sources.live import LiveSource, LiveTable
from kernel_tools.sources.remote import RemoteTable
from kernel_tools.sources.servers.engine import ServerEngine
from kernel_tools.sources.servers.links import Link

_MARKS_PER_QUERY = 50
Place = tuple[str, str]
"""A table's schema and name."""


@dataclass
class Listed:
    """What the server's catalog says of one table."""

    is_view: bool = False
    comment: str = ""
    estimated_rows: int = 0
    types: dict[str, str] = field(default_factory=dict)
    notes: dict[str, ColumnNote] = field(default_factory=dict)
    primary_key: tuple[str, ...] = ()
    unique: list[tuple[str, ...]] = field(default_factory=list)
    """Keys that the server enforces. A warehouse declares keys and enforces none."""
    foreign_keys: list[ForeignKey] = field(default_factory=list)

    def add_column(self, name: str, kind: str, comment: str | None) -> None:
        self.types[name] = kind
        if comment:
            self.notes[name] = ColumnNote(comment)


class ServerSource(LiveSource):
    engine: ServerEngine
    engine_type: type[ServerEngine]
    table_type: type[RemoteTable] = RemoteTable

    def __init__(self, name: str, link: Link, timeout: float) -> None:
        super().__init__(name, self.engine_type(timeout, link), link.target)
        self.kind = self.engine.product

    def close(self) -> None:
        self.engine.link.close()

    def marks(self, tables: Sequence[LiveTable]) -> list[object]:
        found: list[object] = []
        for start in range(0, len(tables), _MARKS_PER_QUERY):
            batch = tables[start : start + _MARKS_PER_QUERY]
            sql = " UNION ALL ".join(
                f"SELECT {place} AS place, m.* FROM ({self._mark_sql(table)}) m"
                for place, table in enumerate(batch)
            )
            try:
                found += (tuple(row[1:]) for row in sorted(self.engine.rows(sql)[1]))
            except QueryError:
                found += [None] * len(batch)
        return found

    @abstractmethod
    def _mark_sql(self, table: LiveTable) -> str:
        """A bounded query of one row, with the same columns for every table."""

    @abstractmethod
    def _read_catalog(self, listed: dict[Place, Listed]) -> list[str]:
        """Fills in `listed`, and gives the schemas in which a bare name is looked for."""

    def _list_tables(self) -> list[LiveTable]:
        listed: dict[Place, Listed] = defaultdict(Listed)
        search_path = self._read_catalog(listed)
        unread = [name for (_, name), table in listed.items() if table.is_view and not table.types]
        self.notes = [f"Left out, as they cannot be read: {', '.join(unread)}."] if unread else []
        nearest = {
            name: schema
            for schema in reversed(search_path)
            for home, name in listed
            if home == schema
        }
        return [
            self.table_type(
                source=self,
                engine=self.engine,
                schema="" if nearest.get(name) == schema else schema,
                stored_in=(schema,) if schema else (),
                stored_name=name,
                is_view=table.is_view,
                on_demand=table.is_view,
                comment=table.comment,
                estimated_rows=table.estimated_rows,
                columns=tuple(table.types),
                types=table.types,
                column_notes=table.notes,
                primary_key=table.primary_key,
                enforced_keys=table.unique,
                foreign_keys=table.foreign_keys,
            )
            for (schema, name), table in sorted(listed.items())
            if table.types
        ]
