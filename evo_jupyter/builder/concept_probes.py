"""What a model's concept must show in the data before it is believed."""

from collections.abc import Iterator

from sqlglot import exp

from evo_jupyter.builder.drafts import Draft
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.records import Evidence, Term
from kernel_tools.sql.lineage import Lineage
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import probe
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import labels


def confirm(box: Toolbox, draft: Draft) -> None:
    """Raises an OntologyError with the reason, which a model may read."""
    term = next(record for record in draft.records if isinstance(record, Term))
    evidence = next(record for record in draft.records if isinstance(record, Evidence))
    query = prepare(evidence.probe, box.tables, ONTOLOGY_DIALECT)
    if not query.lineage.columns:
        raise OntologyError("It reads no column.")
    for comparison in _text_comparisons(query.tree):
        _confirm_text(box, query.lineage, comparison)
    rows, found = evidence.result
    if not found:
        raise OntologyError("It matches no row." if term.kind == "filter" else "It has no value.")
    if term.kind == "filter" and found == rows:
        raise OntologyError("It matches every row.")


def _text_comparisons(tree: exp.Expr) -> Iterator[tuple[exp.Expr, type[exp.Binary], exp.Expr]]:
    for text in tree.find_all(exp.Literal):
        parent = text.parent
        if not text.is_string or parent is None:
            continue
        if isinstance(parent, exp.Like | exp.ILike):
            yield parent.this, type(parent), text
        elif isinstance(parent, exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ | exp.In):
            yield (parent.expression if text is parent.this else parent.this), exp.EQ, text
        elif text.arg_key == "this" and isinstance(case := parent.parent, exp.Case) and case.this:
            yield case.this, exp.EQ, text


def _confirm_text(
    box: Toolbox, lineage: Lineage, comparison: tuple[exp.Expr, type[exp.Binary], exp.Expr]
) -> None:
    operand, operator, text = comparison
    columns = list(operand.find_all(exp.Column)) if operand else []
    origin = lineage.origin_of(columns[0]) if len(columns) == 1 else None
    term = origin and box.ontology.column_term(origin.table.name, origin.column)
    # An empty string is compared with in order to rule it out.
    if not (origin and term and text.name):
        return
    mapping = box.ontology.meaning(term.id)[1]
    name = f"{origin.table.name}.{origin.column}"
    if operator is exp.EQ and is_private(box.ontology, origin.table, origin.column):
        raise OntologyError(f"It would store a value of {name}, which is private.")
    if mapping.value_type == "text":
        condition = operator(this=operand.copy(), expression=text.copy()).sql(ONTOLOGY_DIALECT)
        source = f"{quoted(origin.table.name)} AS {quoted(origin.through.alias_or_name)}"
        if probe(f"SELECT COUNT(*) FROM {source} WHERE {condition}", box.tables) == (0,):
            held = f" Its labels{labels(box, mapping.values)}" if mapping.values else ""
            raise OntologyError(f"{name} holds no {text.sql()}.{held}")
