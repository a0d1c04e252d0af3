"""The view model: text that is ready to draw. `labextension/src/model.ts` mirrors it."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from evo_jupyter.printable import printable, printable_line

FORMAT = 1
"""Saved notebooks hold views. Raise this when an older renderer would draw a new view wrongly."""

Line = Annotated[str, BeforeValidator(printable_line)]
Lines = Annotated[str, BeforeValidator(printable)]


class Span(BaseModel):
    text: Line
    code: bool = False


class Column(BaseModel):
    name: Line
    numeric: bool = False
    prose: bool = False
    """Its cells are long, or have several lines, so they wrap."""


class Table(BaseModel):
    columns: list[Column]
    rows: list[list[Lines | None]]
    """None is a missing value."""
    caption: Line = ""


class Fact(BaseModel):
    label: Line = ""
    text: Lines
    style: Literal["text", "code", "block"] = "text"


class Entry(BaseModel):
    title: Line = ""
    aside: Line = ""
    failed: bool = False
    facts: list[Fact] = []


class Fold(BaseModel):
    """A section that stays closed until the reader wants to check the answer."""

    id: str
    title: Line
    entries: list[Entry]


class Bullets(BaseModel):
    title: Line
    items: list[list[Span]]


class Signal(BaseModel):
    """Something that the reader should know before relying on the answer."""

    id: str
    title: Line
    tone: Literal["warning", "info"] = "warning"
    text: Lines = ""
    table: Table | None = None


class AnswerView(BaseModel):
    format: int = FORMAT
    status: str
    badge: Line
    """Names a refusal; empty for an answer."""
    question: Lines
    sentence: Lines
    reason: Lines
    reading: Lines
    table: Table | None
    notes: list[list[Span]]
    signals: list[Signal]
    advice: list[Bullets]
    folds: list[Fold]
    usage: Line
