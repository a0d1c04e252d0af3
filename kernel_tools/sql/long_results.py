"""A quick refusal for a result that a driver would take long to hand over.

A driver makes Python objects of rows at about a million a second. So before a long result is
fetched, its database is asked whether there is a row past the limit, which moves none.
"""

import pyarrow as pa
from sqlglot import exp

from kernel_tools.sources.result_size import row_limit, rows_that_fit, too_large, too_long
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.query import Query

SHORT_ROWS = 200_000


def short_result(query: Query, max_rows: int) -> pa.Table | None:
    """None for a longer one that seems to be within the limits."""
    first = query.engine.fetch(query.sql, query.reads, SHORT_ROWS + 1)
    if len(first) <= SHORT_ROWS:
        return first
    most = min(max_rows, rows_that_fit(first))
    if _has_more_than(most, query):
        raise too_long(most) if most == max_rows else too_large()
    return None


def _has_more_than(rows: int, query: Query) -> bool:
    dialect = query.engine.dialect
    tree = parse_query(query.sql, dialect)
    if tree.args.get("offset") or (tree.args.get("limit") and (row_limit(tree) or 0) <= rows):
        return False
    tree.set("order", None)
    tree.set("limit", exp.Limit(expression=exp.convert(1)))
    tree.set("offset", exp.Offset(expression=exp.convert(rows)))
    return len(query.engine.fetch(tree.sql(dialect, copy=False), query.reads, 1)) > 0
