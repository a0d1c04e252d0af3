"""Applies the filters that a table always needs to a query that code has written."""

from sqlglot import exp

from kernel_tools.ontology.ids import entity_id
from kernel_tools.ontology.records import Constraint
from kernel_tools.sql import clauses
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed


def with_required_filters(sql: str, box: Toolbox) -> tuple[str, list[str]]:
    """The query, and a note for each filter that was added.

    A query that reads a rule's column is about what the rule leaves out, and is left to the checks.
    """
    rules = [
        rule
        for rule in box.ontology.authored(Constraint)
        if rule.kind == "required"
        and rule.term == entity_id(rule.binding)
        and box.ontology.get(rule.id, Constraint)
    ]
    if not rules:
        return sql, []
    query, notes = prepare(sql, box.tables, ONTOLOGY_DIALECT), list[str]()
    tested = {
        (origin.table.name, origin.column)
        for column, origin in query.lineage.columns
        if column.find_ancestor(exp.Predicate, exp.Group)
    }
    for node, table in query.lineage.tables:
        own = [rule for rule in rules if rule.table == table.name]
        if own := [r for r in own if not any((r.table, c) in tested for c in r.columns)]:
            _narrow(node, exp.and_(*(parsed(rule.sql) for rule in own)))
            notes += (f"Only rows of {table.name} where {rule.sql} count." for rule in own)
    return query.tree.sql(ONTOLOGY_DIALECT), list(dict.fromkeys(notes))


def _narrow(node: exp.Table, condition: exp.Expr) -> None:
    """In place, and not in a subquery, so that the table's other columns can still be traced."""
    for column in clauses.own(condition, exp.Column):
        column.set("table", identifier(node.alias_or_name))
    if isinstance(node.parent, exp.Join) and node.parent.args.get("on"):
        node.parent.on(condition, copy=False)
    elif node.parent_select:
        node.parent_select.where(condition, copy=False)
