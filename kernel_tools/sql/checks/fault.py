"""What a check reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    check: str
    message: str
    """For the analyst, who may see any value."""
    hint: str
    """For a model: what is wrong and how to repair it, with no private value in it."""
    unplaced: str | None = None
    """The value that was not found. `message` then quotes stored ones: keep it from the journal."""
