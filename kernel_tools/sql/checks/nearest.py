"""The words for a value that a column does not hold, with the nearest ones that it does."""

from kernel_tools.sources.values import values_of
from kernel_tools.spelling import most_like
from kernel_tools.sql.checks.comparisons import Comparison
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.names import literal
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.exposure import is_private
from kernel_tools.words import fold

_CHECK = "absent_literal"
_MAX_OFFERED = 3
_MAX_LISTED = 8
_MAX_VALUE_CHARACTERS = 80
_SIMILAR_ENOUGH = 70
_REPAIR = "Use a stored value only if it is what the question means. Otherwise decline."


def absence(inspection: Inspection, comparison: Comparison) -> Fault:
    table, column = comparison.operands[0].table, comparison.operands[0].column
    wanted, index = comparison.literal.name, values_of(table)
    written = clipped(inspection.sql(comparison.literal), _MAX_VALUE_CHARACTERS)
    lacks = "has no value like" if comparison.is_pattern else "does not hold"
    fact = f"{table.name}.{column} {lacks} {written}."
    if comparison.is_of_dates:
        fact += " Its dates are not written that way."
        return Fault(_CHECK, fact, f"{fact} Compare it with whole dates, as YYYY-MM-DD.", wanted)
    if others := [c for c in table.columns if c != column and wanted in index.of_column(c)]:
        fact += f" It is a value of {table.name}.{others[0]}."
    index.look_beyond_sample(table, [wanted])
    stored = sorted(index.of_column(column))
    nearest = most_like(wanted.strip("%"), stored, _MAX_OFFERED, _SIMILAR_ENOUGH)
    ontology = inspection.box.ontology
    if is_private(ontology, table, column):
        asked = [value for value in nearest if fold(value) in fold(inspection.question)]
        advice = "" if asked else " The column is private; try comparing without case."
        hint = f"{fact}{_offer('Nearest', asked)}{advice} {_REPAIR}"
        # The analyst is offered a name, but no other private value: it might be a password.
        entity = ontology.entity_of(table.name)
        is_name = entity and column in ontology.meaning(entity.id)[1].columns
        return Fault(_CHECK, fact + _offer("Nearest", nearest if is_name else asked), hint, wanted)
    # Any values but category labels would be sample rows, which a model does not get unasked.
    term = ontology.column_term(table.name, column)
    is_short = len(stored) <= _MAX_LISTED and term and ontology.meaning(term.id)[1].values
    message = fact + (_offer("Nearest", nearest) or _offer("It holds", stored if is_short else []))
    return Fault(_CHECK, message, f"{message} {_REPAIR}", wanted)


def _offer(heading: str, values: list[str]) -> str:
    listed = ", ".join(literal(clipped(value, _MAX_VALUE_CHARACTERS)) for value in values)
    return f" {heading}: {listed}." if values else ""
