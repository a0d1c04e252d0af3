"""A term that the user defined and the question names, computed in some other way.

A query that spells the definition out passes. Any other is stopped if it does not read the
definition's columns, or if the definition gives something else on the query's own rows.
"""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.ontology.records import Mapping, Term
from kernel_tools.sql.checks.admitted import Admitted, admitted
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.checks.named_terms import definitions, expression_of, is_named, is_spelled_out
from kernel_tools.sql.clauses import aggregates, group_keys, merges_rows, own, with_filter
from kernel_tools.sql.flow import Relation
from kernel_tools.sql.rows import Rows, argument_of
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.wording import term_line

_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_DIFFERS = (
    "SUM(CASE WHEN ABS(COALESCE(wanted, 0) - COALESCE({0}, 0)) > 1e-9 * ABS(COALESCE(wanted, 0))"
    " THEN 1 ELSE 0 END)"
)


def other_definition(inspection: Inspection) -> Iterator[Fault]:
    flow = inspection.flow
    for term, mapping in definitions(inspection):
        if term.origin != "user" or not is_named(inspection, term):
            continue
        if is_spelled_out(flow, mapping.sql, flow.tree) or not _is_meant(inspection, term):
            continue
        if (
            _lacks_a_column(inspection, mapping)
            or (term.kind == "metric" and _gives_other_totals(inspection, mapping))
            or (term.kind == "filter" and _admits_other_rows(inspection, mapping))
        ):
            message = (
                f"{term.name} is defined as {mapping.sql}, and the query computes it otherwise."
            )
            hint = f"Use the definition as it is: {term_line(inspection.box, term, mapping)}"
            yield Fault("other_definition", message, hint)


def _is_meant(inspection: Inspection, term: Term) -> bool:
    """Its name is not part of a longer one, nor shared with another definition that is used."""
    flow = inspection.flow
    for mention in find_mentions(inspection.box, inspection.question):
        defined = [sense for sense in mention.senses if sense.term.origin == "user"]
        if any(sense.term.id == term.id for sense in defined):
            return not any(
                is_spelled_out(flow, s.mapping.sql, flow.tree) for s in defined if s.mapping.sql
            )
    return False


def _lacks_a_column(inspection: Inspection, mapping: Mapping) -> bool:
    read = {name.lower() for names in inspection.query.reads.values() for name in names}
    return any(c.name.lower() not in read for c in own(expression_of(mapping.sql), exp.Column))


def _only_leaf(inspection: Inspection, select: exp.Select, table: str) -> Relation | None:
    leaves = [leaf for leaf in inspection.flow.leaves(select) if leaf.table and leaf.name == table]
    return leaves[0] if len(leaves) == 1 else None


def _gives_other_totals(inspection: Inspection, mapping: Mapping) -> bool:
    flow = inspection.flow
    selects = [
        s for s in flow.consumers if merges_rows(s) and _only_leaf(inspection, s, mapping.table)
    ]
    if len(selects) != 1:
        return False
    (select,) = selects
    inside = set(map(id, select.walk()))
    # Its parts may be put together further out, where they cannot be compared.
    if any(id(node) not in inside for node in flow.tree.find_all(*_ARITHMETIC)):
        return False
    rows, wanted = Rows(flow, select), exp.Paren(this=expression_of(mapping.sql).copy())
    for column in list(own(wanted, exp.Column)):
        if not (leaf := _only_leaf(inspection, select, column.table or mapping.table)):
            return False
        column.replace(rows.carry(leaf, exp.column(column.this.copy())))
    offered = {f"v{at}": each for at, each in enumerate(_numeric_totals(select, rows))}
    if not offered:
        return False
    probed = rows.query({"wanted": wanted, **offered})
    probed.group_by(*map(rows.local, group_keys(select)), copy=False)
    template = f"SELECT {', '.join(map(_DIFFERS.format, offered))} FROM probed"
    return all(inspection.probe(template, probed) or (0,))


def _numeric_totals(select: exp.Select, rows: Rows) -> Iterator[exp.Expr]:
    """Each total, each formula around it, and the sum of whatever is averaged."""
    for call in aggregates(select):
        if isinstance(call, exp.Avg) and (argument := argument_of(call)):
            yield exp.Sum(this=rows.local(argument))
        is_numeric = isinstance(call, exp.Sum | exp.Avg | exp.Count | exp.CountIf)
        node: exp.Expr | None = with_filter(call) if is_numeric else None
        while node:
            yield rows.local(node)
            around = (*_ARITHMETIC, exp.Paren, exp.Cast, exp.Coalesce, exp.Nullif, exp.Round)
            node = node.parent if isinstance(node.parent, around) else None


def _admits_other_rows(inspection: Inspection, mapping: Mapping) -> bool:
    """Nowhere does it keep the rows that meet the filter apart from those that do not."""
    flow = inspection.flow
    mixed: list[Admitted] = []
    if any(column.table for column in own(expression_of(mapping.sql), exp.Column)):
        return False
    for select in flow.consumers:
        if leaf := _only_leaf(inspection, select, mapping.table):
            calls: list[exp.Expr | None] = [*aggregates(select)]
            if not calls and any(output.find(exp.Predicate) for output in select.selects):
                return False
            mixed += (admitted(inspection, select, c, leaf, mapping.sql) for c in calls or [None])
    return bool(mixed) and all(each.mixed_groups for each in mixed)
