"""A source that something else has replaced."""

import datetime

from pydantic import BaseModel


class Superseded(BaseModel):
    source: str
    by: str
    """The replacement in force, at the end of the chain."""
    chain: list[str]
    """From `source` to `by`, both included."""
    date: datetime.date | None = None
    reason: str = ""
    partial: bool = False
    """Only a part of it is replaced, so it is still in force."""
    proposed: bool = False
    """The replacement is not accepted yet, so the source is still in force."""
    set_aside: bool = False
    """The answer left it out, rather than using it."""
