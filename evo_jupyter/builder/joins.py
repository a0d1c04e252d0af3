"""Probing suggested joins. A join is kept only if its target is unique and its rows match."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.join_candidates import Candidate, Grounds
from evo_jupyter.builder.keys import row_key
from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.ontology.ids import column_id, entity_id
from kernel_tools.ontology.records import Join
from kernel_tools.sources.arrow import ArrowTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.across.loosening import MAX_KEYS
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import needs_a_vast_scan, uniqueness

# The share of filled rows that must find a match. A telling name needs less support, since
# the other table may have been filtered.
_MIN_MATCHED = {
    Grounds.DECLARED: 0.0,
    Grounds.NAME: 0.0,
    Grounds.PART_OF_NAME: 0.6,
    Grounds.SYNONYM: 0.95,
    Grounds.VALUES: 0.9,
}
_MAX_ROWS_FETCHED = 200_000


@dataclass(frozen=True)
class ProvenJoin:
    candidate: Candidate
    join: Join
    probe: str
    result: tuple[int, ...]


def prove(candidate: Candidate) -> ProvenJoin | None:
    table, other = candidate.table, candidate.to_table
    own = candidate.columns
    one_to_one = not needs_a_vast_scan(table, own) and bool(uniqueness(table, own))
    if not uniqueness(other, candidate.to_columns):
        if not (one_to_one and candidate.grounds == Grounds.DECLARED):
            return None
        # Declared the wrong way round.
        swapped = replace(candidate, table=other, columns=candidate.to_columns)
        return prove(replace(swapped, to_table=table, to_columns=candidate.columns))
    sample = _sample_size(candidate)
    try:
        rows, filled, matched = _counted(candidate, sql := _probe(candidate, "LEFT JOIN", sample))
        if sample and not matched and candidate.is_across and candidate.grounds == Grounds.NAME:
            # A short list, such as ten chosen customers, need not match any of the first rows.
            rows, filled, matched = _counted(candidate, sql := _probe(candidate, "JOIN", None))
            if not matched:
                return None
    except QueryTimeoutError:
        raise
    except QueryError:
        # The two columns' values cannot even be compared, or too many would have to be fetched.
        return None
    if filled and (not matched or matched < filled * _MIN_MATCHED[candidate.grounds]):
        return None
    join = Join(
        table=table.name,
        columns=candidate.columns,
        to_table=other.name,
        to_columns=candidate.to_columns,
        # One child each so far does not make a child table one-to-one: only sharing a key does.
        cardinality="one_to_one" if one_to_one and _is_keyed_by(candidate) else "many_to_one",
        declared=candidate.grounds == Grounds.DECLARED,
        total=matched == rows and not sample,
    )
    return ProvenJoin(candidate, join, sql, (rows, filled, matched))


def _counted(candidate: Candidate, sql: str) -> tuple[int, ...]:
    table, other = candidate.table, candidate.to_table
    count = partial(probe, sql, [table, other])
    if candidate.is_across:
        return count()
    reads = {table: candidate.columns}
    reads[other] = (*reads.get(other, ()), *candidate.to_columns)
    return table.engine.recall(sql, reads, count)


def _probe(candidate: Candidate, join: str, sample: int | None) -> str:
    own, theirs = (list(map(quoted, each)) for each in (candidate.columns, candidate.to_columns))
    rows = quoted(candidate.table.name)
    if sample:
        rows = f"(SELECT {', '.join(own)} FROM {rows} LIMIT {sample})"
    return (
        f"SELECT COUNT(*), COUNT(a.{own[0]}), COUNT(b.{theirs[0]}) "
        f"FROM {rows} AS a {join} {quoted(candidate.to_table.name)} AS b "
        f"ON {' AND '.join(f'a.{a} = b.{b}' for a, b in zip(own, theirs, strict=True))}"
    )


def _sample_size(candidate: Candidate) -> int | None:
    """A large table is judged by its first rows: between sources, as many as can be looked up."""
    profile, ends = candidate.table.profile, (candidate.table, candidate.to_table)
    if not candidate.is_across or profile.rows <= MAX_KEYS:
        return SAMPLE_ROWS if profile.is_vast else None
    fetched = max(table.profile.rows for table in ends if not isinstance(table, ArrowTable))
    return MAX_KEYS if fetched > _MAX_ROWS_FETCHED else None


def strongest(proven: Iterable[ProvenJoin]) -> list[ProvenJoin]:
    """For each column the best-founded joins, and each pair of keys only once."""
    by_column = defaultdict(list)
    for each in proven:
        by_column[each.join.table, each.join.columns, each.candidate.is_across].append(each)
    best: list[ProvenJoin] = []
    for (table, columns, is_across), rivals in by_column.items():
        grounds = min(each.candidate.grounds for each in rivals)
        # Connecting another source takes no join away, and adds one only on better grounds.
        at_home = by_column.get((table, columns, False), []) if is_across else []
        if any(each.candidate.grounds <= grounds for each in at_home):
            continue
        equals = {each.join: each for each in rivals if each.candidate.grounds == grounds}
        if len(equals) == 1 or grounds <= Grounds.PART_OF_NAME:
            best += equals.values()
    kept: dict[frozenset[object], ProvenJoin] = {}
    for each in sorted(best, key=lambda each: (each.candidate.grounds, not each.join.total)):
        ends = ((each.join.table, each.join.columns), (each.join.to_table, each.join.to_columns))
        kept.setdefault(frozenset(ends), each)
    return list(kept.values())


def draft_join(draft: Draft, proven: ProvenJoin, to_binding: str) -> None:
    join, entity = proven.join, entity_id(draft.binding)
    relation = draft.relation("association", entity, entity_id(to_binding), join)
    rows, _, matched = proven.result
    probed = " probed" if _sample_size(proven.candidate) else ""
    claim = f"{matched:,} of {rows:,}{probed} rows match on {join}"
    draft.evidence(entity, claim, proven.probe, proven.result, relation)
    for own, theirs in join.pairs:
        draft.relation("equivalence", column_id(draft.binding, own), column_id(to_binding, theirs))


def _is_keyed_by(candidate: Candidate) -> bool:
    return set(row_key(candidate.table)) == set(candidate.columns)
