"""A Constraint of the ontology that the query, or the data it reads, breaks."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.ontology.records import Constraint, Mapping, Term
from kernel_tools.sql.checks.admitted import admitted
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.checks.named_terms import expression_of, is_named, is_spelled_out, rules
from kernel_tools.sql.clauses import aggregates, own, with_filter
from kernel_tools.sql.flow import Field, Relation
from kernel_tools.sql.uniqueness import uniqueness


def broken_constraint(inspection: Inspection) -> Iterator[Fault]:
    for rule in rules(inspection):
        # The builder proves its keys again whenever the data changes.
        if rule.kind == "unique" and rule.origin == "builder":
            continue
        term, mapping = inspection.box.ontology.meaning(rule.term)
        uses = list(_uses(inspection, rule, term, mapping))
        if uses and rule.kind == "unique":
            yield from _repeated_key(inspection, rule)
        elif any(admitted(inspection, *use, rule.sql).failing_rows for use in uses):
            message = (
                f"{term.name} always needs the filter {rule.sql}, and the query takes in rows of "
                f"{rule.table} that fail it."
            )
            yield Fault("broken_constraint", message, f"{message} Add that filter.")


def _repeated_key(inspection: Inspection, rule: Constraint) -> Iterator[Fault]:
    table = inspection.box.by_name[rule.table]
    names = rule.columns or [c.name for c in expression_of(f"({rule.sql})").find_all(exp.Column)]
    columns = tuple(filter(None, map(table.column_named, names)))
    if columns and len(columns) == len(names) and not (proof := uniqueness(table, columns)):
        message = (
            f"{rule.sql} must identify one row of {rule.table}, but {proof.filled:,} rows "
            f"share {proof.distinct:,} values."
        )
        yield Fault("broken_constraint", message, f"{message} The data is at fault, so decline.")


def _uses(
    inspection: Inspection, rule: Constraint, term: Term, mapping: Mapping
) -> Iterator[tuple[exp.Select, exp.Expr | None, Relation]]:
    """Each aggregate that takes in the term, or else each SELECT that does."""
    flow = inspection.flow
    if not _is_in_play(inspection, term, mapping):
        return
    for select in flow.consumers:
        for leaf in (
            each for each in flow.leaves(select) if each.name == rule.table and each.table
        ):
            wanted = (
                set()
                if term.kind == "entity"
                else {Field(leaf, c.lower()) for c in mapping.columns}
            )
            calls = [
                c for c in aggregates(select) if not wanted or wanted & flow.fields(with_filter(c))
            ]
            used = [*(value for _, value in flow.outputs(select)), *own(select, exp.Column)]
            used += [c for layer in flow.layers(select) if (c := layer.args.get("where"))]
            if calls:
                yield from ((select, call, leaf) for call in calls)
            elif not wanted or any(wanted & flow.fields(value) for value in used):
                yield select, None, leaf


def _is_in_play(inspection: Inspection, term: Term, mapping: Mapping) -> bool:
    """Reading a column uses its term. A metric is used only when it is named or spelled out."""
    if term.kind == "entity" or isinstance(expression_of(mapping.sql), exp.Column):
        return True
    flow = inspection.flow
    return is_named(inspection, term) or is_spelled_out(flow, mapping.sql, flow.tree)
