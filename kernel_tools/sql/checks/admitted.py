"""Whether the rows that reach a SELECT, or one of its aggregates, meet a condition."""

from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.checks.named_terms import expression_of
from kernel_tools.sql.flow import Relation
from kernel_tools.sql.rows import Rows

_TALLY = """
SELECT SUM(failing), SUM(CASE WHEN failing > 0 AND failing < n THEN 1 ELSE 0 END) FROM (
  SELECT SUM(fails) AS failing, COUNT(fails) AS n FROM probed GROUP BY {keys})"""


@dataclass(frozen=True)
class Admitted:
    failing_rows: int
    mixed_groups: int
    """Groups in which some rows meet the condition and some do not."""


def admitted(
    inspection: Inspection, select: exp.Select, call: exp.Expr | None, leaf: Relation, sql: str
) -> Admitted:
    """`sql` is a condition on the leaf's own columns."""
    rows, condition = Rows(inspection.flow, select), expression_of(sql).copy()
    for column in condition.find_all(exp.Column):
        if column.table.lower() == leaf.name.lower() and not column.parent_select:
            column.set("table", None)
    if call:
        rows.keep_those_in(call)
    keys, fails = rows.keys(call), rows.carry(leaf, exp.case().when(condition, "0").else_("1"))
    template = _TALLY.format(keys=", ".join(keys))
    return Admitted(*inspection.probe(template, rows.query({**keys, "fails": fails})) or (0, 0))
