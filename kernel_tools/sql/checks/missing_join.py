"""A total over tables that no condition ties together.

SELECT c.name, SUM(o.fee) FROM customers c, orders o GROUP BY c.name   -- the grand total for each
"""

from collections.abc import Iterator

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
        rows, leaves = Rows(inspection.flow, select), [leaf for each in islands for leaf in each]
        ids = {f"id{at}": rows.row_number(leaf) for at, leaf in enumerate(leaves)}
        template = f"SELECT {', '.join(f'MAX({id}) - MIN({id})' for id in ids)} FROM probed"
        spans = inspection.probe(template, rows.query(ids)) or ()
        several = {leaf for leaf, span in zip(leaves, spans, strict=False) if span}
        names = [island[0].name for island in islands if several.intersection(island)]
        if len(names) > 1:
            message = (
                f"No condition joins {names[0]} to {names[1]}, so every row of one is "
                "paired with every row of the other."
            )
            yield Fault("missing_join", message, f"{message} Add the join condition.")


def _holds_data(leaf: Relation) -> bool:
    """A list of dates or thresholds is meant to be paired with every row."""
    tables = leaf.body.find_all(exp.Table) if leaf.body else ()
    return bool(leaf.table) or any(isinstance(table.this, exp.Identifier) for table in tables)
