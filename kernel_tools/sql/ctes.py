"""CTEs written out where they are used, so that each use can be followed and probed alone.

WITH big AS (SELECT ...) SELECT * FROM big   ->   SELECT * FROM (SELECT ...) AS big
"""

from sqlglot import exp

from kernel_tools.sql.lineage import cte_named

# CTEs that each use the one before twice would double the query at every step.
_MAX_NODES = 20_000


def inlined(tree: exp.Query) -> exp.Query:
    """Recursive CTEs stay as they are. Without any CTE, the tree is not copied."""
    if not tree.find(exp.With):
        return tree
    copy, room = tree.copy(), _MAX_NODES
    while cte := next((c for c in copy.find_all(exp.CTE) if _uses_no_cte(c)), None):
        for use in [node for node in copy.find_all(exp.Table) if cte_named(node) is cte]:
            room -= sum(1 for _ in cte.walk())
            if room < 0:
                return tree
            use.replace(_written_out(cte, use))
        clause = cte.parent
        cte.pop()
        if clause and not clause.expressions:
            clause.pop()
    return copy


def _uses_no_cte(cte: exp.CTE) -> bool:
    return not any(map(cte_named, cte.find_all(exp.Table)))


def _written_out(cte: exp.CTE, use: exp.Table) -> exp.Subquery:
    alias = cte.args["alias"].copy()
    if given := use.args.get("alias"):
        alias = given.copy() if given.columns else alias
        alias.set("this", given.this.copy())
    return exp.Subquery(this=cte.this.copy(), alias=alias, pivots=use.args.get("pivots"))
