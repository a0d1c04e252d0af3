"""The rows that a SELECT works on, before it groups them, as a query that can be probed."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from kernel_tools.sql.clauses import conjuncts, group_keys, own, twins_in, window_of, with_filter
from kernel_tools.sql.flow import Field, Flow, Relation
from kernel_tools.sql.names import identifier

_ROW_CLAUSES = ("from_", "joins", "laterals")


class Rows:
    """Good for one query, since `carry` rewrites its FROM clause."""

    def __init__(self, flow: Flow, select: exp.Select) -> None:
        self._flow, self._select, self._copy = flow, select, select.copy()
        self._twins = twins_in(self._copy, of=select)
        self._wrapped: dict[Relation, exp.Select] = {}
        self._carried = 0
        self._conditions: list[exp.Expr] = []
        self._outer_keys: list[exp.Expr] = []
        for condition in conjuncts(select.args.get("where")):
            if (key := self._correlated_side(condition)) is not None:
                self._outer_keys.append(key)
            else:
                self._conditions.append(self.local(condition))

    def local(self, expression: exp.Expr) -> exp.Expr:
        """A copy of a part of the SELECT that does without the SELECT's aliases."""
        holder = exp.Paren(this=expression.copy())
        for column, twin in zip(
            list(own(expression, exp.Column)), list(own(holder.this, exp.Column)), strict=True
        ):
            if isinstance(meaning := self._flow.meaning(column), exp.Expr):
                twin.replace(exp.Paren(this=self.local(meaning)))
        return holder.this.pop()  # type: ignore[no-any-return]

    def keys(self, aggregate: exp.Expr | None = None) -> dict[str, exp.Expr]:
        """What divides the rows into groups, named k0, k1 and so on. There is always a k0."""
        keys = [*grouping(self._select, aggregate), *self._outer_keys]
        return {f"k{at}": key for at, key in enumerate([exp.true(), *map(self.local, keys)])}

    def keep_those_in(self, aggregate: exp.Expr) -> None:
        """Leave out the rows that an aggregate skips, or that add nothing to it."""
        call, argument = with_filter(aggregate), argument_of(aggregate)
        if call is not aggregate:
            self._conditions.append(self.local(call.expression.this))
        if argument is None:
            return
        value = exp.Paren(this=self.local(argument))
        if isinstance(aggregate, exp.Sum | exp.CountIf):
            # As text, since a sum may be of numbers or of booleans.
            digits = exp.Anonymous(
                this="TRIM", expressions=[exp.cast(value, "TEXT"), exp.Literal.string("0.")]
            )
            self._conditions.append(digits.isin("", "false").not_())
        else:
            self._conditions.append(value.is_(exp.null()).not_())

    def carry(self, leaf: Relation, value: exp.Expr) -> exp.Column:
        """Compute `value` on a leaf's own rows, and bring it up through the joins."""
        column = self._add(self._wrapper(leaf), value)
        select = leaf.select
        while select is not self._select:
            twin = self._twins[id(select)]
            assert isinstance(twin, exp.Select) and select.parent_select
            column, select = self._add(twin, column), select.parent_select
        return column

    def row_number(self, leaf: Relation) -> exp.Column:
        return self.carry(leaf, exp.Window(this=exp.RowNumber(), over="OVER"))

    def query(self, outputs: Mapping[str, exp.Expr]) -> exp.Select:
        rows = exp.Select(**{clause: self._copy.args.get(clause) for clause in _ROW_CLAUSES})
        rows.set("expressions", [exp.alias_(value, name) for name, value in outputs.items()])
        if self._conditions:
            rows.where(*self._conditions, copy=False)
        if recursive := [cte.copy() for cte in self._flow.tree.ctes]:
            rows.set("with_", exp.With(expressions=recursive, recursive=True))
        return rows

    def _add(self, select: exp.Select, value: exp.Expr) -> exp.Column:
        self._carried += 1
        name = f"_carried{self._carried}"
        select.append("expressions", exp.alias_(value, name))
        return exp.column(name)

    def _wrapper(self, leaf: Relation) -> exp.Select:
        if leaf not in self._wrapped:
            twin, table = self._twins[id(leaf.node)], leaf.table
            outputs: list[exp.Expr] = [exp.Star()]
            if table and not twin.alias_column_names:
                # A star would load every column of a frame.
                outputs = [exp.column(identifier(c)) for c in self._flow.query.reads[table]]
            inner = exp.Select(expressions=outputs, from_=exp.From(this=twin.copy()))
            alias = twin.alias_or_name or f"_rows{len(self._wrapped)}"
            twin.replace(inner.subquery(identifier(alias), copy=False))
            self._wrapped[leaf] = inner
        return self._wrapped[leaf]

    def _correlated_side(self, condition: exp.Expr) -> exp.Expr | None:
        """A subquery that runs once for each outer value is in effect grouped by that value."""
        if isinstance(condition, exp.EQ):
            relations = self._flow.relations(self._select)
            for inner, outer in (
                (condition.left, condition.right),
                (condition.right, condition.left),
            ):
                field = self._flow.meaning(outer) if isinstance(outer, exp.Column) else None
                if isinstance(field, Field) and field.relation not in relations:
                    return inner
        return None


def grouping(select: exp.Select, aggregate: exp.Expr | None) -> Sequence[exp.Expr]:
    window = aggregate and window_of(aggregate)
    return (window.args.get("partition_by") or []) if window else group_keys(select)


def argument_of(aggregate: exp.Expr) -> exp.Expr | None:
    """None for COUNT(*)."""
    argument = aggregate.this
    if isinstance(argument, exp.Order):
        argument = argument.this
    if isinstance(argument, exp.Distinct):
        argument = argument.expressions[0]
    return argument if isinstance(argument, exp.Expr) and not argument.is_star else None
