"""Shorthand that DuckDB and SQLite allow and servers do not.

FROM (SELECT ...)           ->   FROM (SELECT ...) AS subquery_1
SUM(n) FILTER (WHERE ok)    ->   SUM(CASE WHEN ok THEN n END)
"""

from sqlglot import exp

_HAVE_FILTER = ("postgres", "spark")


def with_plain_grammar(tree: exp.Expr, dialect: str) -> None:
    for number, subquery in enumerate(tree.find_all(exp.Subquery), 1):
        is_source = isinstance(subquery.parent, exp.From | exp.Join) and subquery.arg_key == "this"
        if is_source and not subquery.alias and isinstance(subquery.this, exp.Query):
            subquery.set("alias", exp.TableAlias(this=exp.to_identifier(f"subquery_{number}")))
    if dialect not in _HAVE_FILTER:
        for node in reversed(list(tree.find_all(exp.Filter))):
            node.replace(without_filter(node))


def without_filter(node: exp.Filter) -> exp.Expr:
    call: exp.Expr = node.this
    value = call.this.expressions[0] if isinstance(call.this, exp.Distinct) else call.this
    counts_rows = value is None or value.is_star
    only = exp.case().when(node.expression.this, exp.Literal.number(1) if counts_rows else value)
    if counts_rows:
        call.set("this", only)
    else:
        value.replace(only)
    return call
