"""A digest of the data that a query read, by which a later change to it shows."""

from collections.abc import Collection
from hashlib import sha256

import duckdb
from pydantic import BaseModel
from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.signals.written import changed_at
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.database import DatabaseTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.names import quoted

# DuckDB does not promise the same hashes from one release to the next.
_METHOD = f"duckdb {duckdb.__version__}"
_MAX_ROWS_HASHED_BY_DUCKDB = 50_000_000


class Fingerprint(BaseModel):
    columns: tuple[str, ...]
    rows: int
    digest: str
    method: str = _METHOD

    def fits(self, table: Table) -> bool:
        """Whether the table holds the same data now. Other columns and row order do not count."""
        if not set(self.columns) <= set(table.columns) or self.rows != table.profile.rows:
            return False
        return self.method != _METHOD or self == fingerprint(table, self.columns)


def fingerprint(table: Table, columns: Collection[str]) -> Fingerprint:
    return _fingerprint(table, tuple(sorted(columns)))


@once_per_table
def _fingerprint(table: Table, columns: tuple[str, ...]) -> Fingerprint:
    digest = sha256(_content(table, columns).encode()).hexdigest()[:16] if columns else ""
    return Fingerprint(columns=columns, rows=table.profile.rows, digest=digest)


def _content(table: Table, columns: tuple[str, ...]) -> str:
    """A table that is too large to read through is known by when its file was written."""
    engine, names = table.engine, list(map(quoted, columns))
    is_duckdb, written = engine.dialect == "duckdb", str(changed_at(table))
    outputs = [f"SUM(HASH({', '.join(names)}))"] if is_duckdb else names
    try:
        if not isinstance(table, DatabaseTable):
            sql, reads = f"SELECT {outputs[0]} FROM {quoted(table.name)}", {table: columns}
            found = engine.recall(sql, reads, lambda: engine.fetch(sql, reads, 1))
        elif table.profile.rows > (_MAX_ROWS_HASHED_BY_DUCKDB if is_duckdb else SAMPLE_ROWS):
            return written
        else:
            found = table.select(exp.select(*outputs, dialect="duckdb"), SAMPLE_ROWS)
    except QueryError:
        return written
    rows = zip(*(column.to_pylist() for column in found.columns), strict=True)
    return "\n".join(sorted(map(repr, rows)))
