"""A source's freshness in words."""

from datetime import datetime

from evo_jupyter.view.model import Entry, Fact
from evo_jupyter.view.table import counted
from kernel_tools.signals.results import SourceFreshness

_UNITS = (("year", 365), ("month", 30), ("week", 7))
_PACES = {
    "daily": range(1, 2),
    "weekly": range(7, 8),
    "monthly": range(28, 32),
    "quarterly": range(89, 93),
    "yearly": range(365, 367),
}


def source_entry(source: SourceFreshness) -> Entry:
    facts = [
        Fact(label="Newest", text=newest(source)),
        Fact(label="Dated by", text=source.dated_by or "", style="code"),
        Fact(label="Rhythm", text=rhythm(source)),
        Fact(label="Changed", text=moment(source.changed_at)),
        Fact(label="Confirmed", text=moment(source.confirmed_at)),
    ]
    return Entry(title=source.source, aside=verdict(source), facts=[f for f in facts if f.text])


def newest(source: SourceFreshness) -> str:
    return ", ".join(filter(None, [str(source.as_of or ""), age(source)]))


def age(source: SourceFreshness) -> str:
    days = source.age_days
    if days is None:
        return ""
    return {0: "today", 1: "yesterday"}.get(days) or f"{_roughly(days)} ago"


def rhythm(source: SourceFreshness) -> str:
    days = source.rhythm_days
    if days is None:
        return ""
    named = (pace for pace, gaps in _PACES.items() if days in gaps)
    return next(named, f"about every {_roughly(days)}")


def verdict(source: SourceFreshness) -> str:
    if source.as_of is None:
        return "no event dates"
    return "stale" if source.stale else "fresh" if source.rhythm_days else "too few dates to judge"


def _roughly(days: int) -> str:
    unit, length = next(((u, n) for u, n in _UNITS if days >= 2 * n), ("day", 1))
    return counted(round(days / length), unit)


def moment(at: datetime | None) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}" if at else ""
