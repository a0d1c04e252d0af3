"""Names spelled exactly as they are stored, for engines in which case matters.

SELECT O.total FROM orders AS o   ->   SELECT o."Total" FROM "Orders" AS o
"""

from collections.abc import Callable, Mapping

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from kernel_tools.sql.lineage import Lineage, cte_named
from kernel_tools.sql.names import identifier


def respell(tree: exp.Query, lineage: Lineage, twins: Mapping[int, exp.Expr]) -> None:
    """Edits the copy of `tree` whose nodes are `twins`, and whose tables are named as stored."""

    def spell(node: exp.Expr, part: str, name: str) -> None:
        twins[id(node)].set(part, exp.Identifier(this=name, quoted=node.args[part].quoted))

    for node in tree.find_all(exp.Table):
        if cte := cte_named(node):
            spell(node, "this", cte.alias)
    stored = {name.lower(): name for _, table in lineage.tables for name in table.columns}
    origins = {id(column): origin for column, origin in lineage.columns}
    for join in tree.find_all(exp.Join):
        for name in twins[id(join)].args.get("using") or ():
            for part in name.find_all(exp.Identifier):
                part.set("this", stored.get(part.name.lower(), part.name))
    # Inner queries come first, so their outputs are settled before anything refers to them.
    for scope in lineage.scopes:
        sources, query = _sources(scope, twins), twins[id(scope.expression)]
        own = [output.alias for output in query.expressions if output.alias]
        if isinstance(query, exp.SetOperation):
            own = query.named_selects
        for column in scope.find_all(exp.Column):
            qualifier, name = column.table.lower(), column.name
            if qualifier and qualifier in sources:
                spell(column, "table", sources[qualifier][0])
            if origin := origins.get(id(column)):
                spell(column, "this", name if name in origin.table.columns else origin.column)
            elif not column.is_star:
                offered = [] if qualifier else list(own)
                for alias, (_, outputs) in sources.items():
                    offered += outputs if qualifier in ("", alias) else []
                is_output = column.find_ancestor(exp.Order, exp.Select) is not scope.expression
                same = [each for each in offered if each.lower() == name.lower()]
                default = stored.get(name.lower(), name)
                spell(column, "this", same[0 if is_output else -1] if same else default)


def rename_table(node: exp.Expr, name: str) -> None:
    """The rest of the query still knows it by its old name."""
    if name.lower() != node.name.lower() and not node.alias:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    node.set("this", identifier(name))
    node.set("db", None)
    node.set("catalog", None)


def quote_names(tree: exp.Expr, needs_quotes: Callable[[str], bool]) -> None:
    for name in tree.find_all(exp.Identifier):
        is_builtin = name.arg_key == "expression" and isinstance(name.parent, exp.Collate)
        if not is_builtin and not isinstance(name.parent, exp.DataType | exp.Anonymous):
            name.set("quoted", needs_quotes(name.name))


def _sources(
    scope: Scope | None, twins: Mapping[int, exp.Expr]
) -> dict[str, tuple[str, list[str]]]:
    """By lower-case name: each source in reach, as it is spelled, and a subquery's outputs."""
    if scope is None:
        return {}
    found = _sources(scope.parent, twins)
    for alias, (node, _) in scope.selected_sources.items():
        spelled = twins[id(node)].alias_or_name if isinstance(node, exp.Table) else alias
        is_wrapped = isinstance(node.parent, exp.Subquery)
        found[alias.lower()] = (spelled, _outputs(twins[id(node.parent if is_wrapped else node)]))
    return found


def _outputs(source: exp.Expr, seen: tuple[int, ...] = ()) -> list[str]:
    """The names that a source in a FROM clause makes up, as opposed to a table's columns."""
    made = cte_named(source) if isinstance(source, exp.Table) else source
    names = [*source.alias_column_names, *(made.alias_column_names if made else ())]
    if made and isinstance(query := made.this, exp.Query) and id(query) not in seen:
        names += query.named_selects
        for clause in query.find_all(exp.From, exp.Join) if query.is_star else ():
            names += _outputs(clause.this, (*seen, id(query)))
    return names
