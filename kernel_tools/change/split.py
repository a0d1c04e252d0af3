"""The query that splits a change by one dimension, into parts that add up.

For an average or ratio, `rate` is a value's own change at its mean weight over both periods.
`mix` is the rest: its change of weight, times how far it stands from the earlier overall level.
"""

import sqlglot
from sqlglot import exp

from kernel_tools.change.dimensions import Dimension
from kernel_tools.change.quotient import Quotient
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_SIDES = """WITH change_rows AS (SELECT 1), change_sides AS (
    SELECT {label}, {totals} FROM change_rows GROUP BY {key}
)"""
_OF_A_TOTAL = """
SELECT label AS {name}, amount_0 AS "before", amount_1 AS "after", amount_1 - amount_0 AS delta
FROM change_sides ORDER BY ABS(amount_1 - amount_0) DESC, 1"""
_OF_A_RATIO = """, change_shares AS (
    SELECT label,
        amount_0 / NULLIF(weight_0, 0) AS level_0, amount_1 / NULLIF(weight_1, 0) AS level_1,
        weight_0 / SUM(weight_0) OVER () AS share_0, weight_1 / SUM(weight_1) OVER () AS share_1,
        amount_1 / SUM(weight_1) OVER () - amount_0 / SUM(weight_0) OVER () AS moved,
        SUM(amount_0) OVER () / SUM(weight_0) OVER () AS overall
    FROM change_sides
), change_parts AS (
    SELECT label, level_0, level_1, share_0, share_1,
        moved - (share_1 - share_0) * overall AS delta,
        COALESCE((share_0 + share_1) / 2 * (level_1 - level_0), 0) AS rate
    FROM change_shares
)
SELECT label AS {name}, level_0 AS "before", level_1 AS "after", delta,
    CASE WHEN share_0 = share_1 AND share_0 <> 0 THEN 0 ELSE delta - rate END AS mix, rate,
    share_0 AS share_before, share_1 AS share_after
FROM change_parts ORDER BY ABS(delta) DESC, 1"""
_OWN_HEADINGS = ("before", "after", "delta", "mix", "rate", "share_before", "share_after")


def split_query(sides: list[exp.Select], measure: Quotient, dimension: Dimension) -> exp.Expr:
    """`sides` are the query over the earlier period and over the later one."""
    totals = {"amount": measure.amount} | ({"weight": measure.weight} if measure.weight else {})
    before, after = (_grouped(side, at, totals, dimension) for at, side in enumerate(sides))
    sums = ", ".join(
        f"COALESCE(SUM(CASE WHEN side = {at} THEN {name} END), 0) AS {name}_{at}"
        for name in totals
        for at in (0, 1)
    )
    label, key = ("MIN(label) AS label", "LOWER(label)") if dimension.is_untidy else ("label",) * 2
    name = f"{dimension.name}_" if dimension.name.lower() in _OWN_HEADINGS else dimension.name
    ending = (_OF_A_RATIO if measure.weight else _OF_A_TOTAL).format(name=quoted(name))
    tree = sqlglot.parse_one(
        _SIDES.format(label=label, totals=sums, key=key) + ending, ONTOLOGY_DIALECT
    )
    assert isinstance(tree, exp.Query)
    tree.ctes[0].set("this", exp.union(before, after, distinct=False, copy=False))
    return tree


def _grouped(
    side: exp.Select, at: int, totals: dict[str, exp.Expr], dimension: Dimension
) -> exp.Select:
    value = exp.Trim(this=dimension.value.copy()) if dimension.is_untidy else dimension.value
    outputs = {"side": exp.convert(at), "label": value, **totals}
    grouped = side.select(*(exp.alias_(sql, name) for name, sql in outputs.items()), append=False)
    for join in dimension.stop.joins:
        grouped.append("joins", join.copy())
    return grouped.group_by(value.copy(), copy=False)
