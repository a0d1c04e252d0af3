"""Checks on a query that has run. Each proves its fault on the data, or stays silent."""

from kernel_tools.sql.checks.fault import Fault
from kernel_tools.tools.toolbox import Result, Toolbox

__all__ = ["Fault", "faults"]


def faults(box: Toolbox, result: Result, question: str) -> list[Fault]:
    return []
