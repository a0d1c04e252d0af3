"""The joins that a query walks, and whether the ontology has proven each."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.sql.lineage import Lineage
from kernel_tools.sql.query import Query
from kernel_tools.tools.results import Hop
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import join_line

Match = tuple[exp.Expr, str, str]
"""An earlier source, its column, and the column of the joined source that must equal it."""


def hops_of(box: Toolbox, query: Query) -> list[Hop]:
    hops = []
    for select in query.tree.find_all(exp.Select):
        earlier = [start.this] if (start := select.args.get("from_")) else []
        for join in select.args.get("joins") or ():
            hops.append(_hop(box, query.lineage, join, earlier))
            earlier.append(join.this)
    return hops


def _hop(box: Toolbox, lineage: Lineage, join: exp.Join, earlier: list[exp.Expr]) -> Hop:
    matches = list(_matches(lineage, join, earlier))
    start = matches[0][0] if matches else earlier[-1]
    source, target = _name(lineage, start), _name(lineage, join.this)
    equal = {
        frozenset({(source, left.lower()), (target, right.lower())})
        for node, left, right in matches
        if node is start
    }
    for proven in box.joins_of(target):
        ends = ({(proven.table, a.lower()), (proven.to_table, b.lower())} for a, b in proven.pairs)
        if all(each in equal for each in ends):
            detail = join_line(proven)
            return Hop(source=source, relation="association", target=target, detail=detail)
    on = " AND ".join(f"{_name(lineage, node)}.{a} = {target}.{b}" for node, a, b in matches)
    return Hop(source=source, relation="unproven join", target=target, detail=on)


def _matches(lineage: Lineage, join: exp.Join, earlier: list[exp.Expr]) -> Iterator[Match]:
    for shared in join.args.get("using") or ():
        for node in earlier:
            table = lineage.table_of(node)
            if table is None or table.column_named(shared.name):
                yield node, shared.name, shared.name
    condition = join.args.get("on") or (join.parent and join.parent.args.get("where"))
    for equality in condition.find_all(exp.EQ) if condition else ():
        for a, b in ((equality.left, equality.right), (equality.right, equality.left)):
            if _is_of(lineage, b, join.this):
                yield from ((node, a.name, b.name) for node in earlier if _is_of(lineage, a, node))


def _is_of(lineage: Lineage, column: exp.Expr, source: exp.Expr) -> bool:
    if origin := lineage.origin_of(column):
        return origin.through is source
    return isinstance(column, exp.Column) and column.table.lower() == source.alias_or_name.lower()


def _name(lineage: Lineage, source: exp.Expr) -> str:
    table = lineage.table_of(source)
    return table.name if table else source.alias_or_name or "subquery"
