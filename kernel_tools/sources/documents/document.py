"""A document as it was read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    headings: tuple[str, ...]
    quote: str
    place: str
    """Its lines, or its page and paragraph."""


@dataclass(frozen=True)
class Document:
    path: str
    """Relative to the connected folder."""
    title: str
    number: str
    """As its file name spells it, such as 0004."""
    fields: dict[str, str]
    status_text: str
    """Everything written under Status, which may go on to name a replacement."""
    passages: list[Passage]
    notes: list[str]
