"""Chooses the chart that fits an answer, if any does."""

import re
from collections.abc import Sequence

import pandas as pd

from evo_jupyter.answer import Answer
from evo_jupyter.charts.breakdowns import bars, pie
from evo_jupyter.charts.figure import Figure, NoChartError, titled
from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.charts.roles import Column, columns_of
from kernel_tools.words import name_words

MAX_ROWS_UNASKED = 2_000
MAX_ROWS = 200_000
_MAX_COLUMNS_UNASKED = 6
_MAX_MEASURES = 4
# Beside one that is larger than this many times, a measure would lie flat on the axis.
_COMPARABLE = 8
_ONE_VALUE = "a single value has nothing to compare. Say by what, as in “by month”."
_CUT = re.compile(r"\b(LIMIT|HAVING|QUALIFY|(DENSE_)?RANK\(|ROW_NUMBER\()", re.IGNORECASE)
_GROUPED = re.compile(r"\bGROUP\s+BY\b", re.IGNORECASE)


def figure_of(answer: Answer) -> Figure | None:
    """Raises NoChartError only when a chart was asked for."""
    frame, request = answer.df, answer.chart_request
    if frame is None or (request and request.kind == "none"):
        return None
    if answer.change:
        from evo_jupyter.charts.changes import contributions

        return contributions(answer.change.contributions)
    if request and not answer.python:
        return _asked(answer, frame, request)
    rows, width = frame.shape
    if answer.python or not (1 < rows <= MAX_ROWS_UNASKED and 1 < width <= _MAX_COLUMNS_UNASKED):
        return None
    try:
        columns = columns_of(frame)
        return _fitting(answer, columns, ChartRequest()) if _helps(answer, columns) else None
    except NoChartError:
        return None


def _helps(answer: Answer, columns: Sequence[Column]) -> bool:
    """It is a trend, a ranking or a breakdown, and no mere list of rows."""
    measures = [each for each in columns if each.role == "measure"]
    if any(each.role == "prose" for each in columns) or not any(
        len(set(each.values)) > 1 for each in measures
    ):
        return False
    is_series = columns[0].role == "time" and len(columns) == len(measures) + 1
    # Rows that are told apart by three things, such as role, name and date, are a list.
    is_ranking = (
        len(columns) <= min(4, len(measures) + 2)
        and len(columns[0].values) > 2
        and measures[-1].is_sorted
    )
    return _is_grouped(answer) or is_series or is_ranking


def _asked(answer: Answer, frame: pd.DataFrame, request: ChartRequest) -> Figure:
    if frame.size < 2:
        raise NoChartError("the result has no rows." if frame.empty else _ONE_VALUE)
    # Evenly spread, since a column may be empty for a long stretch.
    columns = columns_of(frame.iloc[:: len(frame) // MAX_ROWS_UNASKED + 1])
    measures = [each for each in columns if each.role == "measure"]
    if not measures:
        raise NoChartError("the result has no numbers to draw. Ask for a count or a total.")
    if len(frame) == 1 and len(measures) > 1:
        names = Column("measure", "label", [titled(each.name) for each in measures])
        columns = [names, Column("value", "measure", [each.values[0] for each in measures])]
    elif spread := _spread(answer, frame, columns, request):
        return spread
    elif len(frame) > MAX_ROWS:
        raise NoChartError(f"the result has more than {MAX_ROWS:,} rows. Group or filter it.")
    elif len(frame) >= MAX_ROWS_UNASKED:
        columns = columns_of(frame)
    figure = _fitting(answer, columns, request)
    if request.kind == "other":
        figure.remarks.append("That kind of chart is not drawn here. Edit the answer's .chart.")
    elif request.kind == "scatter":
        figure.remarks.append("A scatter plot needs two numbers for each row.")
    elif request.kind == "area" and figure.shape != "area":
        figure.remarks.append("An area chart needs one series over time.")
    return figure


def _spread(
    answer: Answer, frame: pd.DataFrame, columns: Sequence[Column], request: ChartRequest
) -> Figure | None:
    """A histogram or a scatter plot, where that is asked for or nothing names the rows."""
    from evo_jupyter.charts.spreads import histogram, scatter

    measures = [at for at, each in enumerate(columns) if each.role == "measure"]
    is_unlabelled = len(measures) == len(columns)
    by_name = {name_words(columns[at].name): at for at in measures}
    named = [by_name.get(name_words(name or "")) for name in (request.measure, request.against)]
    wants_histogram = request.kind == "histogram" and not _is_grouped(answer)
    if wants_histogram or (is_unlabelled and len(measures) == 1):
        at = measures[-1] if named[0] is None else named[0]
        return histogram(columns[at].name, frame.iloc[:, at])
    if len(measures) > 1 and (request.kind == "scatter" or is_unlabelled):
        # "Price against weight" puts the price up the side.
        y, x, *_ = dict.fromkeys([*(at for at in named if at is not None), *measures])
        others = [at for at in range(len(columns)) if at not in (x, y)]
        return scatter([columns[x].name, columns[y].name], frame.iloc[:, [x, y, *others]])
    return None


def _is_grouped(answer: Answer) -> bool:
    return bool(_GROUPED.search(answer.sql or ""))


def _fitting(answer: Answer, columns: Sequence[Column], request: ChartRequest) -> Figure:
    labels, measures = _labels(columns), _measures(columns, request)
    if not labels:
        raise NoChartError("nothing in the result names its rows.")
    if request.kind == "pie":
        figure = pie(labels, measures[0], request)
        if figure.shape == "pie" and _CUT.search(answer.sql or ""):
            figure.remarks.append("The whole is only these rows, and not all of the data.")
        return figure
    time = next((each for each in labels if each.role == "time"), None)
    # "The best three months" are a ranking, though their labels are times.
    is_ranked = time and len(labels) == 1 and measures[0].is_sorted and not time.is_sorted
    if time and (not is_ranked or request.kind in ("line", "area")):
        from evo_jupyter.charts.trends import trend

        groups = [each for each in labels if each is not time]
        if lines := trend(time, groups, measures, request, answer.freshness):
            return lines
    return bars(labels, measures, request)


def _labels(columns: Sequence[Column]) -> list[Column]:
    """Ids are shown only where the names alone do not tell the rows apart."""
    named = [each for each in columns if each.role in ("time", "label", "prose")]
    # A column with one value, such as the year that was asked about, tells nothing apart.
    named = [each for each in named if len(set(map(str, each.values))) > 1] or named[:1]
    keys = [each for each in columns if each.role == "key"]
    keyed = [*named, *keys]
    for labels in (named, [*named, *(key for key in keys if not key.is_a_place)], keyed):
        rows = list(zip(*(map(str, each.values) for each in labels), strict=True))
        if len(set(rows)) == len(rows) and rows:
            return labels
    if keyed:
        raise NoChartError("several rows have the same label. Ask for a total or an average.")
    return []


def _measures(columns: Sequence[Column], request: ChartRequest) -> list[Column]:
    """The one that matters most, then those that can share its axis."""
    measures = [each for each in columns if each.role == "measure" and _size(each) is not None]
    if not measures:
        raise NoChartError("the result has no numbers to draw.")
    if named := [each for each in measures if each.name == request.measure]:
        return named
    # The table compares two periods, or each period with the one before.
    if [each.name for each in columns[-2:]] == ["change", "change_percent"]:
        previous = [each for each in measures if each.name == "previous"]
        if not previous:
            return [each for each in measures if each.name == "change"] or measures
        # Last year's months are a second line. The month before would repeat the first.
        is_shifted = previous[0].values[1:] == measures[0].values[:-1]
        return measures[:1] if is_shifted else [measures[0], *previous]
    lead = max(measures, key=lambda each: (each.is_sorted, each.name == "percent"))
    low, high = (_size(lead) or 0) / _COMPARABLE, (_size(lead) or 0) * _COMPARABLE
    alike = [
        each
        for each in measures
        if each is not lead and _unit(each) == _unit(lead) and low <= (_size(each) or 0) <= high
    ]
    return [lead, *alike][:_MAX_MEASURES]


def _size(measure: Column) -> float | None:
    return max((abs(value) for value in measure.values if value is not None), default=None)


def _unit(measure: Column) -> list[str]:
    return re.findall(r"count|percent|share|rate|ratio", measure.name.lower())[:1]
