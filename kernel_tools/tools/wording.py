"""Terms, values and joins in the words that a model is shown."""

from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from kernel_tools.ontology.records import Constraint, Join, Mapping, Term
from kernel_tools.sql.dialects import fitted
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.additions import additions
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import fold

_MAX_DESCRIPTION_CHARACTERS = 200
_MAX_LABELS_CHARACTERS = 400


def is_definition(term: Term) -> bool:
    """It says more than a table or a column does by itself."""
    return term.origin != "builder" or term.kind in ("metric", "filter")


def parsed(sql: str) -> exp.Expr:
    return sqlglot.parse_one(f"SELECT {sql}", ONTOLOGY_DIALECT).expressions[0]  # type: ignore[no-any-return]


def term_line(box: Toolbox, term: Term, mapping: Mapping) -> str:
    table = quoted(mapping.table)
    if term.kind == "entity":
        facts = [f"{term.name}: the table {table}", *additions(box.ontology, term)]
        return "; ".join(facts) + remark(term.description)
    sql = _in_dialect(box, mapping.table, mapping.sql)
    if is_definition(term):
        line = f"{term.name} ({term.kind} on {table}) = {sql}"
    else:
        line = f"{term.name}: {table}.{sql} {column_type(mapping)}{labels(box, mapping.values)}"
    facts = [line, *rules(box, term), *additions(box.ontology, term)]
    return "; ".join(facts) + remark(term.description)


def value_line(box: Toolbox, phrase: str, of: Mapping, values: Sequence[str], question: str) -> str:
    """A private value is spelled out only if the question already holds it."""
    if of.private:
        values = [value for value in values if fold(value) in fold(question)]
    spellings = labels(box, values) or " (private, so its spelling is withheld)"
    return f'"{phrase}" is a value of {quoted(of.table)}.{of.sql}{spellings}'


def join_line(join: Join) -> str:
    gaps = "" if join.total else ", some rows have no match"
    return f"{join.sql} ({join.shape}{gaps})"


def rules(box: Toolbox, term: Term) -> list[str]:
    return [
        f"always filter by {_in_dialect(box, rule.table, rule.sql)}"
        for rule in box.ontology.attached(term.id, Constraint)
        if rule.kind == "required"
    ]


def column_type(mapping: Mapping) -> str:
    return mapping.value_type + (" private" if mapping.private else "")


def labels(box: Toolbox, values: Sequence[str]) -> str:
    spelled = [clipped(literal(value), _MAX_LABELS_CHARACTERS) for value in values]
    most = box.ontology.tool("briefing").limits["labels"]
    return f": {fitting(spelled, _MAX_LABELS_CHARACTERS, ', ', most)}" if values else ""


def remark(description: str) -> str:
    return f" -- {clipped(description, _MAX_DESCRIPTION_CHARACTERS)}" if description else ""


def _in_dialect(box: Toolbox, table: str, sql: str) -> str:
    dialect = box.by_name[table].engine.dialect
    if dialect == ONTOLOGY_DIALECT:
        return sql
    return str(fitted(exp.Paren(this=parsed(sql)), dialect).this.sql(dialect))
