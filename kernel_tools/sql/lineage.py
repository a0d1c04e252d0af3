"""Which catalog tables and columns each name in a query stands for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from kernel_tools.errors import QueryError, QueryRefusedError
from kernel_tools.sources.base import Table

FindTable = Callable[[exp.Table], Table | None]


@dataclass(frozen=True)
class Origin:
    """A stored column, and the place in a FROM clause that it is read through."""

    table: Table
    column: str
    through: exp.Table


@dataclass
class Lineage:
    scopes: list[Scope]
    tables: list[tuple[exp.Table, Table]] = field(default_factory=list)
    columns: list[tuple[exp.Column, Origin]] = field(default_factory=list)
    """Columns read straight from a table, and not from a subquery's output."""
    unresolved: list[exp.Column] = field(default_factory=list)

    def table_of(self, node: object) -> Table | None:
        return next((table for seen, table in self.tables if seen is node), None)

    def origin_of(self, node: object) -> Origin | None:
        return next((origin for seen, origin in self.columns if seen is node), None)


def trace_lineage(query: exp.Query, find_table: FindTable) -> Lineage:
    """Refuses a query that names anything but its own subqueries and the catalog's tables."""
    try:
        lineage = Lineage(list(traverse_scope(query)))
    except SqlglotError as error:
        raise QueryError(f"The SQL is not valid: {error}") from error
    for node in query.find_all(exp.Table):
        if isinstance(node.this, exp.Func) or cte_named(node):
            continue
        table = find_table(node)
        if table is None:
            name = ".".join(part.name for part in node.parts)
            raise QueryRefusedError(f"There is no table {name} among the connected sources.")
        lineage.tables.append((node, table))
    for scope in lineage.scopes:
        for column in scope.find_all(exp.Column):
            if not column.is_star and not _is_output_name(column, scope):
                _resolve(column, scope, lineage)
    return lineage


def cte_named(node: exp.Table) -> exp.CTE | None:
    if node.db:
        return None
    name = node.name.lower()
    inside: exp.Expr = node
    while parent := inside.parent:
        if isinstance(parent, exp.With):
            # A CTE sees those before it, and itself only when it is recursive.
            ctes = parent.expressions
            visible = ctes if parent.recursive else ctes[: inside.index]
        else:
            visible = getattr(parent, "ctes", []) if not isinstance(inside, exp.With) else []
        for cte in visible:
            if isinstance(cte, exp.CTE) and cte.alias.lower() == name:
                return cte
        inside = parent
    return None


def _is_output_name(column: exp.Column, scope: Scope) -> bool:
    """ORDER BY prefers the query's own output names to its tables' columns."""
    query = scope.expression
    if isinstance(query, exp.SetOperation):
        return True
    sorts_query = isinstance(column.parent, exp.Ordered) and column.parent.parent is query.args.get(
        "order"
    )
    return sorts_query and not column.table and column.name.lower() in _aliases(query)


def _aliases(query: exp.Expr) -> set[str]:
    return {output.alias.lower() for output in query.expressions if output.alias}


def _resolve(column: exp.Column, scope: Scope, lineage: Lineage) -> None:
    name, qualifier = column.name.lower(), column.table.lower()
    for outer in _scopes_outwards(scope):
        for alias, (node, source) in outer.selected_sources.items():
            if qualifier and alias.lower() != qualifier:
                continue
            if table := lineage.table_of(node):
                if stored := table.column_named(name):
                    assert isinstance(node, exp.Table)
                    lineage.columns.append((column, Origin(table, stored, node)))
                    return
            elif qualifier or _may_output(source, name):
                return
        if not qualifier and name in _aliases(outer.expression):
            return
    lineage.unresolved.append(column)


def _scopes_outwards(scope: Scope | None) -> Iterator[Scope]:
    while scope is not None:
        yield scope
        scope = scope.parent


def _may_output(source: object, name: str) -> bool:
    if not (isinstance(source, Scope) and isinstance(source.expression, exp.Query)):
        return True
    names = source.outer_columns or source.expression.named_selects
    return "*" in names or name in map(str.lower, names)
