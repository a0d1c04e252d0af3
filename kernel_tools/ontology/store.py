"""The ontology in force in this kernel: the journal's records that hold for today's tables.

What the builder finds is in force only where this kernel has proven it, since another notebook
may have a table of the same name and columns with other rows. What people define is in force
wherever its table and columns are present.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from collections.abc import Mapping as Lookup
from contextlib import contextmanager
from typing import Any, TypeVar

from kernel_tools.ontology.binding import bind
from kernel_tools.ontology.documentation import Documentation, by_binding
from kernel_tools.ontology.force import difference, in_force
from kernel_tools.ontology.graph import Graph, holdable
from kernel_tools.ontology.ids import ROW, column_id, entity_id, mapping_id
from kernel_tools.ontology.journal import Journal, Writes
from kernel_tools.ontology.kinds import ByKind
from kernel_tools.ontology.news import news_about
from kernel_tools.ontology.overlays import Overlay, Patch, with_patches
from kernel_tools.ontology.patches import AnyRecord, Version
from kernel_tools.ontology.records import (
    Binding,
    Constraint,
    Content,
    Evidence,
    Forgotten,
    Mapping,
    Origin,
    Record,
    Relation,
    Supersession,
    Term,
)
from kernel_tools.ontology.schema import Schema
from kernel_tools.ontology.search import TermIndex
from kernel_tools.ontology.successions import Successions
from kernel_tools.ontology.tool_layer import BUILT_IN_TOOLS, ToolSpec
from kernel_tools.sources.base import Table

Kind = TypeVar("Kind", bound=Record)


class Ontology:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.version: str | None = None
        self.index = TermIndex()
        self.attached_queries: list[dict[str, Any]] = []
        """The saved queries of this notebook's attachment. They are not journalled."""
        self.documentation: dict[str, Documentation] = {}
        """What loaded files say about each table, by its binding."""
        self.entities: dict[str, Term] = {}
        """Those of the tables that are built, by the table's name."""
        self.revision = 0
        """Counts the changes to what is in force, which a new overlay makes with no new version."""
        self._journalled: dict[str, AnyRecord] = {}
        self._overlay = Overlay()
        self._is_unpacked = True
        """False until the overlay's patches are taken in, which the stop button may put off."""
        self._standing: dict[str, Record] = {}
        self._borrowed: dict[str, Record] = {}
        self._lent: dict[str, Record] = {}
        """What is borrowed, with its patches unpacked."""
        self._bindings: dict[str, list[Binding]] = {}
        self._observed: dict[str, tuple[Table, Binding, list[Content]]] = {}
        self._live: dict[str, Content] = {}
        self._former_keys: dict[str, list[Constraint]] = {}
        self._citations: list[Evidence] = []
        self._declared: list[Supersession] = []
        self._graph: Graph | None = None
        self._behind = True
        self._patches: list[Patch] = []
        self._own, self._authored, self._all = ByKind(), ByKind(), ByKind()

    @property
    def graph(self) -> Graph:
        if self._graph is None or self._behind:
            self._graph = self._brought_up_to_date()
        return self._graph

    @property
    def successions(self) -> Successions:
        return self.graph.successions

    def sync(self) -> None:
        """Take in what any kernel has written since the last call."""
        head = self.journal.head()
        if head != self.version:
            self._journalled = self.journal.standing()
            self._patches = _of_type(self._journalled.values(), Patch)
            self._take_in_patches()
            self._bindings = defaultdict(list)
            for record in self._standing.values():
                if isinstance(record, Binding):
                    self._bindings[record.name].append(record)
            self.version = head
        _ = self.graph

    @property
    def overlay(self) -> Overlay:
        return self._overlay

    def wear(self, overlay: Overlay) -> None:
        """Put this overlay's patches in force, in place of the last one's."""
        known = [*self.patches(), *_of_type(self._borrowed.values(), Patch)]
        self._is_unpacked &= overlay.patches(known) == self._overlay.patches(known)
        self._overlay = overlay
        if not self._is_unpacked:
            self._take_in_patches()
            _ = self.graph

    def patches(self) -> list[Patch]:
        """Those of the trunk and of every overlay."""
        return list(self._patches)

    def written(self, kind: type[Kind]) -> list[Kind]:
        """The authored records of this workspace's journal that belong to no patch."""
        records = (r for r in self._journalled.values() if not isinstance(r, Patch))
        return [r for r in records if isinstance(r, kind) and r.origin != "builder"]

    def bindings(self) -> list[Binding]:
        """Every table that the journal knows."""
        return [binding for named in self._bindings.values() for binding in named]

    def binding_of(self, table: Table) -> Binding:
        seen = self._observed.get(table.name)
        if seen and seen[0] is table:
            return seen[1]
        return bind(table, self._bindings.get(table.name, ()))

    def observe(self, findings: Lookup[Table, list[Content]]) -> None:
        """Put the builder's findings in force, in place of the earlier ones, and journal news."""
        observed = {t.name: (t, self.binding_of(t), records) for t, records in findings.items()}
        news: dict[str, AnyRecord | None] = {}
        changed = []
        for name, (table, binding, records) in observed.items():
            if self._observed.get(name) != observed[name] and (
                found := self._news(table, binding, records)
            ):
                news |= found
                changed.append(name)
        known = {r.id: r for _, binding, records in observed.values() for r in (binding, *records)}
        self.schema.validate(filter(None, news.values()), known)
        if news:
            more = f" and {len(changed) - 5} more" if len(changed) > 5 else ""
            self.journal.commit_findings(news, f"Built {', '.join(changed[:5])}{more}")
        self._observed, self._behind = observed, True
        self.sync()

    def cite(self, citations: list[Evidence]) -> None:
        """Put passages in force as Evidence. They quote documents, so they are not journalled."""
        self._behind |= citations != self._citations
        self._citations = citations
        _ = self.graph

    def declare(self, edges: list[Supersession]) -> None:
        """Put in force what the data itself says is superseded. It is not journalled."""
        self._behind |= edges != self._declared
        self._declared = edges
        _ = self.graph

    def borrow(self, records: Iterable[Record]) -> None:
        """Put an attachment's records in force, beneath the user's own. They are not journalled."""
        borrowed = {record.id: record for record in records}
        if borrowed != self._borrowed:
            self._is_unpacked, self._borrowed = False, borrowed
            self._take_in_patches()
        if self._graph is not None:
            _ = self.graph

    @contextmanager
    def hiding(self, terms: Iterable[str]) -> Iterator[None]:
        """Meanwhile, no word leads to these terms."""
        self.index.hidden = frozenset(terms)
        try:
            yield
        finally:
            self.index.hidden = frozenset()

    def commit(self, writes: Writes, author: Origin, summary: str) -> Version | None:
        """Validate and journal a change. A record given as None is removed."""
        self.validate(writes)
        version = self.journal.commit(writes, author, summary)
        self.sync()
        return version

    def validate(self, writes: Writes) -> None:
        # A journal that cannot be written may lack them.
        bound = {binding.id: binding for _, binding, _ in self._observed.values()}
        after = {k: r for k, r in {**bound, **self._live, **self._standing, **writes}.items() if r}
        patches = [record for record in writes.values() if isinstance(record, Patch)]
        after = with_patches(after, patches)
        parts = (part for patch in patches for part in patch.records)
        Schema.of(after.values()).validate([*filter(None, writes.values()), *parts], after)

    @property
    def schema(self) -> Schema:
        return holdable(Schema.of([*self._lent.values(), *self._standing.values()]))

    def tool(self, name: str) -> ToolSpec:
        built_in = next(spec for spec in BUILT_IN_TOOLS if spec.name == name)
        patched = self._standing.get(built_in.id)
        return built_in.changed_by(patched) if isinstance(patched, ToolSpec) else built_in

    def authored(self, kind: type[Kind]) -> list[Kind]:
        """What people and models have added, whether or not its table is here."""
        return self._authored.of(kind)

    def own(self, kind: type[Kind]) -> list[Kind]:
        """The authored records of this workspace's journal, those of patches in force included."""
        return self._own.of(kind)

    def former_keys(self, table: Table) -> list[Constraint]:
        """Those that the builder once proved, and did not find this time."""
        keys = self._former_keys.get(self.binding_of(table).id, ())
        return [key for key in keys if not self.is_forgotten(key.id)]

    def is_forgotten(self, key: str) -> bool:
        return any(marker.target == key for marker in self.authored(Forgotten))

    def all(self, kind: type[Kind]) -> list[Kind]:
        return self._all.of(kind)

    def get(self, key: str, kind: type[Kind]) -> Kind | None:
        record = self._live.get(key)
        return record if isinstance(record, kind) else None

    def meaning(self, term: str) -> tuple[Term, Mapping]:
        return self._live[term], self._live[mapping_id(term)]  # type: ignore[return-value]

    def entity_of(self, table: str) -> Term | None:
        return self.entities.get(table)

    def column_term(self, table: str, column: str) -> Term | None:
        seen = self._observed.get(table)
        return self.get(column_id(seen[1].id, column), Term) if seen else None

    def attached(self, term: str, kind: type[Kind]) -> list[Kind]:
        return self._records(self.graph.attached(term), kind)

    def relations(self, term: str, kind: str | None = None) -> list[Relation]:
        return self._records(self.graph.relations(term, kind), Relation)

    def keys_of(self, table: str) -> list[Constraint]:
        entity = self.entity_of(table)
        rules = self.attached(entity.id, Constraint) if entity else []
        return [rule for rule in rules if rule.kind == "unique"]

    def joins_of(self, table: str) -> list[Relation]:
        entity = self.entity_of(table)
        return self.relations(entity.id, "association") if entity else []

    def join_paths(self, start: str, end: str) -> list[list[Relation]]:
        first, last = self.entity_of(start), self.entity_of(end)
        paths = self.graph.join_paths(first.id, last.id) if first and last else []
        return [self._records(path, Relation) for path in paths]

    def close(self) -> None:
        self._drop_graph()
        self.journal.close()

    def _records(self, keys: Iterable[str], kind: type[Kind]) -> list[Kind]:
        return [record for key in keys if (record := self.get(key, kind))]

    def _news(self, table: Table, binding: Binding, records: list[Content]) -> Writes:
        before = self.journal.built_for(binding.id)
        news, self._former_keys[binding.id] = news_about(binding, records, before, self._live)
        current = binding.but(columns=table.columns)
        return news if self._standing.get(binding.id) == current else {**news, binding.id: current}

    def _take_in_patches(self) -> None:
        written = {k: r for k, r in self._journalled.items() if not isinstance(r, Patch)}
        self._standing = with_patches(written, self._overlay.patches(self.patches()))
        lent = {k: r for k, r in self._borrowed.items() if k not in self._journalled}
        patches = Overlay(self._overlay.backbone).patches(_of_type(lent.values(), Patch))
        self._lent = with_patches(
            {k: r for k, r in lent.items() if not isinstance(r, Patch)}, patches
        )
        own = [record for record in self._standing.values() if record.origin != "builder"]
        borrowed = [record for key, record in self._lent.items() if key not in self._standing]
        self._own, self._authored = ByKind(own), ByKind([*borrowed, *own])
        self._behind = self._is_unpacked = True

    def _in_force(self, schema: Schema) -> dict[str, Content]:
        tables = {binding.id: table for table, binding, _ in self._observed.values()}
        found = (record for _, _, records in self._observed.values() for record in records)
        return in_force([*found, *self._citations], self.authored(Record), tables, schema)

    def _supersessions(self, live: Collection[str]) -> list[Supersession]:
        """The user's word on a pair stands over the data's."""
        own = [
            edge
            for edge in self.authored(Supersession)
            if (edge.by if edge.old.kind == "absent" else edge.old).id.partition(ROW)[0] in live
        ]
        return list({(e.old.id, e.by.id): e for e in (*self._declared, *own)}.values())

    def _brought_up_to_date(self) -> Graph:
        graph, schema = self._graph, self.schema
        if graph is None or graph.schema != schema:
            self._drop_graph()
            graph = Graph(schema)
        old, new = self._live, self._in_force(schema)
        removed, added, amended = difference(old, new)
        # Until the update is whole, an interrupt must leave nothing that looks usable.
        index, self._graph = self.index, None
        graph.update(removed, added)
        graph.amend(amended)
        graph.successions.load(self._supersessions(new))
        for term in _of_type([*removed, *(old[term.id] for term in amended)], Term):
            index.remove(term)
        for term in _of_type([*added, *amended], Term):
            index.add(term)
        self.documentation = by_binding(self.authored(Documentation))
        entities = ((n, new.get(entity_id(seen[1].id))) for n, seen in self._observed.items())
        self.entities = {name: term for name, term in entities if isinstance(term, Term)}
        self._live, self._all, self._behind = new, ByKind(new.values()), False
        self.revision += 1
        return graph

    def _drop_graph(self) -> None:
        if self._graph is not None:
            self._graph.close()
        self._graph, self._live, self.entities = None, {}, {}
        self._all, self.index = ByKind(), TermIndex()


def _of_type(records: Iterable[Record], kind: type[Kind]) -> list[Kind]:
    return ByKind(records).of(kind)
