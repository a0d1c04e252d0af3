"""A chart as plain data. Vega-Lite and the static picture both draw it."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

# Mid-toned, so that they hold on a light page and on a dark one.
PALETTE = ("#4c8bc9", "#e8853a", "#4fa86b", "#d9595c", "#9a77c4", "#3fb0b0", "#c7a72f", "#d97fb0")
MUTED = "#9aa0a6"
WIDTH, HEIGHT = 480, 200
MOST_MARKED = 60
"""The points of a line are marked, up to this many."""

Shape = Literal["line", "area", "bar", "column", "pie", "scatter"]
Step = Literal["moment", "day", "week", "month", "quarter", "year"]

_MOST_TICKS = 6


class NoChartError(Exception):
    """The message completes "No chart is drawn: ..."."""


@dataclass(frozen=True)
class Datum:
    x: str | float | datetime
    y: float | None
    series: str = ""


@dataclass
class Figure:
    shape: Shape
    """Bars lie and columns stand. `x` is the label or the time in both."""
    x: str
    y: str
    data: list[Datum]
    series: str = ""
    """What tells the series apart. With none, a datum's series only picks its colour."""
    colours: dict[str, str] = field(default_factory=lambda: {"": PALETTE[0]})
    step: Step | None = None
    """Set when `x` is a time."""
    stacked: bool = False
    remarks: list[str] = field(default_factory=list)
    """What a reader must know in order not to be misled, such as what is left out."""

    @property
    def description(self) -> str:
        by = " and ".join(map(titled, filter(None, [self.x, self.series])))
        return f"{self.shape.capitalize()} chart of {titled(self.y)} by {by}"

    def ticks(self) -> list[datetime]:
        """Times that are in the data, far enough apart to be labelled."""
        times = sorted({each.x for each in self.data if isinstance(each.x, datetime)})
        ticks = times[:1]
        for time in times[1:]:
            if (time - ticks[-1]) * (_MOST_TICKS + 0.3) >= times[-1] - times[0]:
                ticks.append(time)
        return ticks


def titled(column: str) -> str:
    return column.replace("_", " ").strip() or column


def round_step(least: float) -> float:
    """The next 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def time_label(time: datetime, step: Step) -> str:
    pattern = TIME_FORMATS[step].replace("%q", str((time.month + 2) // 3))
    return time.strftime(pattern)


TIME_FORMATS: dict[Step, str] = {
    "moment": "%Y-%m-%d %H:%M",
    "day": "%Y-%m-%d",
    "week": "%Y-%m-%d",
    "month": "%b %Y",
    "quarter": "%Y Q%q",
    "year": "%Y",
}
