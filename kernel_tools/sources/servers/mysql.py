"""MariaDB and MySQL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from kernel_tools.errors import QueryError, QueryRefusedError
from kernel_tools.sources.base import ForeignKey
from kernel_tools.sources.live import LiveTable
from kernel_tools.sources.profile import SAMPLE_ROWS, ColumnProfile
from kernel_tools.sources.remote import RemoteTable
from kernel_tools.sources.servers.engine import Rows, ServerEngine
from kernel_tools.sources.servers.links import Link
from kernel_tools.sources.servers.source import Listed, Place, ServerSource
from kernel_tools.words import fold

_TRANSACTION_IN_PROGRESS = 1568
_SYSTEM = "'information_schema', 'mysql', 'performance_schema', 'sys'"
_TABLES = """SELECT table_schema, table_name, table_type = 'VIEW', table_comment, table_rows
FROM information_schema.tables WHERE {own} AND table_type != 'SEQUENCE'"""
_COLUMNS = """SELECT table_schema, table_name, column_name,
  CONCAT_WS(' ', LOWER(column_type), collation_name), column_comment
FROM information_schema.columns WHERE {own} AND FIND_IN_SET('select', privileges)
ORDER BY ordinal_position"""
_KEYS = """SELECT table_schema, table_name, constraint_name, referenced_table_schema,
  referenced_table_name, column_name, referenced_column_name
FROM information_schema.key_column_usage WHERE {own}
ORDER BY BINARY table_schema, BINARY table_name, 3, 5, ordinal_position"""
_COUNTERS = "SHOW GLOBAL STATUS WHERE Variable_name RLIKE '^({})'"
_LAYOUT_CHANGES = "Com_(create|alter|drop|rename|grant|revoke)|Com_change_db"
_WRITES = f"{_LAYOUT_CHANGES}|Com_(commit|xa_commit|truncate)|Handler_(write|update|delete)$"


class MySQLEngine(ServerEngine):
    dialect = "mysql"

    def __init__(self, timeout: float, link: Link) -> None:
        super().__init__(timeout, link)
        self.product = "MariaDB" if link.engine.name == "mariadb" else "MySQL"
        self.shares_a_transaction = False
        self._session = (0, "")

    @contextmanager
    def _reading(self, connection: Any, cursor: Any) -> Iterator[None]:
        cursor.execute("SELECT CONNECTION_ID(), @@sql_mode, VERSION()")
        number, modes, version = cursor.fetchone()
        self._session = (int(number), modes)
        self.product = "MariaDB" if "MariaDB" in version else "MySQL"
        try:
            # It applies to the next transaction alone, and is refused inside one.
            cursor.execute("SET TRANSACTION READ ONLY")
            self.shares_a_transaction = False
        except self.link.engine.dialect.loaded_dbapi.Error as error:
            if getattr(error, "errno", error.args[0]) != _TRANSACTION_IN_PROGRESS:
                raise
            self.shares_a_transaction = True
            cursor.execute("SAVEPOINT evo")
        ends = ["ROLLBACK TO evo", "RELEASE SAVEPOINT evo"] if self.shares_a_transaction else []
        try:
            yield
        finally:
            for end in ends or ["ROLLBACK"]:
                cursor.execute(end)

    def _read(self, connection: Any, cursor: Any, sql: str, max_rows: int) -> Rows:
        if "\\" in sql and "NO_BACKSLASH_ESCAPES" in self._session[1]:
            raise QueryRefusedError(
                "This session has NO_BACKSLASH_ESCAPES set, so it would misread the query's text."
            )
        if self.product == "MariaDB":
            # For when this process dies with a query still running.
            seconds = min(self.timeout + 1, 31_536_000)
            sql = f"SET STATEMENT max_statement_time = {seconds} FOR {sql}"
        # The usual cursor of PyMySQL and of mysqlclient takes in a whole result first.
        kinds = getattr(self.link.engine.dialect.loaded_dbapi, "cursors", None)
        if kinds is None:
            return super()._read(connection, cursor, sql, max_rows)
        with closing(connection.cursor(kinds.SSCursor)) as streaming:
            try:
                return super()._read(connection, streaming, sql, max_rows)
            except QueryError:
                # Closing it reads the rest, unless the server is made to stop.
                with suppress(Exception), closing(streaming):
                    self._cancel(connection, streaming)
                raise

    def _cancel(self, connection: Any, cursor: Any) -> None:
        # From a pool of its own, since the user's may have no connection to spare.
        pool = self.link.engine.pool.recreate()
        try:
            with closing(pool.connect()) as other:
                other.cursor().execute(f"KILL QUERY {self._session[0]}")
        finally:
            pool.dispose()


@dataclass(eq=False, kw_only=True)
class MySQLTable(RemoteTable):
    _spelled_alike: set[str] = field(default_factory=set, init=False, repr=False)
    _holding_zero_dates: set[str] = field(default_factory=set, init=False, repr=False)

    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        kind = self.types[column]
        if kind.startswith("float"):
            # 0.1 is otherwise 0.10000000149, and equal to nothing.
            return "CAST(CAST(x AS CHAR) AS DOUBLE)"
        if kind.startswith("bit("):
            return "CAST(x AS UNSIGNED)"
        if column in self._holding_zero_dates:
            return "CASE WHEN x >= '0001-01-01' THEN x END"
        if within and not self._is_sought(within) and self._may_merge_values(column):
            is_mariadb = self.source.kind == "MariaDB"
            text = "x" if " utf8mb4_" in kind else "CONVERT(x USING utf8mb4)"
            return f"{text} COLLATE utf8mb4_{'nopad' if is_mariadb else '0900'}_bin"
        return None

    def _may_merge_values(self, column: str) -> bool:
        """Whether the server's collation may take 'a', 'A', 'á' and 'a ' for one value."""
        if self.profile.columns[column].type != "text" or "_" not in self.types[column]:
            return False
        keys = [*self.enforced_keys, *(foreign.columns for foreign in self.foreign_keys)]
        is_unseen = not self.profile.complete
        return (column,) not in keys and (is_unseen or column in self._spelled_alike)

    def _profile_column(self, name: str, sample: pa.ChunkedArray) -> ColumnProfile:
        if self.types[name].startswith(("date", "timestamp")) and sample.type == pa.string():
            # The driver hands over 0000-00-00 as text.
            self._holding_zero_dates.add(name)
            dates = pc.if_else(pc.starts_with(sample, "0000"), None, sample)
            sample = dates.cast(pa.date32() if self.types[name] == "date" else pa.timestamp("us"))
        profile = super()._profile_column(name, sample)
        texts = profile.texts.to_pylist() if profile.texts is not None else []
        # Collations differ widely on what lies outside ASCII: to some, all emoji are one.
        if len({fold(t).rstrip() for t in texts}) < len(texts) or not "".join(texts).isascii():
            self._spelled_alike.add(name)
        return profile


class MySQLSource(ServerSource):
    engine: MySQLEngine
    engine_type = MySQLEngine
    table_type = MySQLTable

    def _activity(self) -> object:
        counters = self.engine.rows(_COUNTERS.format(_WRITES))[1]
        self.kind = self.engine.product
        # Inside a transaction, what can be seen changes with no write: at its end.
        return None if self.engine.shares_a_transaction else counters

    def _layout(self) -> object:
        return self.engine.rows(_COUNTERS.format(_LAYOUT_CHANGES))[1]

    def _mark_sql(self, table: LiveTable) -> str:
        stored = table.stored_as.sql("mysql")
        columns = {name: _quoted(name) for name in table.columns}
        row = ", ".join(f"COALESCE(CRC32({column}), '')" for column in columns.values())
        last = (
            f"(SELECT MAX({columns[table.primary_key[0]]}) FROM {stored})"
            if table.primary_key
            else "''"
        )
        schema, name = (
            exp.Literal.string(part).sql("mysql") for part in (*table.stored_in, table.stored_name)
        )
        # It is kept to the second, so a write in this very second may yet be followed by another.
        written = (
            "(SELECT MAX(IF(update_time >= NOW(), NOW(6), update_time)) "
            "FROM information_schema.tables "
            f"WHERE table_schema = {schema} AND table_name = {name})"
        )
        return f"""SELECT COUNT(*) AS n, SUM(r) AS digest,
          CASE WHEN COUNT(*) > {SAMPLE_ROWS} THEN CRC32(CONCAT_WS(' ', {last}, {written})) END
        FROM (SELECT CRC32(CONCAT_WS(',', {row})) AS r FROM {stored} LIMIT {SAMPLE_ROWS + 1}) f"""

    def _read_catalog(self, listed: dict[Place, Listed]) -> list[str]:
        (database,) = self.engine.rows("SELECT DATABASE()")[1][0]
        own = "table_schema = DATABASE()" if database else f"table_schema NOT IN ({_SYSTEM})"

        def read(sql: str) -> Any:
            return self.engine.rows(sql.format(own=own))[1]

        for schema, name, is_view, comment, rows in read(_TABLES):
            listed[schema, name] = Listed(bool(is_view), "" if is_view else comment, rows or 0)
        for schema, name, column, kind, comment in read(_COLUMNS):
            listed[schema, name].add_column(column, kind, comment)
        for (schema, name, key, home, other), parts in groupby(read(_KEYS), lambda row: row[:5]):
            *_, columns, theirs = zip(*parts, strict=True)
            table = listed[schema, name]
            if other:
                table.foreign_keys.append(ForeignKey(columns, other, theirs, home))
            elif table.types.keys() >= set(columns):
                table.unique.append(columns)
                table.primary_key = columns if key == "PRIMARY" else table.primary_key
        if database and self.engine.link.lent:
            # Before MariaDB 11.2 nothing lists temporary tables, but one can be asked for by name.
            unseen = {name for (_, name), table in listed.items() if not table.types}
            for name in unseen | ({self.name} - {name for _, name in listed}):
                with suppress(QueryError):
                    self._describe(name, listed[database, name])
        return [database]

    def _describe(self, name: str, table: Listed) -> None:
        described = self.engine.rows(f"SHOW FULL COLUMNS FROM {_quoted(name)}")[1]
        for column, kind, collation, *_, comment in described:
            table.add_column(column, f"{kind.lower()} {collation or ''}".strip(), comment)


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("mysql")
