"""From a URL as people write it to a SQLAlchemy engine."""

import re
import weakref
from urllib.parse import quote

import sqlalchemy

from kernel_tools.errors import SourceError

OWN_ENGINES: weakref.WeakSet[sqlalchemy.Engine] = weakref.WeakSet()
"""Those made from a URL. Any other is the user's to close."""

_CONNECT_SECONDS = 10
_BACKENDS = {"postgres": "postgresql"}
# For each kind of server: the extra that brings its driver, and that driver.
_EXTRAS = {
    "postgresql": ("postgres", "psycopg"),
    "mysql": ("mysql", "pymysql"),
    "mariadb": ("mysql", "pymysql"),
}
_ASYNC_DRIVERS = ("asyncpg", "psycopg_async", "aiomysql", "asyncmy")
# Up to the last @ before the options, since a password may hold one too.
_PASSWORD = re.compile(r"(^[^:]+://[^:/]*:)((?:(?![?&]\w+=).)*)@")


def parsed_url(text: str) -> sqlalchemy.URL:
    escaped = _PASSWORD.sub(lambda m: f"{m[1]}{quote(m[2], safe='%')}@", text.strip())
    try:
        url = sqlalchemy.make_url(escaped)
        if "@" in (url.host or ""):
            raise ValueError("The rest of a password was taken for the host.")
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise SourceError(
            "That is not a database URL. Write it as postgresql://user:password@host:port/database."
        ) from None
    backend, _, driver = url.drivername.lower().partition("+")
    backend = _BACKENDS.get(backend, backend)
    if backend in _EXTRAS and (not driver or driver in _ASYNC_DRIVERS):
        driver = _EXTRAS[backend][1]
    return url.set(drivername=f"{backend}+{driver}" if driver else backend)


def engine_at(url: sqlalchemy.URL) -> sqlalchemy.Engine:
    backend = url.get_backend_name()
    extra, usual_driver = _EXTRAS.get(backend, ("", ""))
    is_patient = extra and "connect_timeout" not in url.query and "pg8000" not in url.drivername
    try:
        engine = sqlalchemy.create_engine(
            url, connect_args={"connect_timeout": _CONNECT_SECONDS} if is_patient else {}
        )
    except sqlalchemy.exc.NoSuchModuleError:
        raise SourceError(
            f"SQLAlchemy has no dialect called {url.drivername}. Check the spelling, or install "
            f"the package that adds it, often {backend}-sqlalchemy or sqlalchemy-{backend}."
        ) from None
    except ImportError as error:
        driver = url.get_driver_name()
        raise SourceError(
            f"The driver {driver} is not installed. Install evo-jupyter's `{extra}` extra: "
            f'pip install ".[{extra}]" in its folder, or just pip install "{_package(driver)}".'
            if driver == usual_driver
            else f"The driver {error.name or driver} is not installed. Install it"
            + (f", or leave +{driver} out to use the `{extra}` extra." if extra else ".")
        ) from None
    except (sqlalchemy.exc.ArgumentError, ValueError, TypeError):
        raise SourceError("An option in that database URL is not valid.") from None
    OWN_ENGINES.add(engine)
    weakref.finalize(engine, engine.pool.dispose)
    return engine


def _package(driver: str) -> str:
    return "psycopg[binary]" if driver == "psycopg" else driver
