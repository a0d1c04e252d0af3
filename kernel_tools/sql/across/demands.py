"""What a query demands of the rows of one table in a FROM clause.

A row that fails a demand can be left out without changing the result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import cast

from sqlglot import exp

from kernel_tools.sources.result_size import row_limit
from kernel_tools.sql.clauses import conjuncts
from kernel_tools.sql.lineage import Lineage, Origin, cte_named

Stored = Callable[[exp.Expr], str | None]
"""The column of the table that an expression is, if it is one."""

_ROWS_DEPEND_ON_OTHERS = ("limit", "offset", "qualify", "sample")


@dataclass(frozen=True)
class Demand:
    condition: exp.Expr
    stored: Stored
    may_be_padded: bool
    """An outer join puts NULLs in the place of a row that is left out."""


@dataclass(frozen=True)
class Link:
    """The column must equal some value of the other."""

    column: str
    other: Origin


class Demands:
    def __init__(self, tree: exp.Query, lineage: Lineage) -> None:
        self._tree = tree
        self._origins = {id(column): origin for column, origin in lineage.columns}
        self._tables = {id(node): table for node, table in lineage.tables}
        self._spelled: list[exp.Column] = []
        """Columns that stand for a star, kept so that their ids stay their own."""

    def on(self, node: exp.Table) -> list[Demand]:
        def stored(value: exp.Expr) -> str | None:
            origin = self._origins.get(id(value.unnest()))
            return origin.column if origin and origin.through is node else None

        return list(self._on(node, stored, may_be_padded=False))

    def links(self, node: exp.Table) -> Iterator[Link]:
        for demand in self.on(node):
            for own, theirs in _equalities(demand.condition):
                column, other = demand.stored(own), self._source_of(theirs)
                if column and other:
                    yield Link(column, other)
        yield from self._links_by_using(node)

    def _on(self, item: exp.Expr, stored: Stored, may_be_padded: bool) -> Iterator[Demand]:
        """For an item of a FROM clause, and then for the query around the one that it is in."""
        select = select_of(item)
        if select is None:
            return
        may_be_padded |= _may_be_padded(item, select)
        joins = (join for join in _joins(select) if _narrows(join, item))
        for clause in [select.args.get("where"), *(join.args.get("on") for join in joins)]:
            yield from (Demand(each, stored, may_be_padded) for each in _tests_in(clause))
        if not _passes_rows_on(select):
            return
        if outer := self._item_for(select):
            yield from self._on(outer, self._through(outer, select, stored), may_be_padded)
        elif test := _membership_test(select):
            yield Demand(test, stored, may_be_padded)

    def _through(self, item: exp.Expr, select: exp.Select, stored: Stored) -> Stored:
        def outside(value: exp.Expr) -> str | None:
            value = value.unnest()
            if not isinstance(value, exp.Column) or _item_named_by(value) is not item:
                return None
            output = self._output(select, value.name)
            return stored(output) if output else None

        return outside

    def _item_for(self, select: exp.Select) -> exp.Expr | None:
        """Where a subquery or CTE is read, if that is in one place."""
        parent = select.parent
        if isinstance(parent, exp.CTE) and not parent.alias_column_names:
            uses = [each for each in self._tree.find_all(exp.Table) if cte_named(each) is parent]
            is_recursive = isinstance(parent.parent, exp.With) and parent.parent.recursive
            return uses[0] if len(uses) == 1 and not is_recursive else None
        return parent if isinstance(parent, exp.Subquery) and select_of(parent) else None

    def _source_of(self, value: exp.Expr) -> Origin | None:
        """The stored column that every value of the expression comes from."""
        value = value.unnest()
        if id(value) in self._origins:
            origin = self._origins[id(value)]
            return origin if select_of(origin.through) else None
        item = _item_named_by(value) if isinstance(value, exp.Column) else None
        home = cte_named(item) if isinstance(item, exp.Table) else item
        if home is None or home.alias_column_names or not isinstance(home.this, exp.Select):
            return None
        output = self._output(home.this, value.name)
        return self._source_of(output) if output else None

    def _output(self, select: exp.Select, name: str) -> exp.Expr | None:
        outputs = select.expressions
        if not select.is_star:
            named = [each for each in outputs if each.alias_or_name.lower() == name.lower()]
            return named[0].unalias() if len(named) == 1 else None
        items = _items(select)
        table = self._tables.get(id(items[0])) if len(items) == len(outputs) == 1 else None
        is_plain = isinstance(outputs[0], exp.Star) and not any(outputs[0].args.values())
        if table and is_plain and (column := table.column_named(name)):
            assert isinstance(items[0], exp.Table)
            spelled = exp.column(column)
            self._spelled.append(spelled)
            self._origins[id(spelled)] = Origin(table, column, items[0])
            return spelled
        return None

    def _links_by_using(self, node: exp.Table) -> Iterator[Link]:
        select = select_of(node)
        if select is None or not all(id(item) in self._tables for item in _items(select)):
            return
        for place, join in enumerate(_joins(select)):
            for name in (join.args.get("using") or ()) if _narrows(join, node) else ():
                ends = [
                    Origin(self._tables[id(item)], column, cast(exp.Table, item))
                    for item in _items(select)[: place + 2]
                    if (column := self._tables[id(item)].column_named(name.name))
                ]
                if len(ends) == 2:
                    pairs = (ends, ends[::-1])
                    yield from (Link(a.column, b) for a, b in pairs if a.through is node)


def first_rows(node: exp.Table) -> int | None:
    """The n of `SELECT a, b FROM t LIMIT n`, which any n rows satisfy."""
    select = select_of(node)
    return row_limit(select) if select and _is_plain(select, "limit") else None


def select_of(item: exp.Expr) -> exp.Select | None:
    """The query that the item is read by, if it and its joins are of the ordinary kinds."""
    select = item.parent.parent if isinstance(item.parent, exp.From | exp.Join) else None
    if not isinstance(select, exp.Select) or item.arg_key != "this" or select.args.get("sample"):
        return None
    for each in _items(select):
        if each.alias_column_names or any(map(each.args.get, ("sample", "pivots", "joins"))):
            return None
    for join in _joins(select):
        # There, a bare name is the value of either side.
        merges_columns = join.args.get("using") and join.side in ("RIGHT", "FULL")
        if join.method or merges_columns:
            return None
    return select


def _joins(select: exp.Select) -> list[exp.Join]:
    return select.args.get("joins") or []


def _items(select: exp.Select) -> list[exp.Expr]:
    first = select.args.get("from_")
    return [clause.this for clause in [first, *_joins(select)] if clause]


def _item_named_by(column: exp.Column) -> exp.Expr | None:
    select = column.parent_select
    items = _items(select) if select else []
    if not column.table:
        return items[0] if len(items) == 1 else None
    return next((i for i in items if i.alias_or_name.lower() == column.table.lower()), None)


def _place(item: exp.Expr) -> int:
    return item.parent.index or 0 if isinstance(item.parent, exp.Join) else -1


def _narrows(join: exp.Join, item: exp.Expr) -> bool:
    """Whether the item's rows that fail the join's condition are dropped."""
    if join.this is item:
        return join.side in ("", "LEFT")
    return _place(item) < (join.index or 0) and join.side in ("", "RIGHT") and join.kind != "ANTI"


def _may_be_padded(item: exp.Expr, select: exp.Select) -> bool:
    return any(
        join.side in (("LEFT", "FULL") if join.this is item else ("RIGHT", "FULL"))
        for join in _joins(select)[max(_place(item), 0) :]
    )


def _passes_rows_on(select: exp.Select) -> bool:
    """Whether a test of a plain output can as well be made first. Grouped by, it still can."""
    distinct, group = select.args.get("distinct"), select.args.get("group")
    return not (
        any(map(select.args.get, _ROWS_DEPEND_ON_OTHERS))
        or (distinct and distinct.args.get("on"))
        or (group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets))
        or select.find(exp.Window)
    )


def _tests_in(clause: exp.Expr | None) -> Iterator[exp.Expr]:
    """Those that must all hold. Behind EXISTS, they must hold for some row of the subquery."""
    for test in conjuncts(clause):
        if isinstance(test, exp.And):
            yield from _tests_in(test)
        elif not isinstance(test, exp.Exists):
            yield test
        elif _is_plain(test.this, "joins", "where"):
            yield from _tests_in(test.this.args.get("where"))


def _is_plain(select: exp.Expr, *allowed: str) -> bool:
    """Whether it only picks columns, with no clauses but these."""
    clauses = {key for key, value in select.args.items() if value} - {"expressions", "from_"}
    outputs = (each.unalias() for each in select.expressions)
    return clauses <= set(allowed) and all(
        isinstance(each, exp.Literal | exp.Star | exp.Column) for each in outputs
    )


def _membership_test(select: exp.Select) -> exp.In | None:
    """The `x IN (select)` around it, if only a match counts: NOT IN also asks about NULLs."""
    test = select.parent and select.parent.parent
    if not isinstance(test, exp.In) or test.args.get("query") is not select.parent:
        return None
    around = test.parent
    while isinstance(around, exp.Paren | exp.Connector):
        around = around.parent
    is_true = isinstance(around, exp.Is) and around.expression == exp.true()
    return test if is_true or isinstance(around, exp.Where) else None


def _equalities(condition: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """The pairs that must be equal, each both ways round."""
    pairs: list[tuple[exp.Expr, exp.Expr]] = []
    if isinstance(condition, exp.EQ):
        pairs = [(condition.this, condition.expression)]
    elif isinstance(condition, exp.In) and (query := condition.args.get("query")):
        tested = condition.this
        values = tested.expressions if isinstance(tested, exp.Tuple) else [tested]
        if isinstance(query.this, exp.Select) and not query.this.is_star:
            outputs = [each.unalias() for each in query.this.expressions]
            pairs = list(zip(values, outputs, strict=False)) if len(values) == len(outputs) else []
    for a, b in pairs:
        yield from ((a, b), (b, a))
