"""The pictures of an answer. They are saved in the notebook, so each one is bounded."""

from collections.abc import Sequence
from datetime import date

from evo_jupyter.answer import Answer
from evo_jupyter.view.freshness import newest, verdict
from evo_jupyter.view.model import (
    Edge,
    Mark,
    Network,
    Node,
    Panel,
    Point,
    Scatter,
    Succession,
    Timeline,
)
from evo_jupyter.view.signals import standing
from kernel_tools.signals.activity import most_active_lately
from kernel_tools.signals.results import Activity, SourceFreshness
from kernel_tools.signals.superseded import Superseded
from kernel_tools.tools.results import Hop

MAX_POINTS = 20
MAX_SUCCESSIONS = 30
MAX_HOPS = 30
# On a shorter line, yesterday would look long ago.
_SHORTEST_LINE_DAYS = 30


def panel(answer: Answer) -> Panel:
    unresolved = [found.mention for found in answer.resolved if found.term is None]
    return Panel(
        unresolved=list(dict.fromkeys([*answer.unplaced, *unresolved])),
        options=answer.options,
        timeline=_timeline(answer.freshness.sources),
        activity=_scatter(answer.activity),
        superseded=[_succession(row) for row in answer.superseded[:MAX_SUCCESSIONS]],
        path=_network(answer.path),
    )


def _timeline(sources: Sequence[SourceFreshness]) -> Timeline | None:
    if not sources:
        return None
    days = [s.as_of.toordinal() for s in sources if s.as_of]
    today = max((s.as_of.toordinal() + (s.age_days or 0) for s in sources if s.as_of), default=0)
    start = max(1, min([*days, today - _SHORTEST_LINE_DAYS]))
    marks = [
        Mark(
            source=source.source,
            when=newest(source),
            verdict=verdict(source),
            position=_position(source.as_of, start, today),
            stale=source.stale,
        )
        for source in sources
    ]
    return Timeline(start=_day(start) if days else "", end=_day(today), marks=marks)


def _scatter(rows: Sequence[Activity]) -> Scatter | None:
    if not rows:
        return None
    leaders = list(rows[:MAX_POINTS])
    shown = leaders + [row for row in most_active_lately(rows) if row not in leaders]
    days = [row.last_seen.toordinal() for row in shown if row.last_seen]
    end, top = max(days, default=0), max(row.count for row in shown)
    start = max(1, min([*days, end - _SHORTEST_LINE_DAYS]))
    points = [
        Point(
            name=row.name,
            count=f"{row.count:,}",
            last_seen=str(row.last_seen or "never"),
            quiet=row.stale,
            x=_position(row.last_seen, start, end),
            y=round(row.count / max(top, 1), 3),
        )
        for row in shown
    ]
    return Scatter(
        start=_day(start) if days else "",
        end=_day(end),
        top=f"{top:,}",
        points=points,
        caption=f"{len(shown)} of {len(rows):,}" if len(shown) < len(rows) else "",
    )


def _succession(row: Superseded) -> Succession:
    return Succession(
        chain=row.chain or [row.source, row.by],
        status=standing(row),
        date=str(row.date or ""),
        reason=row.reason,
    )


def _network(path: Sequence[Hop]) -> Network | None:
    if not path:
        return None
    hops = path[:MAX_HOPS]
    names = dict.fromkeys(name for hop in hops for name in (hop.source, hop.target))
    ids = {name: str(number) for number, name in enumerate(names)}
    return Network(
        nodes=[Node(id=key, label=name) for name, key in ids.items()],
        edges=[Edge(source=ids[h.source], target=ids[h.target], label=h.relation) for h in hops],
        caption=f"First {len(hops)} of {len(path):,} edges" if len(hops) < len(path) else "",
    )


def _position(day: date | None, start: int, end: int) -> float | None:
    return None if day is None else round((day.toordinal() - start) / max(end - start, 1), 3)


def _day(ordinal: int) -> str:
    return str(date.fromordinal(ordinal)) if ordinal else ""
