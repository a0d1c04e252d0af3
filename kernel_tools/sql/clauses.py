"""Reading the parts of one SELECT, without those of its subqueries."""

from collections.abc import Iterator
from typing import TypeVar

from sqlglot import exp

Node = TypeVar("Node", bound=exp.Expr)


def own(root: exp.Expr, kind: type[Node]) -> Iterator[Node]:
    for node in root.walk(prune=lambda n: n is not root and isinstance(n, exp.Query)):
        if isinstance(node, kind):
            yield node


def branches(query: exp.Expr) -> Iterator[exp.Query]:
    """The sides of a UNION, INTERSECT or EXCEPT, or else the query itself."""
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        yield from branches(query.this)
        yield from branches(query.expression)
    elif isinstance(query, exp.Query):
        yield query


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if condition is None:
        return []
    if isinstance(condition, exp.Where | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return [each for part in condition.flatten() for each in conjuncts(part)]
    return [condition]


def row_conditions(select: exp.Expr) -> list[exp.Expr]:
    """The conjuncts of its WHERE and of its joins."""
    on = (join.args.get("on") for join in select.args.get("joins") or ())
    return [each for clause in (select.args.get("where"), *on) for each in conjuncts(clause)]


def by_position(key: exp.Expr, select: exp.Expr) -> exp.Expr:
    """The output that `ORDER BY 2` or `GROUP BY 2` stands for. Any other key is itself."""
    outputs: list[exp.Expr] = select.expressions
    is_position = key.is_int and 0 < int(key.to_py()) <= len(outputs)
    return outputs[int(key.to_py()) - 1].unalias() if is_position else key


def twins_in(copy: exp.Expr, of: exp.Expr) -> dict[int, exp.Expr]:
    """Each node of a copy, by the id of the node that it was copied from."""
    return {id(node): twin for node, twin in zip(of.walk(), copy.walk(), strict=True)}


def with_filter(aggregate: exp.Expr) -> exp.Expr:
    return aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate


def window_of(aggregate: exp.Expr) -> exp.Window | None:
    call = with_filter(aggregate)
    return call.parent if isinstance(call.parent, exp.Window) and call.arg_key == "this" else None


def aggregates(root: exp.Expr) -> list[exp.AggFunc]:
    """Those that merge rows. SQLite's MAX(a, b) does not, and nor does a window."""
    return [
        node
        for node in own(root, exp.AggFunc)
        if not window_of(node) and not (isinstance(node, exp.Max | exp.Min) and node.expressions)
    ]


def merges_rows(select: exp.Select) -> bool:
    return bool(select.args.get("group") or aggregates(select))


def group_keys(select: exp.Select) -> list[exp.Expr]:
    """With positions and ALL spelled out. Of a ROLLUP or CUBE, the finest grouping."""
    group = select.args.get("group")
    if group is None:
        return []
    if group.args.get("all"):
        return [output.unalias() for output in select.selects if not aggregates(output)]
    keys: list[exp.Expr] = []
    pending = list(group.iter_expressions())
    for key in pending:
        if isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
            pending += key.expressions
        else:
            keys.append(by_position(key, select))
    return keys


def outcomes(choice: exp.Expr) -> list[exp.Expr] | None:
    """The values that a CASE or IF chooses among; None for any other expression."""
    if isinstance(choice, exp.Case):
        given = [*(each.args["true"] for each in choice.args["ifs"]), choice.args.get("default")]
    elif isinstance(choice, exp.If) and choice.arg_key != "ifs":
        given = [choice.args["true"], choice.args.get("false")]
    else:
        return None
    return [value for value in given if value and not isinstance(value, exp.Null)]


def filter_literals(tree: exp.Expr) -> Iterator[str]:
    """The literals that choose rows, without those that the query merely outputs."""
    for literal in tree.find_all(exp.Literal):
        holder = literal.find_ancestor(exp.Predicate, exp.Limit, exp.Interval, exp.Select)
        is_case_label = isinstance(literal.parent, exp.If) and literal.arg_key == "this"
        if is_case_label or not isinstance(holder, exp.Select | None):
            yield literal.name
