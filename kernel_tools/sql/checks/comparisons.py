"""The places where a query compares a stored column with a literal."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.sources.base import Table
from kernel_tools.sql.flow import Field, Flow, Value
from kernel_tools.sql.names import identifier

_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Is)
_RESPELLINGS = (exp.Lower, exp.Upper, exp.Trim, exp.Cast, exp.Collate)


@dataclass(frozen=True)
class Operand:
    table: Table
    column: str
    expression: exp.Expr
    """The bare column, or the column inside LOWER, TRIM and the like."""


@dataclass(frozen=True)
class Comparison:
    node: exp.Expr
    operands: list[Operand]
    """Several when the column comes out of a UNION."""
    literal: exp.Literal

    @property
    def is_pattern(self) -> bool:
        return isinstance(self.node, exp.Like | exp.ILike)

    @property
    def is_of_dates(self) -> bool:
        first = self.operands[0]
        return first.table.profile.columns[first.column].temporal


def comparisons(flow: Flow) -> Iterator[Comparison]:
    for literal in flow.tree.find_all(exp.Literal):
        side: exp.Expr = literal
        while isinstance(side.parent, exp.Paren | exp.Collate | exp.Lower | exp.Upper):
            side = side.parent
        node, other = side.parent, None
        if isinstance(node, _EQUALITIES):
            other = node.expression if side is node.this else node.this
        elif isinstance(node, exp.In | exp.Like | exp.ILike) and side is not node.this:
            other = node.this
        elif isinstance(node, exp.If) and side is node.this and isinstance(node.parent, exp.Case):
            other = node.parent.this
        if node and other and (operands := _operands(flow, other)):
            yield Comparison(node, operands, literal)


def written_value(comparison: Comparison) -> exp.Expr:
    """The literal with any LOWER or COLLATE around it."""
    side: exp.Expr = comparison.literal
    while side.parent and side.parent is not comparison.node:
        side = side.parent
    return side


def _operands(flow: Flow, value: Value) -> list[Operand]:
    """Empty unless every branch is a stored column."""
    value = flow.settled(value)
    if isinstance(value, Field):
        if value.relation.table and (column := value.stored):
            return [Operand(value.relation.table, column, exp.column(identifier(column)))]
        found = [_operands(flow, inner) for inner in flow.behind(value)]
        return [operand for each in found for operand in each] if all(found) else []
    if not isinstance(value, _RESPELLINGS):
        return []
    operands = []
    for inner in _operands(flow, value.this):
        respelled = value.copy()
        respelled.set("this", inner.expression)
        operands.append(Operand(inner.table, inner.column, respelled))
    return operands
