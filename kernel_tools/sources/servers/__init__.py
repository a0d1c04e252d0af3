"""Database servers, through SQLAlchemy. Imported only once one is connected."""

from collections.abc import Callable
from pathlib import Path

import sqlalchemy

from kernel_tools.sources.duckdb_connection import DuckDBConnectionSource, LentDuckEngine
from kernel_tools.sources.live import LiveSource
from kernel_tools.sources.servers.links import Link
from kernel_tools.sources.servers.mysql import MySQLSource
from kernel_tools.sources.servers.other import OtherSource
from kernel_tools.sources.servers.postgres import PostgresSource
from kernel_tools.sources.sqlite_connection import LentSQLiteEngine, SQLiteConnectionSource

_SERVERS: dict[str, Callable[[str, Link, float], LiveSource]] = {
    "postgresql": PostgresSource,
    "mysql": MySQLSource,
    "mariadb": MySQLSource,
}


def alchemy_source(
    target: sqlalchemy.Engine | sqlalchemy.Connection, naming: Callable[[str], str], timeout: float
) -> LiveSource:
    link, backend = Link(target), target.dialect.name
    name = naming(Path(target.engine.url.database or "").stem.strip(":") or backend)
    lent = (timeout, link.connection, link.release)
    if backend == "sqlite":
        return SQLiteConnectionSource(name, LentSQLiteEngine(*lent), target)
    if backend == "duckdb":
        return DuckDBConnectionSource(name, LentDuckEngine(*lent), target)
    return _SERVERS.get(backend, OtherSource)(name, link, timeout)
