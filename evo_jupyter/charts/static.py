"""A figure as HTML that any sanitiser keeps, for exports and frontends without the extension.

Starting a Vega engine would cost many times the answer. So the words are HTML, bars are coloured
boxes, and the other shapes are a small PNG with no text in it.
"""

import math
from collections import defaultdict
from datetime import datetime
from html import escape

from evo_jupyter.cells import format_cells
from evo_jupyter.charts.figure import HEIGHT, WIDTH, Datum, Figure, round_step, time_label, titled

_BOX = "display:inline-block;vertical-align:top"
_LABEL = f"{_BOX};overflow:hidden;white-space:nowrap;text-overflow:ellipsis"
_BAR_ROOM, _MARGIN, _LINE = 340, 72, 16


def draw_figure(figure: Figure) -> str:
    draw = {"bar": _bars, "pie": _pie}.get(figure.shape, _on_axes)
    style = f"margin:8px 0;font-size:12px;line-height:{_LINE}px;white-space:nowrap;overflow:auto"
    return f'<div style="{style}">{draw(figure)}</div>'


def _bars(figure: Figure) -> str:
    rows: dict[tuple[object, str], list[Datum]] = defaultdict(list)
    for datum in figure.data:
        rows[datum.x, "" if figure.stacked else datum.series].append(datum)
    totals = [sum(each.y or 0 for each in row) for row in rows.values()]
    low, high = min(0, *totals), max(0, *totals)
    scale = _BAR_ROOM / (high - low or 1)
    width = min(220, 12 + 7 * max(len(str(label)) for label, _ in rows))
    lines, previous = [], None
    figures = format_cells("total of", totals)
    for ((label, _), row), total, written in zip(rows.items(), totals, figures, strict=True):
        name = "" if label == previous else str(label)
        boxes = (_box(abs(each.y or 0) * scale, figure.colours[each.series]) for each in row)
        is_missing = all(each.y is None for each in row)
        lines.append(
            f'<div style="margin-top:{4 if name else 1}px">'
            f"{_words(name, width, 'right')}{_box(6 + (min(total, 0) - low) * scale)}"
            f"{''.join(boxes)} {'missing' if is_missing else written}</div>"
        )
        previous = label
    return _heading(figure) + "".join(lines)


def _pie(figure: Figure) -> str:
    from evo_jupyter.charts.raster import pie_image

    total = sum(each.y or 0 for each in figure.data)
    legend = "".join(
        f'<div style="margin:4px 16px">{_key(figure, each.series)} '
        f"{(each.y or 0) / total:.1%}</div>"
        for each in figure.data
    )
    image = _image(figure, pie_image(figure), HEIGHT)
    return f'{_heading(figure)}{image}<div style="{_BOX}">{legend}</div>'


def _on_axes(figure: Figure) -> str:
    from evo_jupyter.charts.raster import plot_image

    heights = [each.y for each in figure.data if each.y is not None]
    levels = _levels(heights if figure.shape == "scatter" else [0, *heights])
    places, labels = _along(figure)
    gap = HEIGHT / (len(levels) - 1)
    side = "".join(
        f'<div style="height:{_LINE if level == levels[0] else gap:.1f}px">{level:,.12g}</div>'
        for level in reversed(levels)
    )
    foot, reached = [], 0.0
    width = min(WIDTH / len(labels), 2 * _MARGIN)
    for place, label in labels:
        start = max(_MARGIN + place * WIDTH - width / 2, reached)
        foot += [_box(start - reached), _words(label, width, "center")]
        reached = start + width
    image = _image(figure, plot_image(figure, places, levels), WIDTH)
    return (
        f'{_heading(figure)}<div style="{_BOX};width:{_MARGIN - 6}px;margin-right:6px;'
        f'text-align:right">{side}</div>{image}<div>{"".join(foot)}</div>'
    )


def _along(figure: Figure) -> tuple[list[float], list[tuple[float, str]]]:
    """Where each datum lies, from 0 to 1, and the labels beneath with their places."""
    xs = [each.x for each in figure.data]
    if figure.step:
        times = [x for x in xs if isinstance(x, datetime)]
        start, length = min(times), max(times) - min(times)
        ticks = figure.ticks()[:: 2 if figure.step == "moment" else 1]
        labels = [((tick - start) / length, time_label(tick, figure.step)) for tick in ticks]
        return [(time - start) / length for time in times], labels
    if figure.shape == "scatter":
        numbers = [x for x in xs if isinstance(x, float)]
        levels = _levels(numbers)
        low, span = levels[0], levels[-1] - levels[0]
        labels = [((level - low) / span, f"{level:,.12g}") for level in levels]
        return [(x - low) / span for x in numbers], labels
    names = {name: at for at, name in enumerate(dict.fromkeys(xs))}
    stride = math.ceil(sum(7 * len(str(name)) + 8 for name in names) / WIDTH)
    labels = [((at + 0.5) / len(names), str(name)) for name, at in names.items()][::stride]
    return [(names[x] + 0.5) / len(names) for x in xs], labels


def _levels(values: list[float]) -> list[float]:
    """Round numbers, evenly spaced, that enclose the values."""
    low, high = min(values), max(values)
    step = round_step((high - low or abs(high) or 1) / 5)
    first = math.floor(low / step)
    return [at * step for at in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _heading(figure: Figure) -> str:
    keys = " ".join(_key(figure, name) for name in figure.colours if figure.series)
    title = escape(f"{titled(figure.y)} by {titled(figure.x)}")
    return f'<div style="margin-bottom:4px;white-space:normal"><b>{title}</b> {keys}</div>'


def _key(figure: Figure, name: str) -> str:
    return f'<span style="color:{figure.colours[name]};margin-left:8px">■</span> {escape(name)}'


def _words(text: str, width: float, side: str) -> str:
    return f'<span style="{_LABEL};width:{width:.0f}px;text-align:{side}">{escape(text)}</span>'


def _box(width: float, colour: str = "transparent") -> str:
    size = f"width:{width:.1f}px;height:{_LINE}px"
    return f'<span style="{_BOX};{size};background-color:{colour}"></span>'


def _image(figure: Figure, png: str, width: int) -> str:
    return (
        f'<img alt="{escape(figure.description)}" width="{width}" height="{HEIGHT}" '
        f'style="{_BOX};margin:{_LINE // 2}px 0 0;height:{HEIGHT}px;max-width:none" '
        f'src="data:image/png;base64,{png}">'
    )
