"""How recent each source of a query is, judged by its own rhythm."""

from datetime import datetime

from sqlglot import exp

from kernel_tools.ontology.records import Evidence
from kernel_tools.signals.events import Dating, dating_of, event_time, is_lookup
from kernel_tools.signals.results import Freshness, SourceFreshness
from kernel_tools.signals.timeline import timeline_of
from kernel_tools.signals.written import changed_at
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox


def freshness_of(box: Toolbox, query: Query) -> Freshness:
    sources = [_source(box, table, query) for table in query.reads]
    return Freshness(
        sources=sources,
        as_of=min((source.as_of for source in sources if source.as_of), default=None),
        stale=any(source.stale for source in sources),
    )


def _source(box: Toolbox, table: Table, query: Query) -> SourceFreshness:
    source = SourceFreshness(
        source=table.name,
        changed_at=changed_at(table),
        confirmed_at=_confirmed_at(box, table),
    )
    dating = dating_of(box, table) or _parent_in(query, box, table)
    timeline = dating and timeline_of(dating.table, dating.column)
    if dating and timeline and (latest := timeline.latest(box.today)):
        rhythm = timeline.rhythm(box.today)
        source.as_of, source.age_days = latest, (box.today - latest).days
        source.dated_by = f"{dating.table.name}.{dating.column}"
        source.rhythm_days = rhythm.typical if rhythm.is_settled else None
        source.stale = rhythm.is_overdue(source.age_days)
    return source


def _parent_in(query: Query, box: Toolbox, table: Table) -> Dating | None:
    """A dated table whose key the query joins this one to, though the ontology knows no join."""
    for test in query.tree.find_all(exp.EQ) if len(query.reads) > 1 else ():
        sides = query.lineage.origin_of(test.left), query.lineage.origin_of(test.right)
        for own, other in (sides, sides[::-1]):
            if (
                own
                and other
                and own.table is table
                and other.table.profile.columns[other.column].looks_unique
                and not table.profile.columns[own.column].looks_unique
                and (column := event_time(box, other.table))
                and not is_lookup(box, table)
            ):
                return Dating(other.table, column)
    return None


def _confirmed_at(box: Toolbox, table: Table) -> datetime | None:
    entity = box.ontology.entity_of(table.name)
    evidence = box.ontology.attached(entity.id, Evidence) if entity else []
    return max((proof.at for proof in evidence), default=None)
