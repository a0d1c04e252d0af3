"""Telling a database URL, an open connection or a Spark object, and making a source of it.

Whoever holds such an object has imported its library, so none is imported just to check.
"""

import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import duckdb

from kernel_tools.errors import SourceError
from kernel_tools.sources.base import Source
from kernel_tools.sources.live import LiveSource

_URL = re.compile(r"\s*[A-Za-z][\w+]*://")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*))")
# A $ inside a password is just a character, so a reference must be a whole part of the URL.
_VARIABLE_AS_PART = re.compile(r"(?<=[/:@=])\$([A-Za-z_]\w*)(?=[/:@?&]|$)|\$\{(\w+)\}")


def is_address(text: str) -> bool:
    """A database URL, or the name of an environment variable that holds a source."""
    return bool(_URL.match(text) or _VARIABLE.fullmatch(text))


def resolved(target: object) -> object:
    """An address becomes an engine, and whatever merely points at a file becomes its path."""
    if isinstance(target, str) and is_address(target):
        text = _expanded(target)
        if not _URL.match(text):
            if target != text and not os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111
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


def spark_variable(name: str, frame: object, timeout: float) -> LiveSource:
    """Nobody asked for it to be connected, so it starts no job until a question names it."""
    from kernel_tools.sources.spark import SparkSource

    return SparkSource(name, frame, timeout, on_demand=True)


def same_target(source: Source, target: object) -> bool:
    """The same object, or an engine for the same URL."""
    if not isinstance(source, LiveSource):
        return False
    are_engines = all(_is_a(each, "sqlalchemy", "Engine") for each in (source.target, target))
    urls = [getattr(each, "url") for each in (source.target, target) if are_engines]  # noqa: B009
    return source.target is target or bool(urls and urls[0].host and urls[0] == urls[1])


def connected_source(target: Any, naming: Callable[[str], str], timeout: float) -> LiveSource:
    """`naming` is told what the source would call itself, and gives the name that it gets."""
    if _is_a(target, "sqlalchemy", "Engine", "Connection"):
        from kernel_tools.sources.servers import alchemy_source

        return alchemy_source(target, naming, timeout)
    if isinstance(target, sqlite3.Connection):
        from kernel_tools.sources.sqlite_connection import SQLiteConnectionSource

        return SQLiteConnectionSource(naming("sqlite"), target, lambda: target, timeout)
    if isinstance(target, duckdb.DuckDBPyConnection):
        from kernel_tools.sources.duckdb_connection import DuckDBConnectionSource

        return DuckDBConnectionSource(naming("duckdb"), target, lambda: target, timeout)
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


def _expanded(text: str) -> str:
    if whole := _VARIABLE.fullmatch(text):
        return _environment(whole[1] or whole[2]).strip()

    def part(match: re.Match[str]) -> str:
        name, is_password = match[1] or match[2], text.startswith("@", match.end())
        if is_password and match[1] and name not in os.environ:
            raise SourceError(
                "The password names an environment variable that is not set. "
                "If it really starts with $, write that as %24."
            )
        return quote(_environment(name), safe="" if is_password else ":/")

    return _VARIABLE_AS_PART.sub(part, text)


def _environment(name: str) -> str:
    if not os.environ.get(name):
        raise SourceError(f"The environment variable {name} is not set.")
    return os.environ[name]


def _is_a(value: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    # `type`, because `isinstance` would wake lazy proxies by asking for their class.
    return issubclass(type(value), tuple(getattr(library, name, ()) for name in classes))
