"""The trust signals of an answer."""

from datetime import date

from pydantic import BaseModel


class SourceFreshness(BaseModel):
    source: str
    as_of: date | None = None
    """Its latest event time not after today, before filters. None when nothing dates it."""
    stale: bool = False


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
