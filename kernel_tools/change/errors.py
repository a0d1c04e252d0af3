"""Why two periods cannot be compared."""

from kernel_tools.errors import QueryError


class NotComparableError(QueryError):
    """The query or its periods are not of a kind that can be compared."""


class NoDataError(QueryError):
    """The query is fine, but the data says nothing of one of the periods."""
