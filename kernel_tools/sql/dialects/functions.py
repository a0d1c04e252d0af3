"""Functions that an engine lacks, or that would give another result there than in DuckDB.

AVG(n)                  ->   AVG(CAST(n AS DOUBLE))                    -- not just four decimals
DATE_TRUNC('week', d)   ->   DATE(d) - INTERVAL (WEEKDAY(d)) DAY       -- from Monday
"""

from sqlglot import exp

from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.guard import WRITTEN_IN

_PARTS = {
    **{part.lower(): part for part in ("QUARTER", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")},
    **{"week": "WEEK", "weekofyear": "WEEK", "dayofmonth": "DAY", "dayofyear": "DOY"},
}
_MONTHS_APART = "((YEAR(x) - YEAR(y)) * 12 + MONTH(x) - MONTH(y))"
# Keyed by the function and its unit. `x` and `y` are its arguments.
_SQLITE_PARTS = {
    **{
        part: f"CAST(STRFTIME('%{code}', x) AS INTEGER)"
        for part, code in zip(
            ("year", "month", "day", "dayofmonth", "hour", "minute", "dayofweek", "dayofyear"),
            "YmddHMwj",
            strict=True,
        )
    },
    "second": "CAST(STRFTIME('%S', x) AS INTEGER)",
    "quarter": "((CAST(STRFTIME('%m', x) AS INTEGER) + 2) / 3)",
    "dayofweekiso": "((CAST(STRFTIME('%w', x) AS INTEGER) + 6) % 7 + 1)",
    # A week belongs to the year of its Thursday.
    "week": "((CAST(STRFTIME('%j', DATE(x, '-3 days', 'weekday 4')) AS INTEGER) + 6) / 7)",
}
_LACKING = {
    "sqlite": {
        **_SQLITE_PARTS,
        **{f"extract {part}": template for part, template in _SQLITE_PARTS.items()},
        "trunc year": "DATE(x, 'start of year')",
        "trunc quarter": ("DATE(x, 'start of month', -((STRFTIME('%m', x) - 1) % 3) || ' months')"),
        "trunc month": "DATE(x, 'start of month')",
        "trunc week": "DATE(x, '-6 days', 'weekday 1')",
        "trunc day": "DATE(x)",
        "cast to timestamp": "DATETIME(x)",
        "datediff year": "(STRFTIME('%Y', x) - STRFTIME('%Y', y))",
        "datediff month": "((STRFTIME('%Y', x) - STRFTIME('%Y', y)) * 12 "
        "+ STRFTIME('%m', x) - STRFTIME('%m', y))",
        "timetounix": "CAST(STRFTIME('%s', x) AS INTEGER)",
        "timetounix apart": "(STRFTIME('%s', x) - STRFTIME('%s', y))",
    },
    "postgres": {
        **{key: f"EXTRACT({part} FROM x)" for key, part in _PARTS.items()},
        "dayname": "TO_CHAR(x, 'FMDay')",
        "monthname": "TO_CHAR(x, 'FMMonth')",
        "anyvalue": "MIN(x)",
    },
    "mysql": {
        "trunc year": "MAKEDATE(YEAR(x), 1)",
        "trunc quarter": "(MAKEDATE(YEAR(x), 1) + INTERVAL (QUARTER(x) - 1) QUARTER)",
        "trunc month": "CAST(DATE_FORMAT(x, '%Y-%m-01') AS DATE)",
        "trunc week": "(DATE(x) - INTERVAL (WEEKDAY(x)) DAY)",
        "trunc day": "DATE(x)",
        "dayofweekiso": "(WEEKDAY(x) + 1)",
        "extract isodow": "(WEEKDAY(x) + 1)",
        "extract doy": "DAYOFYEAR(x)",
        "timetounix": "TIMESTAMPDIFF(SECOND, '1970-01-01', x)",
        "timetounix apart": "TIMESTAMPDIFF(SECOND, y, x)",
        "regexplike": "(REGEXP_INSTR(x, y) > 0)",
        "countif": "COUNT(CASE WHEN x THEN 1 END)",
        "anyvalue": "MIN(x)",
        "ilike": "CONVERT(LOWER(x) USING utf8mb4) COLLATE utf8mb4_bin LIKE LOWER(y)",
        "log": "LOG10(x)",
    },
    "spark": {
        "timetounix apart": "TIMESTAMPDIFF(SECOND, y, x)",
        "log": "LOG10(x)",
        "percentilecont of two": "PERCENTILE(x, y)",
    },
}
# The server has these too, so they are left alone in a query that was written for it.
_OTHERWISE_MEANT = {
    "mysql": {
        "week": "WEEKOFYEAR(x)",
        "extract week": "WEEKOFYEAR(x)",
        "datediff year": "(YEAR(x) - YEAR(y))",
        "datediff month": _MONTHS_APART,
        **{
            f"datediff {unit}": f"(TIMESTAMPDIFF({unit}, '1000-01-01', x) "
            f"- TIMESTAMPDIFF({unit}, '1000-01-01', y))"
            for unit in ("hour", "minute", "second")
        },
    },
    "spark": {
        "week": "WEEKOFYEAR(x)",
        "dayname": "DATE_FORMAT(x, 'EEEE')",
        "monthname": "DATE_FORMAT(x, 'MMMM')",
        "datediff year": "(YEAR(x) - YEAR(y))",
        "datediff month": _MONTHS_APART,
        "datediff day": "DATEDIFF(x, y)",
        **{
            f"datediff {unit}": f"TIMESTAMPDIFF({unit}, DATE_TRUNC('{unit}', y), "
            f"DATE_TRUNC('{unit}', x))"
            for unit in ("hour", "minute", "second")
        },
    },
}
_QUOTIENTS = (exp.Div, exp.Avg, exp.Stddev, exp.StddevSamp, exp.StddevPop, exp.Variance)
_ROUNDS_QUOTIENTS = ("mysql", "spark")


def with_own_functions(tree: exp.Expr, dialect: str) -> exp.Expr:
    is_foreign = tree.meta.get(WRITTEN_IN) != dialect
    templates = _LACKING.get(dialect, {}) | (
        _OTHERWISE_MEANT.get(dialect, {}) if is_foreign else {}
    )
    # Innermost first, so that a rewritten argument is carried into its rewritten caller.
    for node in reversed(list(tree.find_all(exp.Func, exp.ILike, exp.Div))):
        key, arguments = _call(node)
        if template := templates.get(key):
            replacement = filled(template, dialect, **dict(zip("xy", arguments, strict=False)))
            if node.args.get("negate"):
                replacement.set("negate", True)
            node.replace(replacement)
        elif isinstance(node, exp.Median) and dialect == "sqlite":
            # sqlglot would write PERCENTILE_CONT; the engine registers `median` itself.
            node.replace(exp.Anonymous(this="MEDIAN", expressions=[node.this]))
        elif isinstance(node, exp.Round) and dialect == "postgres" and node.args.get("decimals"):
            node.set("this", exp.cast(node.this, "decimal"))
        elif isinstance(node, _QUOTIENTS) and is_foreign and dialect != "sqlite":
            _divide_in_full(node, dialect)
    if is_foreign:
        tree.meta[WRITTEN_IN] = dialect
    return tree


def _call(node: exp.Expr) -> tuple[str, list[exp.Expr]]:
    first, second = node.args.get("this"), node.args.get("expression")
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        return f"trunc {node.text('unit').lower()}", [node.this]
    if isinstance(node, exp.Extract):
        return f"extract {node.name.lower()}", [node.expression]
    if isinstance(node, exp.DateDiff):
        return f"datediff {node.text('unit').lower()}", [node.this, node.expression]
    if isinstance(node, exp.TimeToUnix) and isinstance(span := node.this.unnest(), exp.Sub):
        return "timetounix apart", [span.this, span.expression]
    if isinstance(node, exp.Cast) and node.to.is_type("timestamp", "timestampntz", "datetime"):
        return "cast to timestamp", [node.this]
    if isinstance(node, exp.PercentileCont) and second:
        return "percentilecont of two", [node.this, second]
    if isinstance(node, exp.Log) and second:
        return "log to a base", []
    return node.key, [each for each in (first, second) if isinstance(each, exp.Expr)]


def _divide_in_full(node: exp.Expr, dialect: str) -> None:
    if isinstance(node, exp.Div):
        if not (node.expression.is_number or isinstance(node.expression, exp.Nullif)):
            # One empty group must not fail the whole query.
            node.set("safe", True)
        if dialect == "spark" and node.args.get("safe"):
            node.set("expression", filled("NULLIF(x, 0)", dialect, x=node.expression))
    if dialect in _ROUNDS_QUOTIENTS and not isinstance(node.this, exp.Distinct):
        node.set("this", exp.cast(node.this, "double"))
