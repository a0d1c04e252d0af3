"""The trust signals that an answer shows. One with nothing to say is left out."""

from collections.abc import Sequence

from evo_jupyter.answer import Answer
from evo_jupyter.view.freshness import newest, rhythm
from evo_jupyter.view.model import Signal
from evo_jupyter.view.table import table_of
from kernel_tools.signals.activity import most_active_lately
from kernel_tools.signals.results import Activity, SourceFreshness
from kernel_tools.signals.superseded import Superseded
from kernel_tools.signals.wording import activity_note, quiet_leaders

MAX_SUPERSEDED = 10
_MAX_QUIET = 4


def signals(answer: Answer) -> list[Signal]:
    every = (
        _stale(answer.freshness.sources),
        _quiet(answer.activity),
        _superseded(answer.superseded),
    )
    return list(filter(None, every))


def _stale(sources: Sequence[SourceFreshness]) -> Signal | None:
    # An order and its lines are dated by one column, and are one piece of news.
    together: dict[str, list[SourceFreshness]] = {}
    for source in sources:
        if source.stale:
            together.setdefault(source.dated_by or source.source, []).append(source)
    lines = [_stale_line(group) for group in together.values()]
    return Signal(id="stale", title="Stale data", text="\n".join(lines)) if lines else None


def _stale_line(sources: list[SourceFreshness]) -> str:
    names, first = " and ".join(source.source for source in sources), sources[0]
    usually = f" Records used to come {pace}." if (pace := rhythm(first)) else ""
    return f"The newest record in {names} is from {newest(first)}.{usually}"


def _quiet(rows: Sequence[Activity]) -> Signal | None:
    note = activity_note(rows)
    if note is None:
        return None
    named = [*quiet_leaders(rows)[:_MAX_QUIET], *most_active_lately(rows)]
    columns: list[tuple[str, Sequence[object]]] = [
        ("Name", [row.name for row in named]),
        ("Count", [row.count for row in named]),
        ("Last seen", [row.last_seen for row in named]),
        ("Status", ["quiet" if row.stale else "active" for row in named]),
    ]
    return Signal(id="quiet", title="Gone quiet", text=note, table=table_of(columns))


def _superseded(rows: Sequence[Superseded]) -> Signal | None:
    if not rows:
        return None
    shown = sorted(rows, key=lambda row: row.set_aside)[:MAX_SUPERSEDED]
    columns: list[tuple[str, Sequence[str]]] = [
        ("Old → new", [" → ".join(row.chain or [row.source, row.by]) for row in shown]),
        ("Status", [standing(row) for row in shown]),
        ("Date", [str(row.date or "") for row in shown]),
        ("Reason", [row.reason for row in shown]),
    ]
    table = table_of(
        [column for column in columns if any(column[1])],
        caption=f"First {len(shown)} of {len(rows):,}" if len(rows) > len(shown) else "",
    )
    is_relied_on = any(not (row.set_aside or row.proposed) for row in rows)
    tone = "warning" if is_relied_on else "info"
    return Signal(id="superseded", title="Superseded", tone=tone, table=table)


def standing(row: Superseded) -> str:
    if row.proposed:
        return "proposed"
    return "partial" if row.partial else "set aside" if row.set_aside else "used"
