"""Whether a value of a query depends on the data, and which literals can stand in for it."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.sql.clauses import branches, outcomes
from kernel_tools.sql.flow import Field, Flow, Value
from kernel_tools.sql.rows import argument_of

_PICKS = (exp.Max, exp.Min, exp.Avg, exp.Median, exp.AnyValue, exp.First, exp.Last)
_KEEPS_VALUE = (*_PICKS, exp.Cast, exp.Round, exp.Neg, exp.Filter, exp.Window)


def depends_on_data(flow: Flow, value: Value) -> bool:
    """When in doubt, it does."""
    value = flow.settled(value)
    if isinstance(value, Field | exp.Query):
        inner = _inside(flow, value)
        return any(depends_on_data(flow, each) for each in inner) if inner else True
    if isinstance(value, exp.Column | exp.Columns | exp.PositionalColumn | exp.Star):
        return True
    if _is_zero(flow, value):
        return False
    if isinstance(value, exp.Div) and value.left.unnest() == value.right.unnest():
        return False
    if isinstance(value, exp.Exists):
        return _reads_a_table(value)
    if isinstance(value, _KEEPS_VALUE) and not value.expressions:
        return depends_on_data(flow, value.this)
    if isinstance(value, exp.AggFunc | exp.RowNumber):
        sources = flow.relations(value.parent_select or value)
        return any(_reads_a_table(source.node) for source in sources)
    if isinstance(value, exp.Coalesce) and isinstance(value.this, exp.Literal):
        return False
    # With one outcome, a CASE decides only whether the constant is shown.
    if (choices := outcomes(value)) and len(set(choices)) == 1:
        return depends_on_data(flow, choices[0])
    return any(depends_on_data(flow, part) for part in value.iter_expressions())


def stand_ins(flow: Flow, value: Value) -> Iterator[exp.Literal]:
    """The literals that can reach the result as they are."""
    value = flow.settled(value)
    if isinstance(value, exp.Literal):
        yield value
        return
    if isinstance(value, Field | exp.Query):
        parts = _inside(flow, value)
    elif isinstance(value, exp.Coalesce):
        parts = [value.this, *value.expressions]
    elif isinstance(value, exp.Add | exp.Sub):
        sides = (value.left, value.right), (value.right, value.left)
        parts = [kept for kept, other in sides if _is_zero(flow, other)]
    else:
        parts = [value.this] if isinstance(value, _KEEPS_VALUE) else [*(outcomes(value) or ())]
    for part in parts:
        yield from stand_ins(flow, part)


def _inside(flow: Flow, value: Field | exp.Query) -> list[Value]:
    if isinstance(value, Field):
        return flow.behind(value)
    return [output for side in branches(value) for _, output in flow.outputs(side)]


def _is_zero(flow: Flow, value: Value) -> bool:
    value = flow.settled(value)
    if isinstance(value, exp.Literal):
        return value.is_number and not value.name.strip("0.")
    if isinstance(value, exp.Mul):
        return _is_zero(flow, value.left) or _is_zero(flow, value.right)
    if isinstance(value, exp.Sub):
        return bool(value.left.unnest() == value.right.unnest())
    if isinstance(value, exp.Sum | exp.Max | exp.Min | exp.Avg) and (inner := argument_of(value)):
        return _is_zero(flow, inner)
    return isinstance(value, exp.Div) and _is_zero(flow, value.left)


def _reads_a_table(node: exp.Expr) -> bool:
    return any(isinstance(table.this, exp.Identifier) for table in node.find_all(exp.Table))
