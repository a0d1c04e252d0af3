"""A DuckDB database file as a source."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import ColumnNote, ForeignKey, Table
from kernel_tools.sources.database import DatabaseSource, DatabaseTable
from kernel_tools.sources.duck import DuckEngine
from kernel_tools.sql.names import quoted

_TYPE_NAMES = {"integer": "BIGINT", "number": "DOUBLE", "date": "DATE", "timestamp": "TIMESTAMP"}
_MAX_CATALOG_ROWS = 10_000_000


@dataclass(eq=False, kw_only=True)
class DuckDBTable(DatabaseTable):
    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        if column not in self._stored_as_text:
            return None
        name = quoted(column)
        return f"{name} IS NOT NULL AND TRY_{self._cast_sql(name, kind)} IS NULL"

    def _cast_sql(self, value: str, kind: ValueType) -> str:
        # Only a sample showed whole numbers, and a cast to an integer would round the rest.
        exact = "number" if kind == "integer" and not self.profile.complete else kind
        return f"CAST({value} AS {_TYPE_NAMES[exact]})"


class DuckDBSource(DatabaseSource):
    kind = "DuckDB"
    log_suffix = ".wal"

    def __init__(self, name: str, path: Path, timeout: float) -> None:
        super().__init__(name, path, DuckEngine(timeout, path))

    def _list_tables(self) -> list[Table]:
        columns = self._by_table("duckdb_columns()", "column_name, comment", "column_index")
        keys = self._by_table(
            "duckdb_constraints()",
            "constraint_type, constraint_column_names, referenced_table, referenced_column_names",
            "constraint_index",
        )
        comments = self._by_table("duckdb_tables()", "comment", "table_name")
        return [
            DuckDBTable(
                source=self,
                engine=self.engine,
                schema="" if schema == "main" else schema,
                stored_name=name,
                columns=tuple(column for column, _ in described),
                column_notes={column: ColumnNote(note) for column, note in described if note},
                comment=next((comment for (comment,) in comments[schema, name] if comment), ""),
                primary_key=next(
                    (tuple(own) for kind, own, *_ in keys[schema, name] if kind == "PRIMARY KEY"),
                    (),
                ),
                foreign_keys=[
                    ForeignKey(tuple(own), other, tuple(theirs))
                    for kind, own, other, theirs in keys[schema, name]
                    if kind == "FOREIGN KEY"
                ],
            )
            for (schema, name), described in columns.items()
        ]

    def _by_table(self, listing: str, fields: str, order: str) -> dict[tuple[str, str], list[Any]]:
        sql = (
            f"SELECT schema_name, table_name, {fields} FROM {listing} "
            f"WHERE database_name = current_database() ORDER BY 1, 2, {order}"
        )
        grouped = defaultdict(list)
        for row in self.engine.fetch(sql, {}, _MAX_CATALOG_ROWS).to_pylist():
            schema, table, *rest = row.values()
            grouped[schema, table].append(rest)
        return grouped
