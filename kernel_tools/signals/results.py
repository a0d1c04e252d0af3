"""The trust signals of an answer."""

from datetime import date, datetime

from pydantic import BaseModel


class SourceFreshness(BaseModel):
    source: str
    as_of: date | None = None
    """Its latest event time not after today, before filters. None when nothing dates it."""
    stale: bool = False
    """It has been silent for much longer than it usually is."""
    dated_by: str | None = None
    """The column that `as_of` comes from, as `table.column`."""
    age_days: int | None = None
    rhythm_days: int | None = None
    """The typical gap between its records. None when there are too few to tell."""
    changed_at: datetime | None = None
    """When its file was written, or when an edit to its frame was noticed."""
    confirmed_at: datetime | None = None
    """When its evidence was last probed."""
    changed: bool = False
    """Its data differs from when this question was last answered."""


class Freshness(BaseModel):
    sources: list[SourceFreshness] = []
    as_of: date | None = None
    """The oldest of its sources' dates."""
    stale: bool = False


class Activity(BaseModel):
    """How much and how lately: two facts, never blended."""

    name: str
    count: int
    last_seen: date | None
    stale: bool
    """Gone quiet, beside the rest of the same data."""
    recent: int = 0
    """How many of its events fall in the last stretch of the data."""
    leads: bool = False
    """It comes first in a ranking of who has the most."""
    in_result: bool = True
    """False for one that is added because it is active now."""
