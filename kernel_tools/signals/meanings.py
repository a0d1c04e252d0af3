"""What a name in a query stands for, followed through aliases, subqueries and CTEs."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from kernel_tools.sql.lineage import Lineage, Origin


def defined(node: exp.Expr, lineage: Lineage) -> exp.Expr | Origin:
    """The stored column behind `node`, or else the expression that computes it."""
    node = node.unalias().unnest()
    if not isinstance(node, exp.Column):
        return node
    if origin := lineage.origin_of(node):
        return origin
    scope = scope_of(node, lineage)
    if scope is None:
        return node
    if not node.table:
        for output in scope.expression.expressions:
            is_inside = any(part is node for part in output.walk())
            if output.alias.lower() == node.name.lower() and not is_inside:
                return defined(output, lineage)
    return passed_up(node.name, scope, lineage, node.table) or node


def passed_up(
    name: str, scope: Scope, lineage: Lineage, qualifier: str = ""
) -> exp.Expr | Origin | None:
    """What the sources of `scope` offer under this name."""
    for alias, (node, source) in scope.selected_sources.items():
        if qualifier and alias.lower() != qualifier.lower():
            continue
        if isinstance(node, exp.Table) and (table := lineage.table_of(node)):
            if column := table.column_named(name):
                return Origin(table, column, node)
        elif isinstance(source, Scope) and isinstance(select := source.expression, exp.Select):
            for given, output in zip(
                source.outer_columns or [each.alias_or_name for each in select.selects],
                select.selects,
                strict=False,
            ):
                if given.lower() == name.lower():
                    return defined(output, lineage)
            if select.is_star and (found := passed_up(name, source, lineage)):
                return found
    return None


def ingredients(node: exp.Expr | Origin, lineage: Lineage) -> Iterator[exp.Expr | Origin]:
    """Every expression and stored column that goes into `node`."""
    if isinstance(node, Origin):
        yield node
        return
    for part in node.walk():
        if not isinstance(part, exp.Column):
            yield part
        elif not isinstance(meaning := defined(part, lineage), exp.Column):
            yield from ingredients(meaning, lineage)


def scope_of(node: exp.Expr, lineage: Lineage) -> Scope | None:
    select = node.parent_select
    return next((scope for scope in lineage.scopes if scope.expression is select), None)
