"""Named pieces of SQL, from the user, a model or a file, probed and made into terms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa
from sqlglot import exp

from evo_jupyter.builder.columns import MAX_CATEGORY_VALUES
from evo_jupyter.builder.definition_sql import (
    from_clause,
    is_outermost,
    locate,
    own_columns,
    qualified,
)
from evo_jupyter.builder.drafts import Draft
from kernel_tools.errors import EvoError, OntologyError, QueryError, QueryTimeoutError, SourceError
from kernel_tools.ontology.ids import column_id
from kernel_tools.ontology.records import Origin, TermKind, ValueType
from kernel_tools.ontology.search import normal
from kernel_tools.sources.base import Table
from kernel_tools.sources.profile import value_type
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare
from kernel_tools.sql.run import probe, run
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words, spoken

_KINDS: dict[ValueType, TermKind] = {
    "boolean": "filter",
    "integer": "measure",
    "number": "measure",
    "date": "time",
    "timestamp": "time",
}
_PROBED_TOGETHER = 50


@dataclass(frozen=True)
class Proposal:
    name: str
    sql: str | exp.Expr
    """Text is in the dialect of its table. A tree has passed the guard, and is changed in place."""
    table: str | None = None
    aliases: Sequence[str] = ()
    origin: Origin = "user"
    description: str = ""


@dataclass(frozen=True)
class _Located:
    proposal: Proposal
    home: Table
    expression: exp.Expr
    source: str
    written: str
    """With every column qualified, to be read from `source`."""
    is_metric: bool


def defined_id(binding: str, name: str) -> str:
    return f"{binding}/defined/{spoken(normal(name_words(name)))}"


def draft_definition(
    box: Toolbox,
    name: str,
    sql: str,
    table: str | None = None,
    aliases: Sequence[str] = (),
    origin: Origin = "user",
    description: str = "",
) -> Draft:
    """An aggregate is a metric, a condition a filter, and any other expression an attribute.

    `sql` is in the dialect of its table. Raises an EvoError if it does not run there.
    """
    (draft,) = draft_definitions(box, [Proposal(name, sql, table, aliases, origin, description)])
    if isinstance(draft, EvoError):
        raise draft
    return draft


def draft_definitions(box: Toolbox, proposals: Sequence[Proposal]) -> list[Draft | EvoError]:
    """For each its draft, or why it does not run. Those on the same rows share their queries."""
    box = replace(box, build=cache(box.build))
    if is_built := len(proposals) > 1:
        box.build("\n".join(sorted({each.table for each in proposals if each.table})))
    outcomes: dict[int, Draft | EvoError] = {}
    alike: dict[object, list[tuple[int, _Located]]] = defaultdict(list)
    for at, proposal in enumerate(proposals):
        try:
            each = _located(box, proposal, is_built and bool(proposal.table))
        except EvoError as error:
            outcomes[at] = error
        else:
            # UNNEST would multiply the rows of whatever stood beside it.
            unnests = each.expression.find(exp.Explode, exp.Unnest, exp.GenerateSeries)
            alike[at if unnests else (each.source, each.is_metric)].append((at, each))
    for group in alike.values():
        for start in range(0, len(group), _PROBED_TOGETHER):
            places, batch = zip(*group[start : start + _PROBED_TOGETHER], strict=True)
            if len(proposals) > 1:
                box.progress(f"Checking definition {len(outcomes) + 1:,} of {len(proposals):,}")
            outcomes |= zip(places, _probed(box, batch), strict=True)
    return [outcomes[at] for at in range(len(proposals))]


def _located(box: Toolbox, proposal: Proposal, is_built: bool) -> _Located:
    if not name_words(proposal.name):
        raise OntologyError("A definition needs a name with a letter or digit in it.")
    home, expression = locate(box, proposal.sql, proposal.table)
    names = sorted({home.name, *(table.name for table in _named(box, expression))})
    # With many tables a build is slow even when there is nothing to do, but a join may need one.
    if len(names) > 1 or not is_built:
        box.build("\n".join(names))
    written = qualified(expression, home).sql(ONTOLOGY_DIALECT, copy=False)
    is_metric = any(is_outermost(node) for node in expression.find_all(exp.AggFunc))
    source = from_clause(box, home, expression)
    return _Located(proposal, home, expression, source, written, is_metric)


def _named(box: Toolbox, expression: exp.Expr) -> Iterator[Table]:
    for node in expression.find_all(exp.Column, exp.Table):
        if table := box.by_name.get(node.table if isinstance(node, exp.Column) else node.name):
            yield table


def _probed(box: Toolbox, batch: Sequence[_Located]) -> list[Draft | EvoError]:
    try:
        return [*_drafts(box, batch)]
    except (QueryError, SourceError) as error:
        if len(batch) == 1:
            return [error]
        # Where one alone is too slow, the table is, and trying each would take an hour.
        is_slow = isinstance(error, QueryTimeoutError)
        if is_slow and isinstance(_probed(box, batch[-1:])[0], QueryTimeoutError):
            return [error] * len(batch)
    half = len(batch) // 2
    return [*_probed(box, batch[:half]), *_probed(box, batch[half:])]


def _drafts(box: Toolbox, batch: Sequence[_Located]) -> Iterator[Draft]:
    source = batch[0].source
    outputs = ", ".join(f"{each.written} AS _evo{at}" for at, each in enumerate(batch))
    sample = prepare(f"SELECT {outputs} FROM {source} LIMIT 1000", box.tables, ONTOLOGY_DIALECT)
    values = run(sample).columns
    types = [_type_of(each, column) for each, column in zip(batch, values, strict=True)]
    if batch[0].is_metric:
        rows, *found = len(values[0]), *(len(column) - column.null_count for column in values)
    else:
        tallies = (f"COUNT({_outcome(e, kind)})" for e, kind in zip(batch, types, strict=True))
        rows, *found = probe(f"SELECT COUNT(*), {', '.join(tallies)} FROM {source}", box.tables)
    private = _reading_private(box, sample)
    for at, each in enumerate(batch):
        yield _draft(box, each, types[at], at in private and not each.is_metric, (rows, found[at]))


def _type_of(each: _Located, values: pa.ChunkedArray) -> ValueType:
    # SQLite has no booleans, so a condition is known by its shape.
    is_condition = isinstance(each.expression.unnest(), exp.Predicate | exp.Connector | exp.Not)
    return "boolean" if is_condition else value_type(values.type)


def _outcome(each: _Located, kind_of_value: ValueType) -> str:
    is_filter = kind_of_value == "boolean" and not each.is_metric
    return f"CASE WHEN {each.written} THEN 1 END" if is_filter else each.written


def _reading_private(box: Toolbox, sample: Query) -> set[int]:
    """The places of the outputs that read a private column."""
    judged = cache(lambda table, column: is_private(box.ontology, table, column))
    private = {id(node) for node, o in sample.lineage.columns if judged(o.table, o.column)}
    outputs = enumerate(sample.tree.selects if private else ())
    return {at for at, output in outputs if not private.isdisjoint(map(id, output.walk()))}


def _draft(
    box: Toolbox, each: _Located, kind_of_value: ValueType, private: bool, result: tuple[int, int]
) -> Draft:
    proposal, home, name = each.proposal, each.home, each.proposal.name
    kind: TermKind = "metric" if each.is_metric else _KINDS.get(kind_of_value, "dimension")
    columns = tuple(dict.fromkeys(c.name for c in own_columns(each.expression) if not c.table))
    draft = Draft(home, box.ontology.binding_of(home).id, proposal.origin)
    term = defined_id(draft.binding, name)
    is_category = kind == "dimension" and kind_of_value == "text" and not private
    draft.term(
        term,
        kind,
        [name.strip(), *proposal.aliases],
        proposal.description,
        sql=each.expression.sql(ONTOLOGY_DIALECT),
        columns=columns,
        value_type=kind_of_value,
        values=_labels(box, each.written, each.source) if is_category else (),
        private=private,
    )
    for column in columns:
        if box.ontology.column_term(home.name, column):
            draft.relation("derivation", term, column_id(draft.binding, column))
    outcome = _outcome(each, kind_of_value)
    check = f"SELECT COUNT(*), COUNT(v) FROM (SELECT {outcome} AS v FROM {each.source})"
    rows, found = result
    verb = "holds" if kind == "filter" else "has a value"
    claim = (
        f"{name} gives {'a' if found else 'no'} value"
        if each.is_metric
        else f"{name} {verb} for {found:,} of {rows:,} rows of {home.name}"
    )
    draft.evidence(term, claim, check, result)
    return draft


def _labels(box: Toolbox, written: str, source: str) -> tuple[str, ...]:
    sql = f"SELECT DISTINCT {written} FROM {source} LIMIT {MAX_CATEGORY_VALUES + 1}"
    found = run(prepare(sql, box.tables, ONTOLOGY_DIALECT))[0].drop_null().to_pylist()
    return tuple(sorted(found)) if len(found) <= MAX_CATEGORY_VALUES else ()
