"""The stretch of time that a column covers."""

from dataclasses import dataclass
from datetime import date

from kernel_tools.signals.timeline import timeline_of
from kernel_tools.sources.base import Table


@dataclass(frozen=True)
class Span:
    first: date
    last: date


def time_span(table: Table, column: str) -> Span | None:
    """None for a column with no dates in it."""
    timeline = timeline_of(table, column)
    return Span(timeline.days[0], timeline.days[-1]) if timeline else None
