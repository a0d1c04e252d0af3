"""Numbers and dates stored as text, or beside blanks, get their type wherever it matters.

SELECT AVG(score) FROM t   ->   SELECT AVG(CAST(NULLIF(score, '') AS INTEGER)) FROM t
"""

from collections.abc import Callable, Mapping

from sqlglot import exp

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.sources.base import Table
from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.lineage import Lineage, Origin
from kernel_tools.sql.names import identifier
from kernel_tools.sql.text_dates import stays_text


def give_true_types(tree: exp.Query, lineage: Lineage, twins: Mapping[int, exp.Expr]) -> None:
    """Rewrites the copy of `tree` whose nodes are `twins`, keyed by the originals' ids."""
    stored = {id(column) for column, _ in lineage.columns}
    passed_on = [column for column in tree.find_all(exp.Column) if id(column) not in stored]
    computed_on = {
        column.name.lower()
        for column in passed_on
        if not isinstance(column.parent, exp.Select | exp.Group)
    }

    def true_value(value: exp.Expr, origin: Origin, use: exp.Expr, needed: bool) -> exp.Expr:
        table, name = origin.table, origin.column
        if table.is_rewritten(name):
            needed = (needed or _can_be_typed(table, name)) and not stays_text(name, tree)
        for template in (table.read_sql(name, use), needed and table.typed_sql(name)):
            value = filled(template, table.engine.dialect, x=value) if template else value
        return value

    def through_star(origin: Origin, select: exp.Select) -> exp.Expr:
        name = origin.column.lower()
        column = exp.column(identifier(origin.column), identifier(origin.through.alias_or_name))
        if not any(name == each.name.lower() for each in passed_on):
            return column
        value = true_value(column, origin, select, name in computed_on)
        return value if value is column else exp.alias_(value, column.this.copy())

    for column, origin in lineage.columns:
        twin, parent = twins[id(column)], column.parent
        output = parent if isinstance(parent, exp.Alias) else column
        if isinstance(output.parent, exp.Select):
            needed = output.alias_or_name.lower() in computed_on or _sorted_by_position(output)
        elif isinstance(parent, exp.EQ | exp.NEQ | exp.In):
            is_text = origin.table.profile.columns[origin.column].type == "text"
            needed = not is_text and parent.find(exp.Literal) is not None
            needed = needed and _can_be_typed(origin.table, origin.column)
        else:
            needed = not isinstance(parent, exp.Group | exp.Like | exp.ILike)
        value = true_value(twin, origin, parent or column, needed)
        if value is not twin:
            keeps_name = isinstance(parent, exp.Select)
            twin.replace(exp.alias_(value, twin.this.copy()) if keeps_name else value)
    for star in tree.find_all(exp.Star) if passed_on else ():
        _spell_out(star, lineage, twins, through_star)


def _can_be_typed(table: Table, name: str) -> bool:
    """A stray value, such as one long postcode, does not stand in the way of an equality."""
    try:
        table.typed_sql(name)
    except SourceError:
        return False
    return True


def _sorted_by_position(output: exp.Expr) -> bool:
    order = output.parent.args.get("order") if output.parent else None
    keys = order.expressions if order else []
    position = str((output.index or 0) + 1)
    return any(key.this.is_int and key.name == position for key in keys)


def _spell_out(
    star: exp.Star,
    lineage: Lineage,
    twins: Mapping[int, exp.Expr],
    true_output: Callable[[Origin, exp.Select], exp.Expr],
) -> None:
    """`SELECT *` in a subquery would pass a mistyped column on to the query around it."""
    output = star.parent if isinstance(star.parent, exp.Column) else star
    select = output.parent
    if not isinstance(select, exp.Select) or select.parent is None:
        return
    owner, joins = output.text("table").lower(), select.args.get("joins") or []
    outputs: list[exp.Expr] = []
    for clause in filter(None, [select.args.get("from_"), *joins]):
        alias, table = clause.this.alias_or_name, lineage.table_of(clause.this)
        if owner not in ("", alias.lower()) or clause.text("kind") in ("SEMI", "ANTI"):
            continue
        merged = {name.name.lower() for name in clause.args.get("using") or () if not owner}
        if table:
            names = (name for name in table.columns if name.lower() not in merged)
            outputs += (true_output(Origin(table, name, clause.this), select) for name in names)
        else:
            outputs.append(exp.Column(this=exp.Star(), table=identifier(alias)))
    if not any(isinstance(each, exp.Alias) for each in outputs):
        return
    merges_both = (j.method or (j.args.get("using") and j.side in ("RIGHT", "FULL")) for j in joins)
    is_unnamed = any(each.is_star and not each.text("table") for each in outputs)
    if any(star.args.values()) or any(merges_both) or is_unnamed:
        raise QueryError("Name the columns in the place of *, since some need their true types.")
    twins[id(output)].replace(outputs)
