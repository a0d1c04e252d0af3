"""Patches for what has drifted. They go through the gate like any other."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from rapidfuzz import fuzz
from sqlglot import exp

from evo_jupyter.builder.definitions import Proposal as Definition
from evo_jupyter.builder.definitions import draft_definitions
from evo_jupyter.evolution.edits.content import AddAlias, rule_draft
from evo_jupyter.evolution.edits.edit import make_patch
from evo_jupyter.evolution.proposal import Proposal
from evo_jupyter.evolution.revisions import superseding, with_codes
from kernel_tools.errors import EvoError
from kernel_tools.ontology.ids import column_id, mapping_id
from kernel_tools.ontology.overlays import REPAIR
from kernel_tools.ontology.records import Binding, Constraint, Forgotten, Mapping, Record, Term
from kernel_tools.signals.codes import code_tests
from kernel_tools.signals.drift import Drift, all_drift
from kernel_tools.sql.names import identifier, literal
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed

_ATTRIBUTION = "The data has changed under a record of the Content layer."
_MAX_RENAMINGS = 3
_NUMBERS = ("integer", "number")

Repair = tuple[str, list[Record]]
Rewrite = Callable[[exp.Expr], None]


def repairs(box: Toolbox) -> list[list[Proposal]]:
    """For each drift its rival repairs, the likeliest first."""
    return [
        [
            Proposal(
                make_patch("content", REPAIR, (*drift.names, drift.table)[0], summary, records),
                derived_from=(),
                signature=f"drift: {drift.message}",
                attribution=_ATTRIBUTION,
            )
            for summary, records in _repairs(box, drift)
        ]
        for drift in all_drift(box)
    ]


def _repairs(box: Toolbox, drift: Drift) -> Iterator[Repair]:
    if drift.kind == "key":
        yield f"Stop relying on this key of {drift.table}", [_forgotten(drift)]
    elif drift.kind == "code":
        codes = ", ".join(map(literal, drift.codes))
        with suppress(EvoError):
            yield _rewritten(box, drift, _with_new_codes(drift), f"to name {codes} too")
        with suppress(EvoError):
            yield _rewritten(box, drift, lambda _: None, f"as it is, knowing of {codes}")
    elif drift.kind == "column":
        for column in _new_names(box, drift.column):
            with suppress(EvoError):
                yield _renamed(box, drift, column)
        if not drift.names:
            yield f"Drop the rule that needs {drift.column}", [_forgotten(drift)]


def _renamed(box: Toolbox, drift: Drift, new: str) -> Repair:
    table, _, old = drift.column.partition(".")
    if "/alias/" in drift.subject:
        patch = AddAlias(phrase=drift.names[0], means=f"{table}.{new}").patch(box)
        return patch.summary, [*patch.records]

    def rename(expression: exp.Expr) -> None:
        for column in expression.find_all(exp.Column):
            if (column.table or drift.table, column.name) == (table, old):
                column.set("this", identifier(new))

    return _rewritten(box, drift, rename, f"with {new} for {old}")


def _with_new_codes(drift: Drift) -> Rewrite:
    def widen(expression: exp.Expr) -> None:
        for test in code_tests(expression):
            if f"{test.this.table or drift.table}.{test.this.name}" == drift.column:
                wider = test.this.isin(*(test.expressions or [test.expression]), *drift.codes)
                test.replace(wider.not_() if isinstance(test, exp.NEQ) else wider)

    return widen


def _rewritten(box: Toolbox, drift: Drift, rewrite: Rewrite, how: str) -> Repair:
    authored = {record.id: record for record in box.ontology.authored(Record)}
    subject = authored[drift.subject]
    old = subject if isinstance(subject, Constraint) else authored[mapping_id(subject.id)]
    assert isinstance(old, Constraint | Mapping)
    holder = parsed(old.sql).parent_select
    assert holder
    rewrite(holder)
    expression = holder.expressions[0].pop()
    is_changed = (sql := expression.sql(ONTOLOGY_DIALECT)) != old.sql
    verb = "Revise" if is_changed else "Keep"
    if not isinstance(subject, Term):
        records: list[Record] = [*rule_draft(box, box.by_name[old.table], expression).records]
        return f"{verb} the rule {how}: {sql}", records + [_forgotten(drift)] * is_changed
    about = (subject.aliases, subject.origin, subject.description)
    (draft,) = draft_definitions(box, [Definition(subject.name, expression, old.table, *about)])
    if isinstance(draft, EvoError):
        raise draft
    records = [*with_codes(box, draft).records]
    if is_changed and isinstance(old, Mapping):
        records.append(superseding(box, old, subject, "evolution"))
    return f"{verb} “{subject.name}” {how}: {sql}", records


def _forgotten(drift: Drift) -> Forgotten:
    key, name = f"forgotten/{drift.subject}", f"a rule on {drift.table}"
    return Forgotten(id=key, origin="evolution", target=drift.subject, name=name)


def _new_names(box: Toolbox, place: str) -> list[str]:
    """Columns of the same type that have come since this one was last seen."""
    name, _, column = place.partition(".")
    table, journal = box.by_name[name], box.ontology.journal
    binding = box.ontology.binding_of(table).id
    then = next((b for b in journal.earlier(binding, Binding) if column in b.columns), None)
    was = next(journal.earlier(mapping_id(column_id(binding, column)), Mapping), None)
    if then is None:
        return []

    def fits(new: str) -> bool:
        term = box.ontology.column_term(name, new)
        now = box.ontology.meaning(term.id)[1].value_type if term else None
        return not was or now == was.value_type or {now, was.value_type} <= {*_NUMBERS}

    def likeness(new: str) -> float:
        return fuzz.ratio(new, column) + 50 * (
            table.columns.index(new) == then.columns.index(column)
        )

    arrived = [new for new in table.columns if new not in then.columns and fits(new)]
    return sorted(arrived, key=likeness, reverse=True)[:_MAX_RENAMINGS]
