"""A DuckDB database file as a source."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from sqlglot import exp

from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import ColumnNote, Engine, ForeignKey, Source, Table
from kernel_tools.sources.database import DatabaseSource, DatabaseTable
from kernel_tools.sources.duck import DuckEngine
from kernel_tools.sources.profile import SAMPLE_ROWS, ColumnProfile
from kernel_tools.sql.names import quoted

_MAX_CATALOG_ROWS = 10_000_000


@dataclass(eq=False, kw_only=True)
class DuckDBTable(DatabaseTable):
    _widest: set[str] = field(default_factory=set, init=False, repr=False)

    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        # A UHUGEINT is otherwise summed as a float.
        is_summed = column in self._widest and isinstance(within, exp.Sum)
        return "CAST(x AS BIGNUM)" if is_summed else None

    def _profile_column(self, name: str, sample: pa.ChunkedArray) -> ColumnProfile:
        # A NaN may lie beyond the sample, and here it costs next to nothing to allow for one.
        if pa.types.is_floating(sample.type) and len(sample) == SAMPLE_ROWS:
            self._holding_nan.add(name)
        if pa.types.is_decimal256(sample.type):
            self._widest.add(name)
        return super()._profile_column(name, sample)

    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        if column not in self._stored_as_text:
            return None
        name = quoted(column)
        # DuckDB would take 'nan' for a number, which spoils every sum.
        return f"{name} IS NOT NULL AND ISFINITE(TRY_{self._cast_sql(name, kind)}) IS NOT TRUE"


Kind = TypeVar("Kind", bound=DuckDBTable)


class DuckDBSource(DatabaseSource):
    kind = "DuckDB"
    log_suffix = ".wal"

    def __init__(self, name: str, path: Path, timeout: float) -> None:
        super().__init__(name, path, DuckEngine(timeout, path))

    def _list_tables(self) -> list[Table]:
        def read(sql: str) -> pa.Table:
            return self.engine.fetch(sql, {}, _MAX_CATALOG_ROWS)

        tables = duckdb_tables(
            self, self.engine, read, DuckDBTable, "database_name = current_database()"
        )
        for table in tables:
            table.schema = "" if table.stored_in[-1] == "main" else table.stored_in[-1]
            table.stored_in = (table.schema,) if table.schema else ()
        return list(tables)


def duckdb_tables(
    source: Source, engine: Engine, read: Callable[[str], pa.Table], kind: type[Kind], where: str
) -> list[Kind]:
    """The tables and views of the databases that `where` admits, each stored in two parts."""

    def by_table(listing: str, fields: str, order: str) -> dict[tuple[str, ...], list[Any]]:
        grouped = defaultdict(list)
        for row in read(
            f"SELECT database_name, schema_name, table_name, {fields} FROM {listing} "
            f"WHERE {where} ORDER BY 1, 2, 3, {order}"
        ).to_pylist():
            values = tuple(row.values())
            grouped[values[:3]].append(values[3:])
        return grouped

    columns = by_table("duckdb_columns()", "column_name, comment", "column_index")
    keys = by_table(
        "duckdb_constraints()",
        "constraint_type, constraint_column_names, referenced_table, referenced_column_names",
        "constraint_index",
    )
    comments = by_table("duckdb_tables()", "comment", "table_name")
    return [
        kind(
            source=source,
            engine=engine,
            stored_in=place[:2],
            stored_name=place[2],
            columns=tuple(column for column, _ in described),
            column_notes={column: ColumnNote(note) for column, note in described if note},
            comment=next((comment for (comment,) in comments[place] if comment), ""),
            primary_key=next(
                (tuple(own) for rule, own, *_ in keys[place] if rule == "PRIMARY KEY"), ()
            ),
            foreign_keys=[
                ForeignKey(tuple(own), other, tuple(theirs))
                for rule, own, other, theirs in keys[place]
                if rule == "FOREIGN KEY"
            ],
        )
        for place, described in columns.items()
    ]
