"""A figure's marks as a PNG in base64, on a clear ground and with no text."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby

from PIL import Image, ImageDraw

from evo_jupyter.charts.figure import HEIGHT, MOST_MARKED, WIDTH, Figure

# The browser smooths the edges as it scales the picture down.
_SCALE = 2
_CLEAR, _GRID = 0, 1
_DOT = 2 * _SCALE


class _Canvas:
    """One byte a pixel, which is what makes it quick to encode."""

    def __init__(self, figure: Figure, width: int) -> None:
        self.width, self.height = width * _SCALE - 1, HEIGHT * _SCALE - 1
        self.ink = {name: at for at, name in enumerate(figure.colours, _GRID + 1)}
        self._image = Image.new("P", (self.width + 1, self.height + 1), _CLEAR)
        colours = "".join(colour[1:] for colour in figure.colours.values())
        self._image.putpalette(bytes.fromhex(f"ffffff808080{colours}"))
        self.draw = ImageDraw.Draw(self._image)

    def png(self) -> str:
        file = BytesIO()
        self._image.save(file, "PNG", transparency=bytes([0, 70]), compress_level=3)
        return b64encode(file.getvalue()).decode()


def pie_image(figure: Figure) -> str:
    canvas, angle = _Canvas(figure, HEIGHT), -90.0
    total = sum(each.y or 0 for each in figure.data)
    for datum in figure.data:
        start, angle = angle, angle + 360 * (datum.y or 0) / total
        whole = (0, 0, canvas.width, canvas.height)
        canvas.draw.pieslice(whole, start, angle, canvas.ink[datum.series])
    return canvas.png()


def plot_image(figure: Figure, places: Sequence[float], levels: Sequence[float]) -> str:
    """`places` run from 0 to 1 along the bottom, and `levels` are the lines of the grid."""
    canvas = _Canvas(figure, WIDTH)

    def row(value: float) -> float:
        return canvas.height * (levels[-1] - value) / (levels[-1] - levels[0])

    for level in levels:
        canvas.draw.line([(0, row(level)), (canvas.width, row(level))], _GRID, _SCALE)
    for at, (name, ink) in enumerate(canvas.ink.items()):
        points = [
            None if datum.y is None else (place * canvas.width, row(datum.y))
            for datum, place in zip(figure.data, places, strict=True)
            if datum.series == name
        ]
        if figure.shape == "column":
            side_by_side = len(canvas.ink) if figure.series else 1
            width = 0.85 * canvas.width / len(set(places)) / side_by_side
            for x, y in filter(None, points):
                left = x + (at % side_by_side - side_by_side / 2) * width
                box = (left, min(y, row(0)), left + width, max(y, row(0)))
                canvas.draw.rectangle(box, ink)
            continue
        if figure.shape != "scatter":
            _join(canvas, points, ink, row(0) if figure.shape == "area" else None)
        if figure.shape == "scatter" or len(points) <= MOST_MARKED:
            for point in filter(None, points):
                canvas.draw.circle(point, _DOT, ink)
    return canvas.png()


def _join(
    canvas: _Canvas, points: Sequence[tuple[float, float] | None], ink: int, floor: float | None
) -> None:
    for _, stretch in groupby(points, key=bool):
        line = list(filter(None, stretch))
        canvas.draw.line(line, ink, 3)
        if line and floor is not None:
            canvas.draw.polygon([(line[0][0], floor), *line, (line[-1][0], floor)], ink)
