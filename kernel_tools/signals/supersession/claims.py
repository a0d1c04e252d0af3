"""A statement in the data that one thing replaces another, before its names are looked up."""

from dataclasses import dataclass
from datetime import date

from kernel_tools.signals.supersession.vocabulary import Direction


@dataclass(frozen=True)
class Claim:
    key: str
    """Of the row that makes the claim."""
    direction: Direction
    other: str
    """One reference or several, as written."""
    reason: str
    day: date | None = None
    partial: bool = False
    proposed: bool = False
    certain: bool = True
    """It holds even if `other` is nowhere in the data."""
    column: str = ""
