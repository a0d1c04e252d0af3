"""Telling a database URL, an open connection or a Spark object, and making a source of it.

Whoever holds such an object has imported its library, so none is imported just to check.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

import duckdb

from kernel_tools.errors import SourceError
from kernel_tools.sources.addresses import expanded, is_address, is_url
from kernel_tools.sources.base import Source
from kernel_tools.sources.patterns import is_there


def resolved(target: object) -> object:
    """An address becomes an engine, and whatever merely points at a file becomes its path."""
    if isinstance(target, str) and is_address(target):
        text = expanded(target)
        if not is_url(text):
            if not is_there(text):
                raise SourceError(f"{target} holds neither a database URL nor the path of a file.")
            return text
        from kernel_tools.sources.servers.address import parsed_url

        target = parsed_url(text)
    if _is_a(target, "sqlalchemy", "URL"):
        return _opened(target)
    return target


def is_connection(target: object) -> bool:
    return (
        _is_a(target, "sqlalchemy", "Engine", "Connection")
        or isinstance(target, sqlite3.Connection | duckdb.DuckDBPyConnection)
        or _is_a(target, "pyspark.sql", "SparkSession")
        or _is_a(target, "pyspark.sql.connect.session", "SparkSession")
        or is_spark_frame(target)
    )


def is_spark_frame(value: object) -> bool:
    return _is_a(value, "pyspark.sql", "DataFrame")


def spark_frames_in(namespace: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in list(namespace.items()) if "pyspark.sql" in sys.modules else ():
        if is_spark_frame(value) and name.isidentifier() and name[0] != "_":
            yield name, value


def spark_variable(name: str, frame: object, timeout: float) -> Source:
    """Nobody asked for it to be connected, so it starts no job until a question names it."""
    from kernel_tools.sources.spark import SparkSource

    return SparkSource(name, frame, timeout, on_demand=True)


def same_target(source: Source, target: object) -> bool:
    """The same object, an engine for the same URL, or a session that follows a stopped one."""
    from kernel_tools.sources.live import LiveSource

    if not isinstance(source, LiveSource):
        return False
    own, other = cast(Any, source.target), cast(Any, target)
    if own is other or type(own) is not type(other):
        return own is other
    if _is_a(own, "sqlalchemy", "Engine"):
        return bool(own.url.host) and own.url == other.url
    return source.has_ended and not is_spark_frame(own)


def connected_source(target: Any, naming: Callable[[str], str], timeout: float) -> Source:
    """`naming` is told what the source would call itself, and gives the name that it gets."""
    if _is_a(target, "sqlalchemy", "Engine", "Connection"):
        from kernel_tools.sources.servers import alchemy_source

        return alchemy_source(target, naming, timeout)
    if isinstance(target, sqlite3.Connection):
        from kernel_tools.sources.sqlite_connection import LentSQLiteEngine, SQLiteConnectionSource

        return SQLiteConnectionSource(
            naming("sqlite"), LentSQLiteEngine(timeout, lambda: target), target
        )
    if isinstance(target, duckdb.DuckDBPyConnection):
        from kernel_tools.sources.duckdb_connection import DuckDBConnectionSource, LentDuckEngine

        return DuckDBConnectionSource(
            naming("duckdb"), LentDuckEngine(timeout, lambda: target), target
        )
    from kernel_tools.sources.spark import SparkSource

    return SparkSource(naming("df" if is_spark_frame(target) else "spark"), target, timeout)


def _opened(url: Any) -> object:
    from kernel_tools.sources.servers.address import engine_at

    backend = url.get_backend_name()
    if backend in ("http", "https", "s3", "gs", "ftp", "file"):
        raise SourceError("That address is not a database. Download the file, and connect that.")
    if backend not in ("sqlite", "duckdb"):
        return engine_at(url)
    if url.database in (None, "", ":memory:"):
        raise SourceError("A new database in memory is empty. Connect your open connection to it.")
    return Path(url.database)


def _is_a(value: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    # `type`, because `isinstance` would wake lazy proxies by asking for their class.
    return issubclass(type(value), tuple(getattr(library, name, ()) for name in classes))
