"""A figure as a Vega-Lite specification. `labextension/src/charts/guard.ts` lists its parts.

Vega-Lite reads a field's name as a path, and pastes it into expressions. So fields get plain
names, and a column's own name appears only as the title of an axis or a legend.
"""

import re
from datetime import datetime
from typing import Any

from evo_jupyter.charts.figure import HEIGHT, MOST_MARKED, TIME_FORMATS, WIDTH, Figure, titled

Spec = dict[str, Any]

_BAR_STEP, _GROUPED_BAR_STEP = 22, 12
_MOST_UPRIGHT_CHARACTERS = 60
# Vega looks names and labels up in JavaScript objects, which have these already.
_INHERITED = re.compile(
    r"constructor|valueOf|to(Locale)?String|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__"
)


def specification(figure: Figure) -> Spec:
    x, y, series, place = _fields(figure.x, figure.y, figure.series or "colour", "place")
    is_coloured = figure.shape != "pie" and len(figure.colours) > 1
    values = [
        {x: _plain(each.x), y: each.y} | ({series: _plain(each.series)} if is_coloured else {})
        for each in figure.data
    ]
    label, value = _label(figure, x), {"field": y, "type": "quantitative"}
    tips = [label | _time_format(figure), value | {"format": ",.6~r"}]
    tips += [{"field": series, "type": "nominal"}] if figure.series else []
    if figure.shape == "pie":
        values = [row | {place: at} for at, row in enumerate(values, 1)]
        spec = _pie(figure, x, y, place)
    else:
        spec = _on_axes(figure, label, value, series)
    if is_coloured:
        spec["encoding"]["color"] = _colour(figure, series, figure.series)
    elif figure.shape != "pie":
        spec["mark"]["color"] = next(iter(figure.colours.values()))
    spec["encoding"]["tooltip"] = tips
    return {"description": figure.description, "data": {"values": values}, **spec}


def _on_axes(figure: Figure, label: Spec, value: Spec, series: str) -> Spec:
    label = label | {"axis": {"title": titled(figure.x), **_ticks(figure)}}
    value = value | {"axis": {"title": titled(figure.y), "tickCount": _tick_count(figure)}}
    if label["type"] == "nominal":
        label["sort"] = None
    has_bars = figure.shape in ("bar", "column")
    is_grouped = has_bars and bool(figure.series) and not figure.stacked
    along, across = ("y", "x") if figure.shape == "bar" else ("x", "y")
    encoding = {along: label, across: value}
    if is_grouped:
        encoding[f"{along}Offset"] = {"field": series, "type": "nominal", "sort": None}
    if figure.shape == "scatter":
        label["scale"] = value["scale"] = {"zero": False}
    step = {"step": _GROUPED_BAR_STEP if is_grouped else _BAR_STEP}
    height = step if figure.shape == "bar" else HEIGHT
    return {"mark": _mark(figure), "encoding": encoding, "width": WIDTH, "height": height}


def _mark(figure: Figure) -> Spec:
    match figure.shape:
        case "line" if len(figure.data) <= MOST_MARKED * len(figure.colours):
            # With no marks, a value between two gaps would not be seen.
            colour = {"color": next(iter(figure.colours.values()))} if not figure.series else {}
            return {"type": "line", "point": {"size": 24, **colour}}
        case "line":
            return {"type": "line", "strokeWidth": 1.5}
        case "area":
            return {"type": "area", "opacity": 0.8}
        case "scatter" if len(figure.data) <= MOST_MARKED:
            return {"type": "circle", "opacity": 0.9, "size": 70}
        case "scatter":
            return {"type": "circle", "opacity": 0.6}
        case _:
            return {"type": "bar"}


def _pie(figure: Figure, x: str, y: str, place: str) -> Spec:
    value = {"field": y, "type": "quantitative"}
    order = {"field": place, "type": "quantitative"}
    encoding = {"theta": value, "color": _colour(figure, x, figure.x), "order": order}
    return {"mark": {"type": "arc"}, "encoding": encoding, "width": HEIGHT, "height": HEIGHT}


def _label(figure: Figure, field: str) -> Spec:
    kind = "quantitative" if figure.shape == "scatter" else "nominal"
    return {"field": field, "type": "temporal" if figure.step else kind}


def _colour(figure: Figure, field: str, title: str) -> Spec:
    return {
        "field": field,
        "type": "nominal",
        "scale": {
            "domain": list(map(_plain, figure.colours)),
            "range": list(figure.colours.values()),
        },
        "legend": {"title": titled(title)} if title else None,
    }


def _ticks(figure: Figure) -> Spec:
    if figure.step:
        values = [_plain(tick) for tick in figure.ticks()]
        return {"values": values, "grid": False, "labelOverlap": True, **_time_format(figure)}
    if figure.shape in ("bar", "scatter"):
        return {"labelLimit": 220}
    characters = sum(len(str(name)) + 1 for name in {each.x for each in figure.data})
    return {
        "labelAngle": 0 if characters <= _MOST_UPRIGHT_CHARACTERS else -45,
        "labelOverlap": True,
    }


def _tick_count(figure: Figure) -> int:
    """A count of three has no tick at one and a half."""
    sizes = [abs(each.y) for each in figure.data if each.y]
    are_whole = all(size == int(size) for size in sizes)
    return int(min(5, max(sizes, default=1))) if are_whole else 5


def _time_format(figure: Figure) -> Spec:
    return {"format": TIME_FORMATS[figure.step]} if figure.step else {}


def _fields(*columns: str) -> list[str]:
    names: list[str] = []
    for column in columns:
        name = re.sub(r"\W+", "_", column).strip("_") or "value"
        while name in names or _INHERITED.fullmatch(name):
            name += "_"
        names.append(name)
    return names


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        # With no zone, it is read and shown in the browser's, so it never shifts.
        return value.isoformat(timespec="seconds")
    return f"{value} " if isinstance(value, str) and _INHERITED.fullmatch(value) else value
