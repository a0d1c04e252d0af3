"""One period beside another: both figures, the change and the change in percent."""

import pandas as pd
import sqlglot
from sqlglot import exp

from evo_jupyter.planner.inquiries.change.movement import Leading
from evo_jupyter.sentences import spell
from kernel_tools.change.quotient import as_quotient
from kernel_tools.sql.clauses import aggregates
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

CHANGE = "later - earlier"
PERCENT = "100.0 * (later - earlier) / NULLIF(ABS(earlier), 0)"


def numbered(select: exp.Select) -> str:
    """Its outputs are called c0, c1 and so on, so that no name of the user's meets one of ours."""
    outputs = (exp.alias_(each.unalias(), f"c{at}") for at, each in enumerate(select.selects))
    return select.select(*outputs, append=False).sql(ONTOLOGY_DIALECT)


def is_a_total(measure: exp.Expr) -> bool:
    """Then a group with no rows in a period has zero there, where an average has no value."""
    quotient = as_quotient(measure)
    return bool(quotient and not quotient.weight and aggregates(measure))


def side(number: int, value: str, is_total: bool) -> str:
    picked = f"MAX(CASE WHEN side = {number} THEN {value} END)"
    return f"COALESCE({picked}, 0)" if is_total else picked


def comparison_query(
    sides: list[exp.Select],
    groups: list[str],
    periods: list[str],
    leading: Leading | None,
    key: str,
) -> exp.Expr:
    """Each side gives the groups and then the measure. `key` sorts the rows, or ranks them."""
    keys, value = [f"c{at}" for at in range(len(groups))], f"c{len(groups)}"
    is_total = is_a_total(sides[0].selects[-1])
    rows = " UNION ALL ".join(
        f"SELECT {at} AS side, {', '.join([*keys, value])} FROM ({numbered(each)}) AS side_{at}"
        for at, each in enumerate(sides)
    )
    both = [*keys, f"{side(0, value, is_total)} AS earlier", f"{side(1, value, is_total)} AS later"]
    grouping = f" GROUP BY {', '.join(keys)}" if keys else ""
    ctes = f"sides AS ({rows}), pairs AS (SELECT {', '.join(both)} FROM sides{grouping})"
    names = dict(zip([*keys, "earlier", "later"], [*groups, *periods], strict=True))
    return with_changes(ctes, names, leading, key)


def with_changes(ctes: str, names: dict[str, str], leading: Leading | None, key: str) -> exp.Expr:
    """From `pairs`, which has `earlier`, `later` and the other columns of `names`."""
    outputs = {**names, CHANGE: "change", PERCENT: "change_percent"}
    shown = ", ".join(f"{sql} AS {quoted(name)}" for sql, name in outputs.items())
    source = "pairs"
    if leading:
        order = f"ROUND({key}, 6){' DESC' * leading.descending}"
        place = f"RANK() OVER (ORDER BY {order}) AS place"
        ctes += f", ranked AS (SELECT pairs.*, {place} FROM pairs WHERE {key} IS NOT NULL)"
        source, key = f"ranked WHERE place <= {leading.count}", "place"
    sql = f"WITH {ctes} SELECT {shown} FROM {source} ORDER BY {key}, 1"
    return sqlglot.parse_one(sql, ONTOLOGY_DIALECT)


def describe(subject: str, frame: pd.DataFrame, periods: list[str] | None, is_ranked: bool) -> str:
    """A series has no two `periods`. Its sentence is about its last row, unless it is ranked."""
    opening = subject[:1].upper() + subject[1:]
    if frame.empty:
        return f"{opening}: none."
    rows = frame.head(1) if periods or is_ranked else frame.tail(1)
    *labels, first, second, change, percent = next(rows.itertuples(index=False))
    if periods:
        moved = f"from {spell(first)} in {periods[0]} to {spell(second)} in {periods[1]}"
    else:
        moved = f"from {spell(second)} to {spell(first)}"
    if pd.notna(change):
        share = f", {percent:+.1f}%" if pd.notna(percent) else ""
        moved += f" ({'-' if change < 0 else '+'}{spell(abs(round(change, 9)))}{share})"
    if not labels:
        verb = "rose" if pd.notna(change) and change > 0 else "went"
        return f"{opening} {'fell' if pd.notna(change) and change < 0 else verb} {moved}."
    which = "starting with" if periods or is_ranked else "ending with"
    count = f"{len(frame):,} rows, {which} " if len(frame) > 1 else ""
    return f"{opening}: {count}{', '.join(map(spell, labels))}, {moved}."
