"""Rankings and breakdowns: bars and pies."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from evo_jupyter.charts.figure import (
    MUTED,
    PALETTE,
    Datum,
    Figure,
    NoChartError,
    time_label,
    titled,
)
from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.charts.roles import MISSING, Column, step_of

MAX_BARS = 20
_MAX_GROUPED_BARS = 30
_MAX_ON_A_SCALE = 60

Series = dict[Any, float | None]
"""A value for each label or time."""


def bars(labels: Sequence[Column], measures: Sequence[Column], request: ChartRequest) -> Figure:
    group = _grouping(labels, measures[0])
    label = joined([each for each in labels if each is not group])
    names = list(dict.fromkeys(label.values))
    if group or len(names) * len(measures) > _MAX_GROUPED_BARS:
        measures = measures[:1]
    every = series_of(label.values, group and joined([group]), measures)
    figure = Figure(
        "bar",
        label.name,
        value_title(measures),
        [],
        series=group.name if group else "measure" * (len(every) > 1),
        colours=colours_of(list(every)),
        stacked=bool(group) and _stacks(measures[0]),
    )
    if len(labels) == 1 and _is_a_scale(labels[0], measures[0], request):
        figure.shape = "line" if request.kind in ("line", "area") else "column"
    else:
        is_ranked = not group and measures[0].is_sorted
        names = _bounded(figure, names, every, is_ranked)
    figure.data = [
        Datum(name, each[name], series)
        for name in names
        for series, each in every.items()
        if name in each
    ]
    if request.highlight in names and len(every) == 1:
        figure.colours = {"": MUTED, "highlight": PALETTE[0]}
        figure.data = [
            Datum(d.x, d.y, "highlight" * (d.x == request.highlight)) for d in figure.data
        ]
    return figure


def pie(labels: Sequence[Column], measure: Column, request: ChartRequest) -> Figure:
    values = [value or 0 for value in measure.values]
    if not measure.adds_up or min(values) < 0 or not any(values):
        figure = bars(labels, [measure], request)
        fault = "negative or all zero" if measure.adds_up else "not parts of a whole"
        figure.remarks.append(f"A pie would mislead, since these values are {fault}.")
        return figure
    label = joined(labels)
    slices = sorted(zip(label.values, values, strict=True), key=lambda each: -each[1])
    colours = dict(zip((name for name, _ in slices), PALETTE, strict=False))
    if len(slices) > len(PALETTE):
        slices, rest = slices[: len(PALETTE) - 1], slices[len(PALETTE) - 1 :]
        others = f"{len(rest):,} others"
        colours = {**{name: colours[name] for name, _ in slices}, others: MUTED}
        slices.append((others, sum(value for _, value in rest)))
    data = [Datum(name, value, name) for name, value in slices]
    return Figure("pie", label.name, measure.name, data, colours=colours)


def joined(labels: Sequence[Column]) -> Column:
    """Several label columns as one, whose values are text."""
    rows = list(zip(*map(_texts, labels), strict=True))
    is_a_name = (
        all("name" in each.name.lower() for each in labels[:2])
        and "first" in labels[0].name.lower()
    )
    name = ", ".join(each.name for each in labels)
    return Column(name, "label", [(" " if is_a_name else " · ").join(row) for row in rows])


def series_of(
    keys: Sequence[Hashable], group: Column | None, measures: Sequence[Column]
) -> dict[str, Series]:
    """One series for each group, or else for each measure."""
    every: dict[str, Series] = defaultdict(dict)
    for measure in measures:
        own = titled(measure.name) if len(measures) > 1 else ""
        names = group.values if group else [own] * len(keys)
        for key, name, value in zip(keys, names, measure.values, strict=True):
            if key in every[name]:
                raise NoChartError("several rows have labels that read the same.")
            every[name][key] = value
    # Vega-Lite stacks in this order, and a group keeps its colour from one chart to the next.
    return dict(sorted(every.items()) if group else every)


def colours_of(names: Sequence[str], highlight: str | None = None) -> dict[str, str]:
    if highlight in names and len(names) == 2:
        return {name: PALETTE[0] if name == highlight else MUTED for name in names}
    return dict(zip(names, PALETTE, strict=False))


def value_title(measures: Sequence[Column]) -> str:
    is_one = all(each.name == "previous" for each in measures[1:])
    return measures[0].name if is_one else "value"


def _texts(label: Column) -> list[str]:
    if label.role != "time":
        return label.labels
    step = step_of(label)
    return [time_label(value, step) if value else MISSING for value in label.values]


def _grouping(labels: Sequence[Column], measure: Column) -> Column | None:
    """Of two labels that cross, the one with few values gives the colours."""
    counts = [len(set(map(str, each.values))) for each in labels]
    if len(labels) != 2 or max(counts) == len(measure.values):
        return None
    fewer = 1 if counts[1] <= len(PALETTE) else 0
    has_room = _stacks(measure) or counts[0] * counts[1] <= _MAX_GROUPED_BARS
    # The top rows of a larger result would make stacks that look like whole totals.
    is_whole = 2 * len(measure.values) > counts[0] * counts[1]
    return labels[fewer] if counts[fewer] <= len(PALETTE) and has_room and is_whole else None


def _stacks(measure: Column) -> bool:
    return measure.is_a_sum and all((value or 0) >= 0 for value in measure.values)


def _is_a_scale(label: Column, measure: Column, request: ChartRequest) -> bool:
    """Hours or ratings in their order stand along the bottom, as any labels do under a line."""
    if len(label.values) > _MAX_ON_A_SCALE:
        return False
    are_numbers = all(isinstance(value, int | float) for value in label.values)
    is_ordered = are_numbers and label.role == "label" and label.is_sorted
    return request.kind in ("line", "area") or (is_ordered and len(label.values) > 2)


def _bounded(
    figure: Figure, names: list[str], every: dict[str, Series], is_ranked: bool
) -> list[str]:
    def size(name: str) -> float:
        return sum(abs(each.get(name) or 0) for each in every.values())

    if len(names) <= MAX_BARS:
        return sorted(names, key=size, reverse=True) if figure.stacked else names
    if is_ranked:
        figure.remarks.append(f"The first {MAX_BARS} of {len(names):,}.")
        return names[:MAX_BARS]
    figure.remarks.append(f"The {MAX_BARS} largest of {len(names):,}.")
    return sorted(names, key=size, reverse=True)[:MAX_BARS]
