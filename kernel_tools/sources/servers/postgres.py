"""PostgreSQL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import Any

from sqlglot import exp

from kernel_tools.errors import ConnectionLostError
from kernel_tools.sources.base import ForeignKey
from kernel_tools.sources.live import LiveTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sources.remote import RemoteTable
from kernel_tools.sources.result_size import rows_from
from kernel_tools.sources.servers.engine import BATCH_ROWS, Rows, ServerEngine
from kernel_tools.sources.servers.source import Listed, Place, ServerSource
from kernel_tools.sql.names import literal

_IN_TRANSACTION, _IN_FAILED_TRANSACTION = 2, 3
# The server's own timeout is for when this process dies with a query still running.
_SETTINGS = """SET LOCAL transaction_read_only = on; SET LOCAL statement_timeout = {milliseconds};
SET LOCAL standard_conforming_strings = on; SET LOCAL synchronize_seqscans = off"""

_TABLES = """
SELECT c.oid, n.nspname, c.relname, c.relkind IN ('v', 'f'), d.description,
  GREATEST(c.reltuples, 0)::bigint
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, c.tableoid, 0)
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relispopulated AND NOT c.relispartition
  AND (n.nspname !~ '^pg_|^information_schema$' OR n.oid = pg_my_temp_schema())
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
  AND c.oid NOT IN (
    SELECT objid FROM pg_depend WHERE deptype = 'e' AND classid = 'pg_class'::regclass)
"""
# Objects with a lower number came with the server.
_COLUMNS = """
SELECT a.attrelid, a.attname, CASE WHEN b.typtype = 'e' THEN 'enum'
  WHEN b.typname = 'citext' THEN 'citext' ELSE format_type(b.oid, NULL) END, d.description
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
JOIN pg_type b ON b.oid = COALESCE(NULLIF(t.typbasetype, 0), t.oid)
LEFT JOIN pg_description d
  ON (d.objoid, d.classoid, d.objsubid) = (a.attrelid, 'pg_class'::regclass, a.attnum)
WHERE a.attrelid >= 16384 AND a.attnum > 0 AND NOT a.attisdropped
  AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attrelid, a.attnum
"""
_NAMES = """ARRAY(SELECT attname::text FROM unnest({key}) WITH ORDINALITY AS u(number, place)
  JOIN pg_attribute ON (attrelid, attnum) = ({table}, number) ORDER BY place)"""
# A parent's key is not enforced on the rows of the tables that inherit from it.
_KEYS = f"""
SELECT conrelid, contype::text, {_NAMES.format(key="conkey", table="conrelid")}, confrelid,
  {_NAMES.format(key="confkey", table="confrelid")},
  NOT (condeferrable OR (relhassubclass AND relkind = 'r'))
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
WHERE contype IN ('p', 'u', 'f') AND conrelid >= 16384 ORDER BY k.oid
"""
_ACTIVITY = """SELECT txid_current_snapshot()::text, pg_backend_pid(), current_user::text,
  current_setting('search_path'), current_setting('TimeZone'), txid_current_if_assigned()"""
_LAYOUT = "SELECT pg_backend_pid(), current_user::text, current_setting('search_path'), " + (
    ", ".join(
        f"(SELECT SUM(xmin::text::bigint + hashtext(ctid::text)) FROM {catalog})"
        for catalog in ("pg_class", "pg_attribute", "pg_constraint", "pg_description")
    )
)
_PLAIN = {
    # Summed as they are, they would keep only seven digits.
    "real": "CAST(CAST(x AS TEXT) AS DOUBLE PRECISION)",
    "money": "CAST(x AS DECIMAL)",
    **dict.fromkeys(("enum", "character", "inet", "cidr", "macaddr"), "CAST(x AS TEXT)"),
}


class PostgresEngine(ServerEngine):
    dialect = "postgres"
    product = "PostgreSQL"

    @contextmanager
    def _reading(self, connection: Any, cursor: Any) -> Iterator[None]:
        status = self._status(connection)
        if status == _IN_FAILED_TRANSACTION:
            raise ConnectionLostError(
                "A statement has failed in this connection's transaction, so PostgreSQL runs "
                "nothing more on it. Roll it back, and ask again."
            )
        if status == _IN_TRANSACTION:
            begin, end = "SAVEPOINT evo;", "ROLLBACK TO evo; RELEASE evo"
        else:
            begin, end = ("BEGIN;", "ROLLBACK") if connection.autocommit else ("", "")
        milliseconds = int(min(1000 * (self.timeout + 1), 2**31 - 1))
        try:
            cursor.execute(begin + _SETTINGS.format(milliseconds=milliseconds))
            yield
        finally:
            cursor.execute(end) if end else connection.rollback()

    def _status(self, connection: Any) -> int:
        if hasattr(connection, "info"):
            return int(connection.info.transaction_status)
        lent = self.link.lent
        return (
            _IN_TRANSACTION if lent and lent.in_transaction() and not connection.autocommit else 0
        )

    def _cursor(self, connection: Any) -> Any:
        cursor = connection.cursor()
        if self._is_psycopg:
            _load_infinity(cursor)
        return cursor

    def _read(self, connection: Any, cursor: Any, sql: str, max_rows: int) -> Rows:
        if not self._is_psycopg:
            return super()._read(connection, cursor, sql, max_rows)
        from psycopg import capabilities

        # A stream takes a single statement only, so none can end the read-only transaction.
        size = BATCH_ROWS if capabilities.has_stream_chunked() else 1
        with closing(cursor.stream(sql, size=size)) as stream:
            rows = rows_from(stream, max_rows)
            # Closing a stream that has not reached its end would cancel the query.
            next(stream, None)
        described = cursor.pgresult if rows else connection.pgconn.describe_prepared(b"")
        names = map(described.fname, range(described.nfields))
        return [name.decode(connection.info.encoding) for name in names], rows

    def _cancel(self, connection: Any, cursor: Any) -> None:
        connection.cancel_safe(timeout=2) if self._is_psycopg else connection.cancel()

    @property
    def _is_psycopg(self) -> bool:
        return self.link.engine.driver == "psycopg"


@dataclass(eq=False, kw_only=True)
class PostgresTable(RemoteTable):
    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        kind = self.types[column]
        # A cast would keep these from their indexes, so they get one only where they need it.
        if kind == "uuid":
            is_text = within is None or isinstance(within, exp.Func | exp.Like | exp.ILike)
            is_text &= not isinstance(within, exp.Count | exp.Connector)
            return "CAST(x AS TEXT)" if is_text else None
        if kind == "citext":
            return None if self._is_sought(within) else "CAST(x AS TEXT)"
        if kind in ("smallint", "integer") and self._is_factor(within):
            return "CAST(x AS BIGINT)"
        return _PLAIN.get(kind)


class PostgresSource(ServerSource):
    engine_type = PostgresEngine
    table_type = PostgresTable

    def _activity(self) -> object:
        *state, own_writes = self.engine.rows(_ACTIVITY)[1][0]
        return None if own_writes else state

    def _layout(self) -> object:
        return self.engine.rows(_LAYOUT)[1]

    def _mark_sql(self, table: LiveTable) -> str:
        stored = table.stored_as.sql("postgres")
        # Every write gives a row a new place, which is much cheaper to read than its values.
        row = "t::text" if table.is_view else "xmin::text || ctid::text"
        key = exp.column(table.primary_key[0], quoted=True).sql() if table.primary_key else ""
        last = f"(SELECT {key} FROM {stored} ORDER BY 1 DESC LIMIT 1)::text" if key else "''"
        oid = f"{literal(stored)}::regclass"
        counters = " + ".join(
            f"pg_stat_get_tuples_{done}(part)" for done in ("inserted", "updated", "deleted")
        )
        return f"""SELECT COUNT(*), SUM(hashtext(r)), current_setting('TimeZone'),
          CASE WHEN COUNT(*) > {SAMPLE_ROWS} THEN (
            SELECT concat_ws(' ', SUM({counters}), SUM(pg_relation_size(part)), {last})
            FROM (SELECT {oid} UNION SELECT relid FROM pg_partition_tree({oid})) AS parts(part)
          ) END
        FROM (SELECT {row} AS r FROM {stored} AS t LIMIT {SAMPLE_ROWS + 1}) AS first_rows"""

    def _read_catalog(self, listed: dict[Place, Listed]) -> list[str]:
        places: dict[int, Place] = {}
        for oid, schema, name, is_view, comment, rows in self.engine.rows(_TABLES)[1]:
            places[oid] = (schema, name)
            listed[schema, name] = Listed(is_view, comment or "", rows)
        for oid, name, kind, comment in self.engine.rows(_COLUMNS)[1]:
            if oid in places:
                listed[places[oid]].add_column(name, kind, comment)
        for oid, kind, columns, other, theirs, is_enforced in self.engine.rows(_KEYS)[1]:
            if oid not in places or not listed[places[oid]].types.keys() >= set(columns):
                continue
            table = listed[places[oid]]
            if kind == "p":
                table.primary_key = tuple(columns)
            if kind != "f" and is_enforced:
                table.unique.append(tuple(columns))
            elif other in places:
                schema, name = places[other]
                table.foreign_keys.append(ForeignKey(tuple(columns), name, tuple(theirs), schema))
        return list(self.engine.rows("SELECT current_schemas(true)::text[]")[1][0][0])


def _load_infinity(cursor: Any) -> None:
    """psycopg refuses 'infinity', which many a `valid_to` column holds."""
    for name, kind in (("date", date), ("timestamp", datetime), ("timestamptz", datetime)):
        oid = cursor.adapters.types[name].oid
        usual = cursor.adapters.get_loader(oid, 0)
        cursor.adapters.register_loader(oid, _with_infinity(usual, kind))


@cache
def _with_infinity(usual: Any, kind: type[date]) -> Any:
    from psycopg.adapt import Loader

    ends = {b"infinity": kind(9999, 12, 31), b"-infinity": kind(1, 1, 1)}

    class EndlessLoader(Loader):
        def __init__(self, oid: int, context: Any = None) -> None:
            super().__init__(oid, context)
            self._usual = usual(oid, context)

        def load(self, data: Any) -> Any:
            return ends.get(bytes(data)) or self._usual.load(data)

    return EndlessLoader
