"""The time line and the counts-versus-recency plot, as SVG in the page's own text colour."""

from html import escape

from evo_jupyter.view.model import Scatter, Timeline

_WIDTH, _LEFT, _RIGHT = 600, 70, 470
_TOP, _BOTTOM = 14, 190
_ROW = 26
_NAME_CHARACTERS = 18
_LABEL_HEIGHT, _LABEL_WIDTH = 13, 110
_WARNING, _CURRENT = "#d9730d", "#0097a7"


def draw_timeline(timeline: Timeline) -> str:
    dated = [(mark, mark.position) for mark in timeline.marks if mark.position is not None]
    if not dated:
        return ""
    left, parts = 2 * _LEFT, []
    for row, (mark, position) in enumerate(dated):
        x, y = left + position * (_RIGHT - left), _TOP + row * _ROW
        parts += [
            _label(left - 12, y, _short(mark.source), "end"),
            _line(left, y, _RIGHT, y),
            _dot(x, y, mark.stale, f"{mark.source}: {mark.when}"),
            _label(_RIGHT + 12, y, "stale" if mark.stale else ""),
        ]
    foot = _TOP + len(dated) * _ROW - 6
    parts += [_label(left, foot, timeline.start), _label(_RIGHT, foot, timeline.end, "end")]
    return _svg("The newest record of each source, up to today", foot + 12, parts)


def draw_scatter(scatter: Scatter) -> str:
    foot = _BOTTOM + 16
    parts = [
        _line(_LEFT, _TOP, _LEFT, _BOTTOM),
        _line(_LEFT, _BOTTOM, _RIGHT, _BOTTOM),
        _label(_LEFT - 10, _TOP, scatter.top, "end"),
        _label(_LEFT - 10, (_TOP + _BOTTOM) / 2, "Count", "end"),
        _label(_LEFT - 10, _BOTTOM, "0", "end"),
        _label(_LEFT, foot, scatter.start),
        _label((_LEFT + _RIGHT) / 2, foot, "Last seen", "middle"),
        _label(_RIGHT, foot, scatter.end, "end"),
    ]
    named: list[tuple[float, float]] = []
    for point in scatter.points:
        if point.x is None:
            continue
        x, y = _LEFT + point.x * (_RIGHT - _LEFT), _BOTTOM - point.y * (_BOTTOM - _TOP)
        tip = f"{point.name}: {point.count}, last seen {point.last_seen}"
        parts.append(_dot(x, y, point.quiet, tip))
        # A name that would overprint another is left to the tooltip and the table.
        if all(abs(x - a) > _LABEL_WIDTH or abs(y - b) > _LABEL_HEIGHT for a, b in named):
            named.append((x, y))
            parts.append(_label(x + 9, y, _short(point.name)))
    return _svg("Count against the date last seen. A ring has gone quiet.", foot + 12, parts)


def _short(name: str) -> str:
    return name if len(name) <= _NAME_CHARACTERS else f"{name[: _NAME_CHARACTERS - 1]}…"


def _svg(description: str, height: float, parts: list[str]) -> str:
    return (
        f'<svg role="img" aria-label="{description}" viewBox="0 0 {_WIDTH} {height}" '
        f'style="width:100%;max-width:{_WIDTH}px;font-size:12px">{"".join(parts)}</svg>'
    )


def _line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="currentColor" opacity="0.3"/>'


def _dot(x: float, y: float, is_warning: bool, tip: str) -> str:
    """A warning differs in shape as well as in colour."""
    fill, stroke = ("transparent", _WARNING) if is_warning else (_CURRENT, _CURRENT)
    paint = f'fill="{fill}" stroke="{stroke}" stroke-width="2"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" {paint}><title>{escape(tip)}</title></circle>'


def _label(x: float, y: float, text: str, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" dy="0.35em" text-anchor="{anchor}"'
    return f'<text {place} fill="currentColor">{escape(text)}</text>'
