"""Errors whose message is written for the analyst and is shown without a traceback."""


class EvoError(Exception):
    """Something went wrong, and the message says what to do about it."""


class SourceError(EvoError):
    """A source cannot be connected or read."""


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
