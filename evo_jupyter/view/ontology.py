"""Views of the ontology, a term, the sources and the history. None of them changes anything."""

import re

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evo import Evo
from evo_jupyter.view.evolution import evolution_view
from evo_jupyter.view.folds import term_facts
from evo_jupyter.view.freshness import moment
from evo_jupyter.view.model import Edge, Entry, Fact, Network, Node
from evo_jupyter.view.table import counted
from evo_jupyter.view.workspace_model import (
    DiffLine,
    DiffView,
    HistoryView,
    OntologyView,
    SourcesView,
    TermRow,
    TermView,
    VersionRow,
)
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.patches import Change
from kernel_tools.ontology.records import Evidence, Term
from kernel_tools.ontology.schema import Schema
from kernel_tools.ontology.store import Ontology
from kernel_tools.ontology.tool_layer import BUILT_IN_TOOLS, QueryTool, ToolSpec
from kernel_tools.signals.drift import drift_in
from kernel_tools.sources.catalog import Connected
from kernel_tools.sources.documents.tables import PassageTable
from kernel_tools.tools.query_tools import query_tools
from kernel_tools.tools.resolve import describe, former_definitions

MAX_NEIGHBOURS = 16
MAX_DIFF_LINES = 200
MAX_TABLES_NAMED = 50
# As in `orders#99b5ee/column/total`, which a reader knows as `orders.total`.
_ID_INFIX = re.compile(r"#[0-9a-f]+(?:/entity|/(column|defined)/|$)")


def ontology_view(evo: Evo) -> OntologyView:
    with evo._toolbox() as box:
        ontology = box.ontology
        ontology.sync()
        meanings = (ontology.meaning(term.id) for term in ontology.all(Term))
        rows = [_row(term, found.table) for term, found in meanings if found.table in box.by_name]
        data = [table for table in box.tables if not isinstance(table, PassageTable)]
        return OntologyView(
            version=ontology.version or "",
            terms=sorted(rows, key=lambda row: (not row.authored, row.kind != "entity", row.table)),
            unread=len(set(data) - set(box.built)),
            schema_layer=_schema_entries(ontology.schema),
            tool_layer=[
                *(_tool_entry(ontology.tool(spec.name)) for spec in BUILT_IN_TOOLS),
                *map(_query_entry, query_tools(box)),
            ],
        )


def term_view(evo: Evo, term_id: str) -> TermView:
    with evo._toolbox() as box:
        box.ontology.sync()
        term = box.ontology.get(term_id, Term)
        if term is None:
            raise OntologyError("That term is no longer in the ontology.")
        found = describe(box.ontology, term.name, term, ())
        found.values = list(found.mapping.values) if found.mapping else []
        joins = [str(edge.join) for edge in box.ontology.relations(term.id) if edge.join]
        drift = drift_in(box, box.by_name[box.ontology.meaning(term.id)[1].table], [term.id])
        more = {
            "Aliases": ", ".join(term.aliases),
            "Joins": "\n".join(joins[:MAX_NEIGHBOURS]),
            "Replaced by": ", ".join(row.by for row in found.superseded),
            "Defined before": "\n".join(former_definitions(box.ontology, term)),
            "Drift": "\n".join(each.message for each in drift if each.subject.startswith(term.id)),
            "Origin": term.origin,
        }
        facts = term_facts(found) + [Fact(label=k, text=text) for k, text in more.items() if text]
        return TermView(
            id=term.id,
            entry=Entry(title=term.name, aside=term.kind, facts=facts),
            neighbourhood=_neighbourhood(box.ontology, term),
        )


def sources_view(evo: Evo) -> SourcesView:
    status = evo.status()
    sent = (
        "Nothing leaves this machine."
        if status.model == BUILTIN
        else "Questions, names, statistics and previews of results go to this model. "
        "Each answer's trace shows what was sent."
    )
    return SourcesView(
        model=Entry(title=status.model, facts=[Fact(text=sent)]),
        sources=[_source_entry(source) for source in status.sources],
    )


def history_view(evo: Evo) -> HistoryView:
    return HistoryView(
        evolution=evolution_view(evo),
        versions=[
            VersionRow(id=each.id, when=moment(each.at), author=each.author, summary=each.summary)
            for each in reversed(evo.history())
        ],
    )


def diff_view(evo: Evo, version_id: str) -> DiffView:
    """What this version changed."""
    journal = evo._ontology.journal
    version = journal.version(version_id)
    changes = sorted(journal.diff(version.parent, version.id).changes, key=_reading_order)
    caption = counted(len(changes), "change")
    return DiffView(
        lines=[_diff_line(change) for change in changes[:MAX_DIFF_LINES]],
        caption=f"First {MAX_DIFF_LINES} of {caption}" if changes[MAX_DIFF_LINES:] else caption,
    )


def _row(term: Term, table: str) -> TermRow:
    return TermRow(
        id=term.id,
        name=term.name,
        kind=term.kind,
        table=table,
        aliases=list(term.aliases),
        authored=term.origin != "builder",
    )


def _neighbourhood(ontology: Ontology, term: Term) -> Network:
    # A table's joins say more about it than its columns do.
    every = sorted(ontology.relations(term.id), key=lambda edge: edge.kind == "composition")
    shown = every[:MAX_NEIGHBOURS]
    ids = dict.fromkeys([term.id, *(end for edge in shown for end in (edge.source, edge.target))])
    terms = [ontology.meaning(key)[0] for key in ids]
    return Network(
        nodes=[Node(id=each.id, label=each.name, kind=each.kind) for each in terms],
        edges=[Edge(source=edge.source, target=edge.target, label=edge.kind) for edge in shown],
        caption=f"{len(shown)} of {len(every):,} relations" if len(shown) < len(every) else "",
    )


def _schema_entries(schema: Schema) -> list[Entry]:
    nodes = [
        Entry(title=name, aside="node", facts=[Fact(text=", ".join(node.fields), style="code")])
        for name, node in schema.nodes.items()
    ]
    return nodes + [
        Entry(title=name, aside="relation", facts=[Fact(text=relation.meaning)])
        for name, relation in schema.relations.items()
    ]


def _tool_entry(spec: ToolSpec) -> Entry:
    limits = ", ".join(f"{limit:,} {name.replace('_', ' ')}" for name, limit in spec.limits.items())
    facts = [Fact(text=spec.description), Fact(label="At most", text=limits)]
    return Entry(
        title=spec.name,
        aside="" if spec in BUILT_IN_TOOLS else "patched",
        facts=[fact for fact in facts if fact.text],
    )


def _query_entry(spec: QueryTool) -> Entry:
    facts = [Fact(text=spec.description), Fact(label="SQL", text=spec.sql, style="code")]
    return Entry(title=spec.name, aside="learnt", facts=facts)


def _source_entry(source: Connected) -> Entry:
    left_out = len(source.tables) - MAX_TABLES_NAMED
    tables = ", ".join(source.tables[:MAX_TABLES_NAMED])
    facts = [
        Fact(label="Tables", text=f"{tables} and {left_out:,} more" if left_out > 0 else tables),
        Fact(label="Notes", text="\n".join(source.notes)),
    ]
    return Entry(title=source.name, aside=source.kind, facts=[f for f in facts if f.text])


def _reading_order(change: Change) -> tuple[bool, bool]:
    record = change.after or change.before
    return not isinstance(record, Term), isinstance(record, Evidence)


def _diff_line(change: Change) -> DiffLine:
    _sign, _, text = str(change).partition(" ")
    if isinstance(change.before, Patch) and isinstance(change.after, Patch):
        where = "the trunk" if change.after.trunk else ", ".join(change.after.backbones)
        text = f"patch {change.after.label}, now for {where}: {change.after.summary}"
    if isinstance(record := change.after or change.before, Term):
        text += f" of {record.binding}"
    text = _ID_INFIX.sub(lambda infix: "." if infix[1] else "", text)
    if change.before and change.after:
        return DiffLine(change="changed", text=text)
    return DiffLine(change="added" if change.after else "removed", text=text)
