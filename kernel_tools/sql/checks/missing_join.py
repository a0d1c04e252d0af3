"""A total over tables that no condition ties together.

SELECT c.name, SUM(o.fee) FROM customers c, orders o GROUP BY c.name   -- the grand total for each
"""

from collections.abc import Iterator
from itertools import permutations

from sqlglot import exp

from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.flow import Relation
from kernel_tools.sql.rows import Rows


def missing_join(inspection: Inspection) -> Iterator[Fault]:
    for select, _, grain in inspection.joined_totals:
        islands = [[leaf for leaf in island if _holds_data(leaf)] for island in grain.islands()]
        islands = [island for island in islands if island and not grain.is_one_row(island)]
        if len(islands) < 2 or inspection.asks_for("pair", "combination"):
            continue
        if names := _related(inspection, islands) or _with_several_rows(
            inspection, select, islands
        ):
            message = (
                f"No condition joins {names[0]} to {names[1]}, so every row of one is "
                "paired with every row of the other."
            )
            yield Fault("missing_join", message, f"{message} Add the join condition.")


def _related(inspection: Inspection, islands: list[list[Relation]]) -> list[str]:
    """Two tables that have a proven join, which a filter on one of them cannot stand in for."""
    for one, other in permutations(islands, 2):
        own, others = ({leaf.name for leaf in side if leaf.table} for side in (one, other))
        for join in inspection.box.joins_of(*sorted(own - others)):
            if join.table in own - others and join.to_table in others - own:
                return [join.table, join.to_table]
    return []


def _with_several_rows(
    inspection: Inspection, select: exp.Select, islands: list[list[Relation]]
) -> list[str]:
    rows, leaves = Rows(inspection.flow, select), [leaf for each in islands for leaf in each]
    ids = {f"id{at}": rows.row_number(leaf) for at, leaf in enumerate(leaves)}
    template = f"SELECT {', '.join(f'MAX({id}) - MIN({id})' for id in ids)} FROM probed"
    spans = inspection.probe(template, rows.query(ids)) or ()
    several = {leaf for leaf, span in zip(leaves, spans, strict=False) if span}
    names = [island[0].name for island in islands if several.intersection(island)]
    return names if len(names) > 1 else []


def _holds_data(leaf: Relation) -> bool:
    """A list of dates or thresholds is meant to be paired with every row."""
    tables = leaf.body.find_all(exp.Table) if leaf.body else ()
    return bool(leaf.table) or any(isinstance(table.this, exp.Identifier) for table in tables)
