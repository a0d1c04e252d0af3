"""A SQLite database file as a source."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import ColumnNote, ForeignKey, Source, Table
from kernel_tools.sources.database import DatabaseSource, DatabaseTable
from kernel_tools.sources.sqlite_engine import SQLiteEngine, SQLiteReader
from kernel_tools.sources.written_dates import Layout
from kernel_tools.sql.names import quoted

_TABLES = """
SELECT name, sql FROM {}sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite~_%' ESCAPE '~' ORDER BY name
"""
# SQLite has no COMMENT statement, but keeps the comments of CREATE TABLE.
_COMMENTED_COLUMN = re.compile(r"""^[\s,(]*["`\[]?(\w+).*?(?:--|/\*)\s*(.+?)\s*(?:\*/.*)?$""", re.M)


@dataclass(eq=False, kw_only=True)
class SQLiteTable(DatabaseTable):
    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        if self.profile.complete and column not in self._stored_as_text:
            return None
        name = quoted(column)
        if kind in ("date", "timestamp"):
            return f"{name} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'"
        return f"typeof({name}) = 'text' AND CAST({name} AS NUMERIC) != {name}"

    def _out_of_layout_sql(self, column: str, layout: Layout) -> str:
        name = quoted(column)
        return f"{name} IS NOT NULL AND {layout.sql(name, 'sqlite')} IS NULL"

    def _cast_sql(self, value: str, kind: ValueType) -> str:
        # ISO dates are how SQLite stores dates, and they compare rightly as text.
        if kind in ("date", "timestamp"):
            return value
        whole = kind == "integer" and self.profile.complete
        return f"CAST({value} AS {'INTEGER' if whole else 'REAL'})"


Kind = TypeVar("Kind", bound=SQLiteTable)


class SQLiteSource(DatabaseSource):
    kind = "SQLite"
    log_suffix = "-wal"
    engine: SQLiteEngine

    def __init__(self, name: str, path: Path, timeout: float) -> None:
        super().__init__(name, path, SQLiteEngine(timeout, path))

    def _list_tables(self) -> list[Table]:
        self.notes = []
        try:
            return list(sqlite_tables(self, self.engine, SQLiteTable))
        except QueryError as error:
            raise SourceError(f"Cannot read {self.path.name}. {error}.") from error


def sqlite_tables(
    source: Source, engine: SQLiteReader, kind: type[Kind], schema: str = ""
) -> list[Kind]:
    """Those that cannot be read are left out, with a note on the source."""
    within = f"{quoted(schema)}." if schema else ""

    def table(name: str, definition: str) -> Kind:
        fields = engine.pragma(f"{within}table_xinfo({quoted(name)})")
        references = engine.pragma(f"{within}foreign_key_list({quoted(name)})")
        key_order = {column: place for _, column, _, _, _, place, hidden in fields if hidden != 1}
        foreign_keys = []
        for _, parts in groupby(references, key=lambda reference: reference[0]):
            _, _, others, own, theirs, *_ = zip(*parts, strict=True)
            foreign_keys.append(ForeignKey(own, others[0], theirs if all(theirs) else ()))
        comments = _COMMENTED_COLUMN.findall(definition) if re.search(r"--|/\*", definition) else []
        return kind(
            source=source,
            engine=engine,
            stored_in=(schema,) if schema else (),
            stored_name=name,
            columns=tuple(key_order),
            primary_key=tuple(sorted(filter(key_order.get, key_order), key=key_order.__getitem__)),
            foreign_keys=foreign_keys,
            column_notes={column: ColumnNote(note) for column, note in comments},
        )

    tables = []
    for name, definition in engine.rows(_TABLES.format(within))[1]:
        try:
            tables.append(table(name, definition))
        except QueryError as error:
            source.notes.append(f"Left out: {name}. {error}.")
    return tables
