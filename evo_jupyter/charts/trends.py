"""Measures over time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from evo_jupyter.charts.breakdowns import Series, colours_of, joined, series_of, value_title
from evo_jupyter.charts.figure import PALETTE, Datum, Figure, Shape, Step, time_label, titled
from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.charts.roles import Column, step_of
from kernel_tools.signals.days import DAY, period_around
from kernel_tools.signals.results import Freshness

MAX_POINTS = 1000
_MAX_COLUMNS = 60
_FEWEST_FOR_A_LINE = 3
_SLACK = 1.1
"""Months differ in length."""


def trend(
    time: Column,
    groups: Sequence[Column],
    measures: Sequence[Column],
    request: ChartRequest,
    freshness: Freshness,
) -> Figure | None:
    """None where the times only date the rows, as in "the largest order of each customer"."""
    measures = measures[:1] if groups else measures
    every = series_of(time.values, joined(groups) if groups else None, measures)
    undated = sum(each.pop(None, None) is not None for each in every.values())
    times = sorted({moment for each in every.values() for moment in each})
    if max(map(len, every.values())) < 2:
        return None
    step, shown = step_of(time), _largest(every)
    figure = Figure(
        _shape(request, len(times), len(shown)),
        time.name,
        value_title(measures),
        [],
        series=joined(groups).name if groups else "measure" * (len(shown) > 1),
        colours=colours_of(list(shown), request.highlight),
        step=step,
    )
    if len(shown) < len(every):
        figure.remarks.append(f"The {len(shown)} largest of {len(every):,} series.")
    if undated:
        figure.remarks.append(f"Rows with no {titled(time.name)} are not drawn.")
    if figure.shape == "column":
        figure.step = None
        figure.data = [
            Datum(time_label(moment, step), each.get(moment), name)
            for moment in _with_gaps(times, step)
            for name, each in shown.items()
        ]
    else:
        _draw_lines(figure, shown, _with_gaps(times, step))
        if request.kind == "bar":
            figure.remarks.append("There are too many periods for bars.")
    if measures[0].adds_up and _ends_part_way(times[-1], step, freshness):
        figure.remarks.append(f"The last {step} is incomplete: the data ends on {freshness.as_of}.")
    return figure


def _shape(request: ChartRequest, times: int, series: int) -> Shape:
    if request.kind == "area" and series == 1:
        return "area"
    is_short = times < _FEWEST_FOR_A_LINE and request.kind != "line"
    wants_columns = is_short or request.kind in ("bar", "histogram")
    return "column" if wants_columns and times * series <= _MAX_COLUMNS else "line"


def _largest(every: dict[str, Series]) -> dict[str, Series]:
    def size(name: str) -> float:
        return sum(abs(value or 0) for value in every[name].values())

    kept = sorted(every, key=size, reverse=True)[: len(PALETTE)]
    return {name: each for name, each in every.items() if name in kept}


def _with_gaps(times: Sequence[datetime], step: Step) -> list[datetime]:
    """One period stands for each gap, where a line would otherwise claim values."""
    if step not in ("month", "quarter", "year"):
        return list(times)
    following = {period_around(moment.date(), step).end for moment in times[:-1]}
    # Censuses and elections have a rhythm of their own, and no gaps.
    gaps = {datetime(day.year, day.month, day.day) for day in following} - set(times)
    return sorted({*times, *gaps}) if 2 * len(gaps) < len(times) - 1 else list(times)


def _draw_lines(figure: Figure, shown: dict[str, Series], times: Sequence[datetime]) -> None:
    room = MAX_POINTS // len(shown)
    is_periodic = figure.step in ("month", "quarter", "year")
    points = {
        name: [
            Datum(moment, each.get(moment), name)
            for moment in times
            if is_periodic or moment in each
        ]
        for name, each in shown.items()
    }
    figure.data = [datum for each in points.values() for datum in _thinned(each, room)]
    if (total := sum(map(len, points.values()))) > len(figure.data):
        figure.remarks.append(
            f"{len(figure.data):,} of {total:,} points: the highest and lowest of each stretch."
        )


def _thinned(points: list[Datum], room: int) -> list[Datum]:
    """Every peak and trough stays, which an average or a sample would lose."""
    if len(points) <= room:
        return points
    stretches = defaultdict(list)
    for at, datum in enumerate(points):
        if datum.y is not None:
            stretches[at * (room // 2 - 1) // len(points)].append((datum.y, at))
    kept = {pick(each)[1] for each in stretches.values() for pick in (min, max)}
    return [points[at] for at in sorted({0, *kept, len(points) - 1})]


def _ends_part_way(last: datetime, step: Step, freshness: Freshness) -> bool:
    as_of = freshness.as_of
    if step == "moment" or as_of is None:
        return False
    period = period_around(last.date(), step)
    # Monthly figures are dated by the month's first day, so the next one is due a month later.
    gaps = [source.rhythm_days or 1 for source in freshness.sources if source.as_of == as_of]
    return period.start < as_of and as_of + max(gaps, default=1) * _SLACK * DAY < period.end
