"""Keeps the ontology in step with the catalog, building only what questions need."""

import gc
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext

from pydantic import BaseModel

from evo_jupyter.builder.columns import draft_table
from evo_jupyter.builder.document_names import name_documents
from evo_jupyter.builder.documented import (
    documented_joins,
    draft_documentation,
    reconciled,
    tables_called,
)
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.join_candidates import Candidate, JoinSuggester
from evo_jupyter.builder.joins import ProvenJoin, draft_join, prove, strongest
from evo_jupyter.builder.line_totals import draft_revenue
from evo_jupyter.builder.privacy import make_references_private
from evo_jupyter.builder.relevance import Relevance
from evo_jupyter.builder.vast_keys import VastKeys
from evo_jupyter.collector import collector_paused
from kernel_tools.errors import QueryError, SourceError
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.records import Content, Mapping, Relation, Supersession, Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.supersession.declared import declared_edges
from kernel_tools.signals.supersession.in_tables import link_columns
from kernel_tools.sources.base import Table
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.documents.tables import DocumentTable, PassageTable, passage_tables
from kernel_tools.tools.toolbox import Progress
from kernel_tools.words import plural

BUILD_ALL_UP_TO_TABLES = 40
_CELLS_WORTH_COLLECTING = 2_000_000


class BuildReport(BaseModel):
    terms: dict[str, int]
    """How many there are of each kind."""
    joins: list[str]
    accepted: list[str] = []
    """Concepts that a model proposed and a probe confirmed."""
    rejected: list[str] = []
    """What was left out, each with the reason."""

    def __str__(self) -> str:
        counts = (f"{n} {kind if n == 1 else plural(kind)}" for kind, n in self.terms.items())
        sections = {"Joins": self.joins, "Concepts": self.accepted, "Left out": self.rejected}
        lists = ("\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)
        return "\n".join([", ".join(counts) or "Nothing is connected.", *lists])


class Builder:
    def __init__(self, catalog: Catalog, ontology: Ontology, progress: Progress) -> None:
        self._catalog = catalog
        self._ontology = ontology
        self._progress = progress
        self._own: dict[Table, Draft] = {}
        self._documented: dict[Table, Documentation | None] = {}
        self._probed: dict[Candidate, ProvenJoin | None] = {}
        self._joined: dict[ProvenJoin, list[Content]] = {}
        self._failed: dict[Table, str] = {}
        self._in_force: list[tuple[Table, str]] = []
        self._relevance = Relevance([])
        self._vast_keys = VastKeys()
        self._always: set[Table] = set()
        self._cited: tuple[object, ...] = ()
        self._settled: tuple[object, ...] = ()
        self._heard: tuple[Sequence[Table], str | None] | None = None
        """What `_settled` holds for. None when nothing is left to build or prove."""

    @property
    def problems(self) -> list[str]:
        return list(self._failed.values())

    def ensure(self, scope: Sequence[Table], text: str | None) -> bool:
        """Build the tables of `scope` that `text` may be about; all of them for None.

        A line that is a table's name always builds it. True if the ontology changed.
        """
        self._ontology.sync()
        if self._settled == self._state() and self._heard in (None, (scope, text)):
            return False
        self._settled = ()
        present = [t for t in self._catalog.tables if not isinstance(t, PassageTable)]
        wanted = set(scope if text is None else self._needed(scope, text))
        self._failed = {table: self._failed[table] for table in present if table in self._failed}
        is_much_gone = self._cells_of_lost_sources() > _CELLS_WORTH_COLLECTING
        self._own = {t: self._own[t] for t in present if t in self._own and self._is_current(t)}
        self._documented = {table: self._documented[table] for table in self._own}
        new = [t for t in present if t in wanted and t not in self._own and t not in self._failed]
        with collector_paused() if len(new) > 1 else nullcontext():
            for number, table in enumerate(new, 1):
                self._progress(f"Reading {table.name} ({number} of {len(new)})")
                self._build(table)
            built = [(table, table.name) for table in present if table in self._own]
            has_changed = self._put_in_force(built, bool(new), text)
        self._cite(has_changed)
        if is_much_gone:
            # A source and its tables refer to each other, and would keep a rebound frame alive.
            gc.collect()
        is_whole = len(built) == len(present) and not any(t.profile.is_vast for t in self._own)
        self._settled, self._heard = self._state(), None if is_whole else (list(scope), text)
        return has_changed

    def start_over(self) -> None:
        """For when descriptions arrive, or the journal is rolled back."""
        self._own, self._failed, self._joined = {}, {}, {}
        self._settled = ()

    def report(self) -> BuildReport:
        joins = [relation.join for relation in self._ontology.all(Relation) if relation.join]
        return BuildReport(
            terms=Counter(term.kind for term in self._ontology.all(Term)),
            joins=[f"{join} ({join.shape})" for join in joins],
            rejected=self.problems,
        )

    def _state(self) -> tuple[object, ...]:
        return self._catalog.revision, self._ontology.version, self._ontology.revision

    def _cells_of_lost_sources(self) -> int:
        sources = set(self._catalog.sources)
        return sum(t.profile.rows * len(t.columns) for t in self._own if t.source not in sources)

    def _put_in_force(
        self, built: list[tuple[Table, str]], has_new: bool, text: str | None
    ) -> bool:
        has_changed = self._vast_keys.hear(self._own, text) or built != self._in_force or has_new
        if has_changed:
            tables = [table for table, _ in built]
            self._ontology.observe(self._with_joins(tables))
            self._ontology.declare(declared_edges(self._ontology, tables))
            self._in_force = built
        return has_changed

    def _cite(self, has_changed: bool) -> None:
        """Any new version may hold a definition that a passage mentions."""
        shelves = passage_tables(self._catalog.tables)
        state = (self._ontology.version, *shelves) if shelves else ()
        if (has_changed and shelves) or state != self._cited:
            from evo_jupyter.builder.citations import citations

            self._ontology.cite(citations(self._ontology, shelves))
            self._cited = state

    def _needed(self, scope: Sequence[Table], text: str) -> Sequence[Table]:
        is_small = len(scope) <= BUILD_ALL_UP_TO_TABLES
        if len(scope) == 1 or (is_small and not any(table.on_demand for table in scope)):
            return scope
        if self._relevance.tables != scope:
            self._relevance = Relevance(scope)
            self._always = {t for t in scope if isinstance(t, DocumentTable) or link_columns(t)}
            self._always |= {table for table in scope if is_small and not table.on_demand}
        called = {*text.split("\n"), *tables_called(self._ontology, text)}
        about = self._relevance.about(text) + [table for table in scope if table.name in called]
        wanted = {mapping.table for mapping in self._ontology.authored(Mapping)}
        # A loaded project may define something on each of a warehouse's tables.
        wanted = wanted if len(wanted) <= BUILD_ALL_UP_TO_TABLES else set()
        edges = self._ontology.authored(Supersession)
        wanted |= {end.table for edge in edges for end in (edge.old, edge.by)}
        documented = filter(None, map(self._documentation_of, about))
        wanted |= {each.to_table for said in documented for each in said.references}
        return about + [t for t in scope if t.name in wanted or t in self._always]

    def _is_current(self, table: Table) -> bool:
        """The catalog renames a table when another source takes its name."""
        binding = self._own[table].binding
        is_renamed = not binding.startswith(f"{table.name}#")
        said, then = self._ontology.documentation.get(binding), self._documented[table]
        return not is_renamed and (said is then or said == then)

    def _documentation_of(self, table: Table) -> Documentation | None:
        return self._ontology.documentation.get(self._ontology.binding_of(table).id)

    def _build(self, table: Table) -> None:
        draft = Draft(table, self._ontology.binding_of(table).id)
        said = self._ontology.documentation.get(draft.binding)
        try:
            draft_table(draft, self._catalog.note_on)
            if said:
                draft_documentation(draft, said)
            name_documents(draft)
        except (QueryError, SourceError) as error:
            self._failed[table] = f"{table.name} could not be read: {error}"
        else:
            self._own[table], self._documented[table] = draft, said

    def _with_joins(self, tables: list[Table]) -> dict[Table, list[Content]]:
        suggester, by_name = JoinSuggester(tables), {table.name: table for table in tables}
        probed: dict[Candidate, ProvenJoin | None] = {}
        for table in tables:
            self._progress(f"Probing the joins of {table.name}")
            documented = documented_joins(table, self._documented[table], by_name)
            for candidate in (*documented, *suggester.candidates(table)):
                if self._vast_keys.must_wait(candidate):
                    continue
                if candidate not in self._probed or self._is_renamed(self._probed[candidate]):
                    self._probed[candidate] = prove(candidate)
                probed[candidate] = self._probed[candidate]
        self._probed = probed
        self._joined = {
            proven: self._joined.get(proven) or self._draft_join(proven)
            for proven in reconciled(strongest(filter(None, probed.values())), self._documented)
        }
        findings = {table: list(self._own[table].records) for table in tables}
        for proven, records in self._joined.items():
            findings[proven.candidate.table] += records
        make_references_private(findings)
        return findings

    @staticmethod
    def _is_renamed(proven: ProvenJoin | None) -> bool:
        return proven is not None and (proven.join.table, proven.join.to_table) != (
            proven.candidate.table.name,
            proven.candidate.to_table.name,
        )

    def _draft_join(self, proven: ProvenJoin) -> list[Content]:
        table = proven.candidate.table
        draft = Draft(table, self._own[table].binding)
        draft_join(draft, proven, self._own[proven.candidate.to_table].binding)
        draft_revenue(draft, proven)
        return draft.records
