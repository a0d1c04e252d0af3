"""The view model: text that is ready to draw. `labextension/src/model.ts` mirrors it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, PrivateAttr

from evo_jupyter.charts.figure import Figure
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


class Chart(BaseModel):
    spec: dict[str, Any]
    """Vega-Lite."""
    caption: Line

    _figure: Figure = PrivateAttr()
    """For static HTML, which is drawn here and so needs no copy in the notebook."""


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


class Mark(BaseModel):
    """A source on the time line."""

    source: Line
    when: Line
    verdict: Line
    position: float | None
    """From 0 at the line's start to 1 today. None when nothing dates the source."""
    stale: bool


class Timeline(BaseModel):
    start: Line
    end: Line
    marks: list[Mark]


class Point(BaseModel):
    name: Line
    count: Line
    last_seen: Line
    quiet: bool
    x: float | None
    """Recency, from 0 at `Scatter.start` to 1 at `Scatter.end`. None when never seen."""
    y: float
    """The count, from 0 to 1 at `Scatter.top`."""


class Scatter(BaseModel):
    """Counts versus recency, each on its own axis."""

    start: Line
    end: Line
    top: Line
    points: list[Point]
    caption: Line


class Succession(BaseModel):
    chain: list[Line]
    """From the old source to the one in force."""
    status: Line
    date: Line
    reason: Lines


class Node(BaseModel):
    id: Line
    label: Line
    kind: Line = ""


class Edge(BaseModel):
    source: Line
    target: Line
    label: Line


class Network(BaseModel):
    nodes: list[Node]
    edges: list[Edge]
    caption: Line = ""


class Panel(BaseModel):
    """What a panel draws besides the answer's folds, which hold the terms, sources and trace."""

    unresolved: list[Line]
    options: list[Line]
    timeline: Timeline | None
    activity: Scatter | None
    superseded: list[Succession]
    path: Network | None


class AnswerView(BaseModel):
    format: int = FORMAT
    status: str
    badge: Line
    """Names a refusal; empty for an answer."""
    question: Lines
    sentence: Lines
    reason: Lines
    reading: Lines
    chart: Chart | None
    table: Table | None
    python: Lines
    """A cell for the reader to run, or nothing."""
    notes: list[list[Span]]
    signals: list[Signal]
    findings: list["AnswerView"] | None
    """None, unless this is an exploration."""
    advice: list[Bullets]
    folds: list[Fold]
    usage: Line
    panel: Panel
