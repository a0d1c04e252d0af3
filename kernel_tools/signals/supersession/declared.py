"""The edges that the connected data itself declares."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.ontology.records import Replaceable, Supersession
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.supersession.claims import Claim
from kernel_tools.signals.supersession.in_tables import (
    claims_in_column,
    claims_in_links,
    is_detail,
    link_columns,
    pointing_columns,
)
from kernel_tools.signals.supersession.references import Match, References
from kernel_tools.signals.supersession.registers import MAX_ROWS, Register, key_of, register_of
from kernel_tools.signals.supersession.vocabulary import direction_of, is_partial, is_unaccepted
from kernel_tools.sources.base import Table
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.words import name_words, singulars, word_set

MAX_EDGES = 50_000
"""For each table that declares them."""
_PEOPLE = word_set("person user employee staff technician engineer mechanic player")


def may_declare(table: Table) -> bool:
    """Judged from names alone."""
    return isinstance(table, DocumentTable) or bool(pointing_columns(table) or link_columns(table))


def declared_edges(ontology: Ontology, tables: Sequence[Table]) -> list[Supersession]:
    reader = _Reader(ontology, tables)
    merged: dict[str, Supersession] = {}
    for table in filter(may_declare, tables):
        for edge in reader.edges_or_note(table):
            merged[edge.id] = _merged(merged.get(edge.id, edge), edge)
    return list(merged.values())


class _Reader:
    def __init__(self, ontology: Ontology, tables: Sequence[Table]) -> None:
        self._ontology, self._tables = ontology, tables

    def edges_or_note(self, table: Table) -> list[Supersession]:
        """A table that cannot be followed says so in every answer that reads it."""
        cause = f"the limit is {MAX_ROWS:,} rows and {MAX_EDGES:,} replacements"
        try:
            if table.profile.rows <= MAX_ROWS and len(edges := [*self._edges(table)]) <= MAX_EDGES:
                return edges
        except (QueryError, SourceError) as error:
            cause = str(error).rstrip(".")
        note = f"What {table.name} records as superseded is not followed: {cause}."
        if note not in table.notes:
            table.notes.append(note)
        return []

    def _edges(self, table: Table) -> Iterator[Supersession]:
        if isinstance(table, DocumentTable):
            # Its patterns are slow to compile.
            from kernel_tools.signals.supersession.in_documents import claims_in_document

            claims = [claim for each in table.documents for claim in claims_in_document(each)]
            yield from self._resolved(claims, table, table)
        elif link := link_columns(table):
            claims = list(claims_in_links(table, *link))
            yield from self._linked(claims, table, *link)
        else:
            for column in pointing_columns(table):
                yield from self._of_column(table, column)

    def _of_column(self, table: Table, column: str) -> Iterator[Supersession]:
        target, first = self._pointed_at(table, column), table.columns[0]
        owner = self._other_table(table, first)
        # With little but another table's key beside it, it is a link table all the same.
        if owner and target in (None, owner, table) and _holds_only_links(table, owner):
            claims = [*claims_in_column(table, first, column, is_link=True)]
            yield from self._resolved(claims, owner, owner)
        elif (key := key_of(self._ontology, table)) and not _is_of_people(target or table, table):
            claims = [*claims_in_column(table, key, column)]
            yield from self._resolved(claims, table, target or table)

    def _linked(self, claims: list[Claim], table: Table, old: str, new: str) -> list[Supersession]:
        """Where no join says which table is meant, it is the only one that holds all the keys."""
        owner, target = (self._other_table(table, column) for column in (old, new))
        if owner := owner or target:
            return [*self._resolved(claims, owner, target or owner)]
        keys = [key for claim in claims for key in (claim.key, claim.other)]
        holders = [
            other
            for other in self._tables
            if other is not table and (held := self._register(other)) and all(map(held.keyed, keys))
        ]
        return [*self._resolved(claims, holders[0], holders[0])] if len(holders) == 1 else []

    def _resolved(self, claims: list[Claim], owner: Table, target: Table) -> Iterator[Supersession]:
        own, home = self._register(owner), self._register(target)
        if not (claims and own and home):
            return
        references = References(home, [])
        if any(isinstance(f, Replaceable) for c in claims for f in references.find(c.other, c.key)):
            references = References(home, [*self._coded(target)])
        for claim in claims:
            for row in own.keyed(claim.key)[:1]:
                for other in references.find(claim.other, claim.key):
                    if other != (own, row) and (claim.certain or isinstance(other, tuple)):
                        yield _edge(claim, (own, row), other)

    def _coded(self, but: Table) -> Iterable[Register]:
        """The other tables whose keys are text, and so are unlikely to match by chance."""
        for table in self._tables:
            key = key_of(self._ontology, table)
            is_coded = key and table.profile.columns[key].type == "text" and table is not but
            if is_coded and not _is_of_people(table, but):
                yield from filter(None, [self._register(table)])

    def _register(self, table: Table) -> Register | None:
        with suppress(QueryError, SourceError):
            return register_of(self._ontology, table)
        return None

    def _pointed_at(self, table: Table, column: str) -> Table | None:
        """A small number is a key of many tables, so the table's own comes first."""
        return table if table in self._joined(table, column) else self._other_table(table, column)

    def _other_table(self, table: Table, column: str) -> Table | None:
        said = set(singulars(name_words(column)))
        named = (t for t in self._tables if said.issuperset(singulars(name_words(t.name))))
        found = (*self._joined(table, column), *named)
        return next((t for t in found if t is not table and not link_columns(t)), None)

    def _joined(self, table: Table, column: str) -> list[Table]:
        joins = (relation.join for relation in self._ontology.joins_of(table.name))
        names = {j.to_table for j in joins if j and (j.table, j.columns) == (table.name, (column,))}
        return [other for other in self._tables if other.name in names]


def _holds_only_links(table: Table, owner: Table) -> bool:
    """Unlike a second copy of `owner`, or a table with rows of its own."""
    rest = [column for column in table.columns[1:] if not direction_of(column)]
    return all(is_detail(column) and not owner.column_named(column) for column in rest)


def _is_of_people(target: Table, owner: Table) -> bool:
    """A pump is replaced by a technician in quite another sense."""
    return target is not owner and not _PEOPLE.isdisjoint(singulars(name_words(target.name)))


def _edge(claim: Claim, own: Match, other: Match | Replaceable) -> Supersession:
    ends = (own, other) if claim.direction == "replaced_by" else (other, own)
    old, by = (end[0].source(end[1]) if isinstance(end, tuple) else end for end in ends)
    return Supersession(
        id=f"{old.id}/superseded_by/{by.id}",
        old=old,
        by=by,
        date=claim.day or (ends[1][1].day if isinstance(ends[1], tuple) else None),
        reason=claim.reason,
        partial=claim.partial or is_partial(old.status),
        proposed=claim.proposed or is_unaccepted(by.status),
    )


def _merged(first: Supersession, second: Supersession) -> Supersession:
    """Both ends may speak of one edge, and a reservation by either holds."""
    if first is second:
        return first
    is_bare = first.reason.startswith("Recorded in") and not second.reason.startswith("Recorded in")
    return (second if is_bare else first).but(
        partial=first.partial or second.partial, proposed=first.proposed or second.proposed
    )
