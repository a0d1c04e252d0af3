"""A constant dressed up as a result.

SELECT 42 + 0 * COUNT(*) FROM orders
SELECT name, CASE name WHEN 'Norway' THEN 5400000 END AS population FROM countries

A label beside computed values is fine, and so is a value that the question or a filter gives.
"""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.sql.checks.dependence import depends_on_data, stand_ins
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import YEARS, Inspection, numbers_in
from kernel_tools.sql.checks.named_terms import definitions
from kernel_tools.sql.clauses import branches, filter_literals, group_keys
from kernel_tools.sql.flow import Value
from kernel_tools.words import fold, name_words, stem

_REPAIR = "Compute the answer from the tables' columns. If they do not hold it, decline."
_SMALLEST_FIGURE = 101
"""Below it, a number in a heading is a percentile, an age or a count of days."""


def constant(inspection: Inspection) -> Iterator[Fault]:
    if message := next(_findings(inspection), None):
        yield Fault("constant", message, f"{message} {_REPAIR}")


def _findings(inspection: Inspection) -> Iterator[str]:
    flow = inspection.flow
    sides = [flow.outputs(side) for side in branches(flow.tree)]
    # A star over a PIVOT or a table function cannot be spelled out.
    if any(len(side) != len(inspection.frame.columns) for side in sides):
        return
    values = [value for side in sides for _, value in side]
    if not any(depends_on_data(flow, value) for value in values):
        yield "The result is written into the query, and does not come from the data."
    for at, alike in enumerate(zip(*sides, strict=True)):
        name = alike[0][0]
        if any(_supplies_a_fact(inspection, at, name, value, len(sides)) for _, value in alike):
            yield f"Column {at + 1} of the result shows a value that is written into the query."
    for output in next(branches(flow.tree)).selects:
        figures = {n for n in numbers_in(output.alias) if n >= _SMALLEST_FIGURE and n not in YEARS}
        if " " in output.alias and figures and not figures <= numbers_in(_given(inspection)):
            yield "A heading of the result states a figure that does not come from the data."


def _supplies_a_fact(inspection: Inspection, at: int, name: str, value: Value, sides: int) -> bool:
    flow = inspection.flow
    for literal in stand_ins(flow, value):
        if literal.is_string and not literal.name.replace(".", "", 1).isdecimal():
            # Only what is asked for by name can be told from a label.
            is_asked = not set(map(stem, name_words(name))).isdisjoint(inspection.stems)
            is_label = sides > 1 or inspection.totals or depends_on_data(flow, value)
            if is_asked and not is_label and fold(literal.name) not in fold(_given(inspection)):
                return True
        # Zero, one and the position of a branch mark rows; they state nothing.
        elif (number := float(literal.name)) not in range(sides + 1):
            is_given = number in inspection.asked_numbers | numbers_in(_given(inspection))
            shown = inspection.frame.iloc[:, at].isin([number, -number, literal.name]).any()
            if shown and not is_given and not _names_a_group(literal):
                return True
    return False


def _names_a_group(literal: exp.Literal) -> bool:
    select = literal.parent_select
    output = literal.find_ancestor(exp.Alias, exp.Select)
    if select is None or not literal.find_ancestor(exp.Case):
        return False
    computed = output.this if isinstance(output, exp.Alias) else literal.find_ancestor(exp.Case)
    alias = output.alias.lower() if output else ""
    return any(key == computed or key.name.lower() == alias != "" for key in group_keys(select))


def _given(inspection: Inspection) -> str:
    defined = (mapping.sql for _, mapping in definitions(inspection))
    today = str(inspection.box.today.year)
    return "\n".join([inspection.question, today, *filter_literals(inspection.flow.tree), *defined])
