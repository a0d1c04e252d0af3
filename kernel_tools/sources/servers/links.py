"""The driver's connection behind an engine or a connection of SQLAlchemy."""

from typing import Any

import sqlalchemy
from sqlalchemy.pool import PoolProxiedConnection

from kernel_tools.errors import ConnectionLostError
from kernel_tools.passwords import is_secret_option
from kernel_tools.sources.servers.address import OWN_ENGINES


class Link:
    """Uses the user's own connection while it is open, and otherwise one from the pool."""

    def __init__(self, target: sqlalchemy.Engine | sqlalchemy.Connection) -> None:
        self.target = target
        self.engine = target.engine
        self._checked_out: PoolProxiedConnection | None = None
        self._dead: object = None

    @property
    def lent(self) -> sqlalchemy.Connection | None:
        """The user's connection, if that is the one in use."""
        target = self.target
        if isinstance(target, sqlalchemy.Engine) or target.closed or target.invalidated:
            return None
        return None if target.connection.dbapi_connection is self._dead else target

    def connection(self) -> Any:
        pool = self.engine.pool
        if lent := self.lent:
            return lent.connection.dbapi_connection
        try:
            # Its one connection is the user's too, and handing that back would roll it back.
            if isinstance(pool, sqlalchemy.StaticPool):
                return pool.connection.get_connection()
            self._checked_out = self._checked_out or self.engine.raw_connection()
        except Exception as error:  # Drivers share no base class, and refuse options as they like.
            raise ConnectionLostError(f"Cannot connect: {self.said(error)}") from None
        return self._checked_out.dbapi_connection

    def is_lost(self, error: Exception, connection: Any) -> bool:
        dialect = self.engine.dialect
        is_drivers = isinstance(error, dialect.loaded_dbapi.Error)
        return is_drivers and dialect.is_disconnect(error, connection, None)  # type: ignore[arg-type]

    def forget(self, connection: Any) -> None:
        """It has dropped. What becomes of the user's own connection is the user's to decide."""
        if (held := self._checked_out) and held.dbapi_connection is connection:
            self._checked_out = None
            held.invalidate()
        elif self.lent:
            self._dead = connection
        elif isinstance(pool := self.engine.pool, sqlalchemy.StaticPool):
            pool.connection.invalidate()

    def abandon(self) -> None:
        """Its query would not stop, so nobody must be given it again."""
        if self._checked_out:
            self._checked_out.detach()
            self._checked_out = None

    def release(self) -> None:
        if held := self._checked_out:
            self._checked_out = None
            held.close()

    def close(self) -> None:
        self.release()
        if self.engine in OWN_ENGINES:
            self.engine.pool.dispose()

    def said(self, error: BaseException) -> str:
        """The driver's own words, on one line and without the URL's secrets."""
        error = getattr(error, "orig", None) or error
        is_numbered = len(error.args) == 2 and isinstance(error.args[0], int)
        text = str(error.args[1] if is_numbered else error).split("\nLINE ")[0]
        url = self.engine.url
        options = (v for k, vs in url.normalized_query.items() if is_secret_option(k) for v in vs)
        for secret in filter(None, [url.password, *options]):
            text = text.replace(str(secret), "***")
        return " ".join(text.split()) or type(error).__name__
