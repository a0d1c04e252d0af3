"""Any other server that SQLAlchemy can reach, through nothing but its portable interface."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy
from sqlalchemy.engine import ObjectKind
from sqlglot import exp
from sqlglot.dialects.dialect import Dialect

from kernel_tools.errors import ConnectionLostError
from kernel_tools.sources.base import ForeignKey
from kernel_tools.sources.live import LiveTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sources.remote import RemoteTable
from kernel_tools.sources.servers.engine import ServerEngine
from kernel_tools.sources.servers.links import Link
from kernel_tools.sources.servers.source import Listed, Place, ServerSource

_IN_SQLGLOT = {
    "mssql": "tsql",
    "awsathena": "athena",
    "cockroachdb": "postgres",
    "postgresql": "postgres",
    "clickhousedb": "clickhouse",
    "singlestoredb": "singlestore",
    "teradatasql": "teradata",
}
_SYSTEM_SCHEMAS = {"information_schema", "pg_catalog", "sys", "system", "performance_schema"}


class Ansi(Dialect):
    """For a server that sqlglot does not know. Defining it registers its name."""


class OtherEngine(ServerEngine):
    def __init__(self, timeout: float, link: Link) -> None:
        super().__init__(timeout, link)
        self.product = link.engine.name
        dialect = _IN_SQLGLOT.get(self.product, self.product)
        self.dialect = dialect if Dialect.get(dialect) else "ansi"

    @contextmanager
    def _reading(self, connection: Any, cursor: Any) -> Iterator[None]:
        lent = self.link.lent
        is_users = lent is not None and lent.in_transaction()
        try:
            yield
        finally:
            if not is_users:
                self.link.engine.dialect.do_rollback(connection)

    def _limited(self, sql: str, max_rows: int) -> str:
        """Not every server has LIMIT, and the rows are fetched only as far as they are wanted."""
        return sql

    def _cancel(self, connection: Any, cursor: Any) -> None:
        (cursor if hasattr(cursor, "cancel") else connection).cancel()


@dataclass(eq=False, kw_only=True)
class OtherTable(RemoteTable):
    @property
    def mark_proves_all(self) -> bool:
        """No hash function is portable, so its mark is only a count."""
        return False

    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        is_label = self.types[column] in ("uuid", "enum") and within is None
        return exp.cast("x", "varchar").sql(self.engine.dialect) if is_label else None


class OtherSource(ServerSource):
    engine_type = OtherEngine
    table_type = OtherTable

    def _layout(self) -> object:
        """Reflection is dear, so it is repeated only when it has grown old."""
        return ()

    def _mark_sql(self, table: LiveTable) -> str:
        first = exp.select("1 AS one").from_(table.stored_as).limit(SAMPLE_ROWS + 1)
        return exp.select("COUNT(*) AS n").from_(first.subquery("f")).sql(self.engine.dialect)

    def _read_catalog(self, listed: dict[Place, Listed]) -> list[str]:
        link = self.engine.link
        lent = link.lent
        was_idle = lent is not None and not lent.in_transaction()
        try:
            inspector = sqlalchemy.inspect(lent or link.engine)
            default = inspector.default_schema_name or ""
            for schema in {default, *inspector.get_schema_names()}:
                if schema == default or schema.lower() not in _SYSTEM_SCHEMAS:
                    _reflect(inspector, schema, listed)
        except Exception as error:  # Drivers share no base class.
            raise ConnectionLostError(f"Cannot list its tables: {link.said(error)}") from None
        finally:
            if lent and was_idle:
                lent.rollback()
        return [default]


def _reflect(inspector: sqlalchemy.Inspector, schema: str, listed: dict[Place, Listed]) -> None:
    def each(what: str) -> Iterator[tuple[Listed, Any]]:
        try:
            found = getattr(inspector, f"get_multi_{what}")(schema or None, kind=ObjectKind.ANY)
        except NotImplementedError:
            return
        yield from ((listed[schema, name], value) for (_, name), value in found.items())

    for table, columns in each("columns"):
        for column in columns:
            kind = column["type"]
            with suppress(NotImplementedError):
                kind = kind.as_generic()
            table.add_column(column["name"], type(kind).__name__.lower(), column.get("comment"))
    for table, comment in each("table_comment"):
        table.comment = comment["text"] or ""
    for table, key in each("pk_constraint"):
        table.primary_key = tuple(key["constrained_columns"])
    for table, keys in each("foreign_keys"):
        table.foreign_keys = [
            ForeignKey(
                tuple(key["constrained_columns"]),
                key["referred_table"],
                tuple(key["referred_columns"]),
                key["referred_schema"] or schema,
            )
            for key in keys
        ]
    for name in inspector.get_view_names(schema or None):
        listed[schema, name].is_view = True
