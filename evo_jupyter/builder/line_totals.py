"""Revenue, where the data itself proves what it is.

Price times quantity is proposed as revenue only when the lines of each customer's invoice add up
to the total stored on it, and no status could mark an invoice as void.
"""

from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.joins import ProvenJoin
from kernel_tools.abbreviations import readable
from kernel_tools.errors import EvoError
from kernel_tools.ontology.ids import column_id
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe

_MAY_BE_VOID = frozenset({"status", "canceled", "cancelled", "void", "refunded", "returned"})
_ALREADY_NAMED = frozenset({"revenue", "sales"})


def draft_revenue(draft: Draft, proven: ProvenJoin) -> None:
    lines, header = proven.candidate.table, proven.candidate.to_table
    price, quantity = _only(lines, "price"), _only(lines, "quantity")
    total = price and quantity and (_only(header, "total") or _only(header, "amount"))
    if not (price and quantity and total) or len(proven.join.columns) > 1:
        return
    said = {word for table in (lines, header) for name in table.columns for word in readable(name)}
    if "customer" not in said or said & (_MAY_BE_VOID | _ALREADY_NAMED):
        return
    amount = f"SUM({quoted(price)} * {quoted(quantity)})"
    sql = (
        f"SELECT COUNT(*), COUNT(*) FILTER (WHERE ABS(h.{quoted(total)} - l.amount) < 0.005) "
        f"FROM {quoted(header.name)} AS h LEFT JOIN (SELECT {quoted(proven.join.columns[0])} AS k, "
        f"{amount} AS amount FROM {quoted(lines.name)} GROUP BY 1) AS l "
        f"ON l.k = h.{quoted(proven.join.to_columns[0])}"
    )
    try:
        headers, agreeing = probe(sql, [lines, header])
    except EvoError:
        return
    if headers and headers == agreeing:
        term = f"{draft.binding}/revenue/{header.name}"
        claim = f"{price} × {quantity} adds up to {header.name}.{total} in all {headers:,} rows"
        names = ["revenue", "sales", "sales revenue", "sales amount"]
        columns = (price, quantity)
        draft.term(term, "metric", names, claim, sql=amount, columns=columns, value_type="number")
        draft.evidence(term, claim, sql, (headers, agreeing))
        for column in columns:
            draft.relation("derivation", term, column_id(draft.binding, column))


def _only(table: Table, word: str) -> str | None:
    columns = table.profile.columns.values()
    found = [column.name for column in columns if column.numeric and word in readable(column.name)]
    return found[0] if len(found) == 1 else None
