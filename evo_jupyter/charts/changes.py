"""Where a change lies: each value's part in it, to either side of zero."""

from collections.abc import Sequence

from evo_jupyter.charts.breakdowns import MAX_BARS
from evo_jupyter.charts.figure import PALETTE, Datum, Figure
from evo_jupyter.charts.roles import MISSING
from evo_jupyter.printable import printable_line
from kernel_tools.change.results import Contribution


def contributions(parts: Sequence[Contribution]) -> Figure | None:
    """Blue and orange, since a rise is not good news or bad news in itself."""
    if not any(part.delta or part.mix for part in parts):
        return None
    shown, rest = parts, parts[:0]
    if len(parts) > MAX_BARS:
        shown, rest = parts[: MAX_BARS - 1], parts[MAX_BARS - 1 :]
    rows = [(value_label(part), [part]) for part in shown]
    rows += [(f"{sum(p.others or 1 for p in rest):,} others", list(rest))] if rest else []
    figure = Figure("bar", printable_line(parts[0].dimension), "part of the change", [])
    if not any(part.mix for part in parts):
        figure.colours = {"rise": PALETTE[0], "fall": PALETTE[1]}
        for label, group in rows:
            delta = sum(part.delta for part in group)
            figure.data.append(Datum(label, delta, "rise" if delta >= 0 else "fall"))
        return figure
    # Side by side, since the two may pull opposite ways.
    figure.series, figure.colours = "effect", {"mix": PALETTE[4], "rate": PALETTE[0]}
    for label, group in rows:
        figure.data.append(Datum(label, sum(part.mix or 0 for part in group), "mix"))
        figure.data.append(Datum(label, sum(part.rate or 0 for part in group), "rate"))
    figure.remarks.append("Mix is a change in a group's weight, and rate in its own level.")
    return figure


def value_label(part: Contribution) -> str:
    return MISSING if part.value is None else printable_line(str(part.value))
