"""Functions that sqlglot passes to SQLite unchanged, though SQLite lacks or misreads them."""

import sqlglot
from sqlglot import exp

_PARTS = {
    "YEAR": "CAST(STRFTIME('%Y', x) AS INTEGER)",
    "QUARTER": "((CAST(STRFTIME('%m', x) AS INTEGER) + 2) / 3)",
    "MONTH": "CAST(STRFTIME('%m', x) AS INTEGER)",
    "DAY": "CAST(STRFTIME('%d', x) AS INTEGER)",
    "HOUR": "CAST(STRFTIME('%H', x) AS INTEGER)",
    "DAYOFWEEK": "CAST(STRFTIME('%w', x) AS INTEGER)",
}
_STARTS = {
    "YEAR": "DATE(x, 'start of year')",
    "QUARTER": "DATE(x, 'start of month', -((STRFTIME('%m', x) - 1) % 3) || ' months')",
    "MONTH": "DATE(x, 'start of month')",
    "WEEK": "DATE(x, '-6 days', 'weekday 1')",
    "DAY": "DATE(x)",
}


def with_sqlite_functions(tree: exp.Expr) -> exp.Expr:
    # Innermost first, so that a rewritten argument is carried into its rewritten caller.
    for node in reversed(list(tree.find_all(exp.Func))):
        template, argument = _rewrite_of(node)
        if template and argument:
            replacement = sqlglot.parse_one(template, "sqlite")
            for placeholder in list(replacement.find_all(exp.Column)):
                placeholder.replace(argument.copy())
            node.replace(replacement)
    return tree


def _rewrite_of(node: exp.Expr) -> tuple[str | None, exp.Expr | None]:
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        return _STARTS.get(node.text("unit").upper()), node.this
    if isinstance(node, exp.Extract):
        return _PARTS.get(node.name.upper()), node.expression
    if isinstance(node, exp.Cast) and node.to.is_type("timestamp", "timestampntz", "datetime"):
        return "DATETIME(x)", node.this
    if isinstance(node, exp.Median):
        # sqlglot would write PERCENTILE_CONT; the engine registers `median` itself.
        node.replace(exp.Anonymous(this="MEDIAN", expressions=[node.this]))
        return None, None
    return _PARTS.get(node.key.upper()), node.args.get("this")
