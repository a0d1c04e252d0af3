"""A literal that its column does not hold.

SELECT COUNT(*) FROM orders WHERE status = 'Shipped'   -- stored as 'SHIPPED'

Each literal is looked up in its whole column, so values that never occur together give a true zero.
"""

import re
from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.values import values_of
from kernel_tools.sql.checks.comparisons import Comparison, Operand, comparisons, written_value
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import YEARS, Inspection, numbers_in
from kernel_tools.sql.checks.named_terms import definitions, expression_of, rules
from kernel_tools.sql.checks.nearest import absence
from kernel_tools.sql.clauses import conjuncts, merges_rows
from kernel_tools.sql.names import identifier
from kernel_tools.words import fold, stem, words

_ISO = re.compile(r"\d{4}-\d\d")


def absent_literal(inspection: Inspection) -> Iterator[Fault]:
    found = [each for each in comparisons(inspection.flow) if _must_be_held(inspection, each)]
    absent = [each for each in found if not _is_held(inspection, each)]
    held = {_spelling(each) for each in found if not any(each is other for other in absent)}
    for each in absent:
        # Other spellings listed beside the stored one do no harm.
        is_listed = isinstance(each.node, exp.In) or isinstance(each.node.parent, exp.Or)
        if (is_listed and _spelling(each) in held) or _is_from_the_ontology(inspection, each):
            continue
        if each.is_of_dates:
            if not _is_written_as_stored(inspection, each):
                yield absence(inspection, each)
        elif not each.is_pattern or _is_wrong_pattern(inspection, each):
            yield absence(inspection, each)


def _must_be_held(inspection: Inspection, comparison: Comparison) -> bool:
    """No order of 7 items, or on some day, is a true zero. No order 7 is an unknown value."""
    operand, literal = comparison.operands[0], comparison.literal
    profile = operand.table.profile.columns[operand.column]
    if not literal.name.strip():
        return False
    if profile.temporal:
        # Only these are compared as text, in the form in which the dates are stored.
        is_text = operand.table.is_rewritten(operand.column) and not _ISO.match(literal.name)
        return comparison.is_pattern or (is_text and isinstance(operand.expression, exp.Column))
    if profile.type == "text" or comparison.is_pattern:
        return True
    if not profile.numeric:
        return False
    if not (numbers := numbers_in(literal.name)) or (literal.is_string and literal.name.islower()):
        return True
    term = inspection.box.ontology.column_term(operand.table.name, operand.column)
    if term and term.kind == "time":
        # A year that was asked for, and is not there, is a matter of the period covered.
        years = {number for number in inspection.asked_numbers if number in YEARS}
        meant = (*years, inspection.box.today.year)
        return bool(years) and all(abs(max(numbers) - year) > 1 for year in meant)
    if term and term.kind == "key" and numbers != {0}:
        return True
    return not numbers <= {0, 1, *inspection.asked_numbers}


def _is_held(inspection: Inspection, comparison: Comparison) -> bool:
    test, literal = type(comparison.node) if comparison.is_pattern else exp.EQ, comparison.literal
    for operand in comparison.operands:
        is_bare = isinstance(operand.expression, exp.Column) and literal.parent is comparison.node
        if is_bare and literal.name in values_of(operand.table).of_column(operand.column):
            return True
    return _let_rows_through(inspection, comparison) or _any_row(inspection, comparison, test)


def _let_rows_through(inspection: Inspection, comparison: Comparison) -> bool:
    """Spares a large table a second scan."""
    select, node = inspection.flow.tree, comparison.node
    if not isinstance(select, exp.Select) or inspection.frame.empty or node.args.get("negate"):
        return False
    is_required = any(node is each for each in conjuncts(select.args.get("where")))
    needs_rows = bool(select.args.get("group")) or not merges_rows(select)
    return is_required and needs_rows and isinstance(node, exp.EQ | exp.Like | exp.ILike)


def _any_row(inspection: Inspection, comparison: Comparison, test: type[exp.Expr]) -> bool:
    """The engine decides, since it knows the column's collation."""
    for operand in comparison.operands:
        condition = test(
            this=operand.expression.copy(), expression=written_value(comparison).copy()
        )
        if isinstance(escape := comparison.node.parent, exp.Escape):
            condition = exp.Escape(this=condition, expression=escape.expression.copy())
        if _matches_a_row(inspection, operand, condition):
            return True
    return False


@once_per_table
def _matches(table: Table) -> dict[str, bool]:
    """Whether each condition that was tried holds for some row."""
    return {}


def _matches_a_row(inspection: Inspection, operand: Operand, condition: exp.Expr) -> bool:
    known, key = _matches(operand.table), condition.sql()
    if key not in known:
        rows = exp.select(exp.alias_(exp.true(), "found")).from_(
            exp.Table(this=identifier(operand.table.name))
        )
        counts = inspection.probe("SELECT COUNT(*) FROM probed", rows.where(condition).limit(1))
        known[key] = counts != (0,)
    return known[key]


def _is_written_as_stored(inspection: Inspection, comparison: Comparison) -> bool:
    """Some date matches it with other digits. So '2024-03%' fails where they read 3/31/2024."""
    form = exp.Literal.string(re.sub(r"\d+", "%", comparison.literal.name))
    return any(
        _matches_a_row(inspection, each, exp.Like(this=each.expression.copy(), expression=form))
        for each in comparison.operands
    )


def _is_wrong_pattern(inspection: Inspection, comparison: Comparison) -> bool:
    """A search for what the question spells out may truly find nothing."""
    pattern, node = comparison.literal.name, comparison.node
    if not {"%", "_"} & set(pattern) or _any_row(inspection, comparison, exp.ILike):
        return True
    is_negated = node.args.get("negate") or isinstance(node.parent, exp.Not)
    pieces = filter(words, re.split(r"\\?[%_]", fold(pattern)))
    is_asked = all(piece in fold(inspection.question) for piece in pieces)
    # One of several alternatives may find nothing.
    return not (is_asked or is_negated or isinstance(node.parent, exp.Or))


def _is_from_the_ontology(inspection: Inspection, comparison: Comparison) -> bool:
    """A rule may exclude a value that today's rows happen to lack."""
    written = [mapping.sql for _, mapping in definitions(inspection)]
    written += [rule.sql for rule in rules(inspection) if rule.kind == "required"]
    columns = {operand.column.lower() for operand in comparison.operands}
    return any(
        comparison.literal in tree.find_all(exp.Literal)
        and any(column.name.lower() in columns for column in tree.find_all(exp.Column))
        for tree in map(expression_of, written)
    )


def _spelling(comparison: Comparison) -> tuple[str, tuple[str, ...]]:
    return comparison.operands[0].column, tuple(map(stem, words(comparison.literal.name)))
