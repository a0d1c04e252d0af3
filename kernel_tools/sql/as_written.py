"""A query as someone would write it for its source."""

from kernel_tools.sql.query import Query
from kernel_tools.sql.sqlite_functions import with_sqlite_functions


def in_source_dialect(query: Query) -> str:
    """`query.sql` will not do: it converts mistyped columns, and a second run would do so twice."""
    dialect = query.engine.dialect
    tree = with_sqlite_functions(query.tree.copy()) if dialect == "sqlite" else query.tree
    return tree.sql(dialect, pretty=True, comments=False)
