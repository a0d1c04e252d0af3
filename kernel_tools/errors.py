"""Errors whose message is written for the analyst and is shown without a traceback."""

from kernel_tools.passwords import without_passwords


class EvoError(Exception):
    """Something went wrong, and the message says what to do about it."""

    def __init__(self, *parts: object) -> None:
        # A message may quote what was typed, and a database URL can be typed anywhere.
        super().__init__(*(without_passwords(p) if isinstance(p, str) else p for p in parts))


class SourceError(EvoError):
    """A source cannot be connected or read."""


class ConnectionLostError(EvoError):
    """A server cannot be used just now. Unlike a SourceError, it is held against no table."""


class QueryError(EvoError):
    """A query is invalid, or failed while it ran."""


class QueryRefusedError(QueryError):
    """A query would write, or read outside the connected sources."""


class QueryTimeoutError(QueryError):
    """A query ran past its time limit."""


class OntologyError(EvoError):
    """A change to the ontology is invalid, or the journal cannot be used."""


class ModelError(EvoError):
    """A model's provider failed, or its reply cannot be used."""
