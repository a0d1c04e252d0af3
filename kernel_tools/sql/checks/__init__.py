"""Checks on a query that has run. Each proves its fault on the data, or stays silent."""

from kernel_tools.errors import QueryError
from kernel_tools.sql.checks.absent_literal import absent_literal
from kernel_tools.sql.checks.broken_constraint import broken_constraint
from kernel_tools.sql.checks.constant import constant
from kernel_tools.sql.checks.distinct_sum import distinct_sum
from kernel_tools.sql.checks.fan_out import fan_out
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.checks.missing_join import missing_join
from kernel_tools.sql.checks.other_definition import other_definition
from kernel_tools.tools.preview import build_tables_of
from kernel_tools.tools.toolbox import Result, Toolbox

__all__ = ["Fault", "faults"]

_CHECKS = (
    constant,
    absent_literal,
    missing_join,
    fan_out,
    distinct_sum,
    broken_constraint,
    other_definition,
)


def faults(box: Toolbox, result: Result, question: str) -> list[Fault]:
    """What is wrong with `result` as an answer to `question`."""
    build_tables_of(box, result.query)
    try:
        inspection = Inspection(box, result, question)
        return list(dict.fromkeys(fault for check in _CHECKS for fault in check(inspection)))
    except RecursionError:
        raise QueryError("The query is nested too deeply to be checked. Simplify it.") from None
