"""Arithmetic on flags, decimals and dates, which some engines refuse and others silently get wrong.

SUM(is_paid)        ->   SUM(CAST(is_paid AS INT))
shipped - ordered   ->   DATEDIFF(shipped, ordered)     -- MySQL would subtract 20250301 - 20250228
"""

from collections.abc import Mapping

from sqlglot import exp

from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.lineage import Lineage

_DAYS_APART = {
    "mysql": "DATEDIFF(x, y)",
    "spark": "DATEDIFF(x, y)",
    "sqlite": "CAST(JULIANDAY(x) - JULIANDAY(y) AS INTEGER)",
}
_DAYS_LATER = {"mysql": "DATE_ADD(x, INTERVAL (y) DAY)", "sqlite": "DATE(x, (y) || ' days')"}
_EPOCH = "CAST('1970-01-01' AS TIMESTAMP_NTZ)"
_SECONDS_IN_SPARK = f"(TIMESTAMPDIFF(MICROSECOND, {_EPOCH}, {_EPOCH} + x) / 1e6)"


def with_typed_operands(lineage: Lineage, twins: Mapping[int, exp.Expr], dialect: str) -> None:
    """Edits the copy whose nodes are `twins`."""

    def type_of(node: exp.Expr) -> str:
        if isinstance(node, exp.Cast) and node.to.is_type("date"):
            return "date"
        origin = lineage.origin_of(node)
        return origin.table.profile.columns[origin.column].type if origin else ""

    tree = lineage.scopes[-1].expression
    if dialect == "duckdb":
        # It would cut the value between two decimals back to their number of digits.
        for call in tree.find_all(exp.Median, exp.PercentileCont):
            origins = filter(None, map(lineage.origin_of, call.this.find_all(exp.Column)))
            if any(each.table.profile.columns[each.column].is_decimal for each in origins):
                twins[id(call)].set("this", exp.cast(twins[id(call)].this, "double"))
        return
    for span in tree.find_all(exp.TimeToUnix, exp.StrToUnix) if dialect == "spark" else ():
        if type_of(span.this) == "duration":
            twins[id(span)].replace(filled(_SECONDS_IN_SPARK, dialect, x=twins[id(span)].this))
    for node in reversed(list(tree.find_all(exp.Sum, exp.Avg, exp.Add, exp.Sub))):
        twin, first = twins[id(node)], type_of(node.this)
        if isinstance(node, exp.Sum | exp.Avg):
            is_flag = first == "boolean" or isinstance(node.this.unnest(), exp.Predicate)
            if is_flag and dialect in ("postgres", "spark"):
                twin.set("this", exp.cast(twin.this, "int"))
        elif first == "date":
            second, amount = type_of(node.expression), twin.expression
            if second == "date" and isinstance(node, exp.Sub) and dialect in _DAYS_APART:
                twin.replace(filled(_DAYS_APART[dialect], dialect, x=twin.this, y=amount))
            elif (second == "integer" or amount.is_int) and dialect in _DAYS_LATER:
                days = exp.Neg(this=amount) if isinstance(node, exp.Sub) else amount
                twin.replace(filled(_DAYS_LATER[dialect], dialect, x=twin.this, y=days))
