"""A query as someone would write it for its source."""

from kernel_tools.sql.dialects import fitted
from kernel_tools.sql.query import Query


def in_source_dialect(query: Query) -> str:
    """`query.sql` will not do: it converts mistyped columns, and a second run would do so twice."""
    dialect = query.engine.dialect
    return fitted(query.tree.copy(), dialect).sql(dialect, pretty=True, comments=False, copy=False)
