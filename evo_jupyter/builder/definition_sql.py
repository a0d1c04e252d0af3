"""A definition's SQL: which table it is about, and how it reaches the others that it reads."""

from sqlglot import exp

from kernel_tools.errors import OntologyError, QueryError
from kernel_tools.sources.base import Table
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.names import identifier, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.toolbox import Toolbox


def own_columns(expression: exp.Expr) -> list[exp.Column]:
    """Its columns, without those of its subqueries."""
    return [column for column in expression.find_all(exp.Column) if is_outermost(column)]


def is_outermost(node: exp.Expr) -> bool:
    return node.find_ancestor(exp.Select) is None


def locate(box: Toolbox, sql: str | exp.Expr, table: str | None) -> tuple[Table, exp.Expr]:
    """The table that the SQL is about, and the SQL with that table's columns unqualified."""
    dialects = {each.engine.dialect for each in box.tables}
    dialect = dialects.pop() if len(dialects) == 1 else ONTOLOGY_DIALECT
    expression, named = _parse(sql, dialect) if isinstance(sql, str) else (sql, None)
    if expression.find(exp.Window):
        raise OntologyError("A definition cannot use a window function.")
    tables = {each.name.lower(): each for each in box.tables}
    columns = own_columns(expression)
    for name in filter(None, [table, named, *(column.table for column in columns)]):
        if name.lower() not in tables:
            raise OntologyError(f"There is no table {name} among the connected sources.")
    bare = {column.name for column in columns if not column.table}
    mentioned = list(dict.fromkeys(tables[c.table.lower()] for c in columns if c.table))
    if given := table or named:
        homes = [tables[given.lower()]]
    elif bare or not mentioned:
        homes = [each for each in box.tables if all(map(each.column_named, bare))]
    else:
        box.build(" ".join(each.name for each in mentioned))
        homes = [a for a in mentioned if all(a is b or _joins(box, a, b) for b in mentioned)][:1]
    if len(homes) != 1:
        choices = ", ".join(each.name for each in homes[:8])
        raise OntologyError(
            f"That SQL fits several tables ({choices}). Say which, with table= or --table."
            if homes
            else f"No table has {', '.join(sorted(bare or {c.sql() for c in columns}))}. "
            "Write another table's column as table.column, and text in single quotes."
        )
    for column in columns:
        owner = tables[column.table.lower()] if column.table else homes[0]
        if not (stored := owner.column_named(column.name)):
            raise OntologyError(f"{owner.name} has no column {column.name}.")
        column.set("this", identifier(stored))
        column.set("table", None if owner is homes[0] else identifier(owner.name))
    return homes[0], expression


def _parse(sql: str, dialect: str) -> tuple[exp.Expr, str | None]:
    """Accepts an expression, or `SELECT aggregate FROM table WHERE condition`."""
    is_query = sql.lstrip().lower().split()[:1] == ["select"]
    query = parse_query(sql if is_query else f"SELECT {sql}", dialect)
    clauses = {clause for clause, given in query.args.items() if given} - {"expressions"}
    source = query.args.get("from_")
    if (
        not isinstance(query, exp.Select)
        or len(query.expressions) != 1
        or query.expressions[0].is_star
        or not clauses <= {"from_", "where"}
        or (source and not isinstance(source.this, exp.Table))
    ):
        raise QueryError("A definition is one SQL expression, such as SUM(price * quantity).")
    where = query.args.get("where")
    expression = exp.Paren(this=query.expressions[0].unalias().copy())
    aggregates = [node for node in expression.find_all(exp.AggFunc) if is_outermost(node)]
    if where and (not aggregates or expression.find(exp.Filter)):
        raise QueryError("WHERE needs a plain aggregate. For a filter, give the condition alone.")
    for node in aggregates:
        if where:
            node.replace(exp.Filter(this=node.copy(), expression=where.copy()))
    for column in own_columns(expression):
        if source and column.table == source.this.alias:
            column.set("table", None)
    return expression.this.pop(), source.this.name if source else None


def _joins(box: Toolbox, home: Table, other: Table) -> list[str] | None:
    """The one shortest way from a row of `home` to a single row of `other`."""
    ways = []
    for path in box.ontology.join_paths(home.name, other.name):
        at = home.name
        clauses: list[str] = []
        for join in (relation.join for relation in path):
            if join is None or join.table != at:
                break
            at = join.to_table
            clauses.append(f"LEFT JOIN {quoted(at)} ON {join.sql}")
        else:
            ways.append(clauses)
    shortest = [way for way in ways if len(way) == min(map(len, ways))]
    return shortest[0] if len(shortest) == 1 else None


def from_clause(box: Toolbox, home: Table, expression: exp.Expr) -> str:
    clauses = [quoted(home.name)]
    for name in dict.fromkeys(column.table for column in own_columns(expression) if column.table):
        way = _joins(box, home, box.by_name[name])
        if way is None:
            raise OntologyError(
                f"No proven join leads from a row of {home.name} to exactly one row of {name}."
            )
        clauses += way
    return " ".join(dict.fromkeys(clauses))


def qualified(expression: exp.Expr, home: Table) -> exp.Expr:
    copy = expression.copy()
    for column in own_columns(copy):
        if not column.table:
            column.set("table", identifier(home.name))
    return copy
