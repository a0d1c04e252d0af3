"""A measure as totals that add up over groups of rows: one total, or one divided by another."""

from dataclasses import dataclass

from sqlglot import exp

_WRAPPERS = (exp.Alias, exp.Paren, exp.Round)


@dataclass(frozen=True)
class Quotient:
    amount: exp.Expr
    weight: exp.Expr | None = None
    """None for a plain total."""


def as_quotient(node: exp.Expr) -> Quotient | None:
    """None for a measure that has no parts, such as a median.

    A distinct count passes, though only the data can tell over which groups it adds up.
    """
    if _only_wraps(node):
        return as_quotient(node.this)
    call = node.this if isinstance(node, exp.Filter) else node
    if isinstance(call, exp.Sum | exp.Count | exp.CountIf):
        return Quotient(exp.Coalesce(this=node.copy(), expressions=[exp.convert(0)]))
    if isinstance(call, exp.Avg):
        totals: list[exp.Expr] = [kind(this=call.this.copy()) for kind in (exp.Sum, exp.Count)]
        if call is not node:
            totals = [exp.Filter(this=t, expression=node.expression.copy()) for t in totals]
        return Quotient(*totals)
    if isinstance(node, exp.Neg):
        inner = as_quotient(node.this)
        return inner and Quotient(-inner.amount, inner.weight)
    return _of_arithmetic(node) if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Div) else None


def _only_wraps(node: exp.Expr) -> bool:
    if isinstance(node, exp.Coalesce | exp.Nullif):
        return all(each.name == "0" for each in node.iter_expressions() if each is not node.this)
    if isinstance(node, exp.Cast):
        return node.to.is_type(*exp.DataType.REAL_TYPES)
    return isinstance(node, _WRAPPERS)


def _of_arithmetic(node: exp.Binary) -> Quotient | None:
    def combined(a: exp.Expr, b: exp.Expr) -> exp.Expr:
        return type(node)(this=exp.paren(a), expression=exp.paren(b))

    left, right = as_quotient(node.left), as_quotient(node.right)
    is_sum = isinstance(node, exp.Add | exp.Sub)
    if left and right:
        if left.weight or right.weight or isinstance(node, exp.Mul):
            return None
        return (
            Quotient(combined(left.amount, right.amount))
            if is_sum
            else Quotient(left.amount, right.amount)
        )
    part, constant = (left, node.right) if left else (right, node.left)
    if part is None or constant.find(exp.Column, exp.AggFunc, exp.Query):
        return None
    if is_sum:
        if part.weight is None:
            return None
        constant = constant * part.weight
    elif right and isinstance(node, exp.Div):
        return None
    amount = combined(part.amount, constant) if left else combined(constant, part.amount)
    return Quotient(amount, part.weight)
