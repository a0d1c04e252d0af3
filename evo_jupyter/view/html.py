"""Draws views as static HTML, for nbconvert and for frontends without the extension.

JupyterLab's sanitiser drops style sheets and theme variables. So styles are plain and inline, and
colours are translucent or mid-toned, which suits a light page and a dark one.
"""

from html import escape

from evo_jupyter.charts.static import draw_figure
from evo_jupyter.view.model import (
    AnswerView,
    Bullets,
    Chart,
    Column,
    Entry,
    Fact,
    Fold,
    Signal,
    Span,
    Table,
)

_MUTED = "color:#808080"
_SMALL = f"{_MUTED};font-size:12px"
_TINT = "background-color:rgba(128,128,128,0.12)"
_WRAP = "white-space:pre-wrap"
_MONO = "font-family:monospace;font-size:12px"
_NOTE = "margin:6px 0;padding-left:8px;border-left:2px solid #808080;font-size:13px"
_FINDING = "margin:10px 0;padding-top:10px;border-top:1px solid rgba(128,128,128,0.3)"
_TONES = {"warning": "#d9730d", "info": "#0097a7"}
_BLOCK = f"{_TINT};{_WRAP};margin:4px 0;padding:8px;max-height:320px;overflow:auto;{_MONO}"


def draw_answer(view: AnswerView) -> str:
    # With no extension to add its cell, the Python is shown in full.
    folds = "".join(_fold(fold) for fold in view.folds if fold.id != "python")
    return page(
        _text("div", view.badge, _heading("info" if view.status == "answered" else "warning")),
        _text("div", view.sentence, f"{_WRAP};font-size:15px"),
        _text("div", view.reason, _WRAP),
        _text("div", view.reading, f"{_WRAP};{_SMALL}"),
        _chart(view.chart) if view.chart else "",
        _text("pre", view.python, _BLOCK),
        draw_table(view.table) if view.table else "",
        *(_tag("div", _spans(note), _NOTE) for note in view.notes),
        *map(_signal, view.signals),
        *(_tag("div", draw_answer(finding), _FINDING) for finding in view.findings or ()),
        *map(_bullets, view.advice),
        _tag("div", folds + _text("span", view.usage, _MUTED), "margin-top:6px;font-size:12px"),
    )


def page(*parts: str) -> str:
    # Without these classes MathJax reads the text between two dollar signs as a formula.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="line-height:1.5">{"".join(parts)}</div>'


def draw_table(table: Table) -> str:
    head = "".join(_cell("th", column.name, column) for column in table.columns)
    body = "".join(
        _tag("tr", "".join(_cell("td", *pair) for pair in zip(row, table.columns, strict=True)))
        for row in table.rows
    )
    grid = _tag("table", f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>", "margin:0")
    scroller = _tag("div", grid, "margin:8px 0 2px;overflow:auto")
    return scroller + _text("div", table.caption, _SMALL)


def draw_entries(entries: list[Entry]) -> str:
    return "".join(map(_entry, entries))


def _chart(chart: Chart) -> str:
    return draw_figure(chart._figure) + _text("div", chart.caption, _SMALL)


def _cell(tag: str, value: str | None, column: Column) -> str:
    content = _text("em", "missing", _MUTED) if value is None else escape(value)
    side = "right" if column.numeric else "left"
    wrapping = f";{_WRAP};max-width:560px" if column.prose else ""
    return _tag(tag, content, f"text-align:{side};vertical-align:top{wrapping}")


def _heading(tone: str) -> str:
    return f"color:{_TONES[tone]};font-size:12px;font-weight:600"


def _signal(signal: Signal) -> str:
    title = _text("div", signal.title, _heading(signal.tone))
    body = _text("div", signal.text, _WRAP) + (draw_table(signal.table) if signal.table else "")
    return _tag(
        "div", title + body, f"{_NOTE};margin:10px 0;border-left-color:{_TONES[signal.tone]}"
    )


def _bullets(bullets: Bullets) -> str:
    items = "".join(_tag("li", _spans(item)) for item in bullets.items)
    title = _text("div", bullets.title, "margin-top:8px;font-weight:600")
    return title + _tag("ul", items, "margin:0")


def _fold(fold: Fold) -> str:
    summary = _text("summary", fold.title, f"{_SMALL};cursor:pointer")
    side_by_side = "display:inline-block;vertical-align:top;max-width:100%;margin-right:16px"
    return _tag("details", summary + draw_entries(fold.entries), side_by_side)


def _entry(entry: Entry) -> str:
    title = _text("strong", entry.title, "color:#e5534b" if entry.failed else "")
    heading = f"{title} {_text('span', entry.aside, _MUTED)}" if title else ""
    return _tag("div", heading + "".join(map(_fact, entry.facts)), "margin:6px 0;font-size:13px")


def _fact(fact: Fact) -> str:
    label = _text("span", fact.label and f"{fact.label}: ", _MUTED)
    tag, style = {"text": ("span", _WRAP), "code": ("code", _WRAP), "block": ("pre", _BLOCK)}[
        fact.style
    ]
    return _tag("div", label + _text(tag, fact.text, style))


def _spans(spans: list[Span]) -> str:
    return "".join(_text("code", span.text) if span.code else escape(span.text) for span in spans)


def _text(tag: str, text: str, style: str = "") -> str:
    return _tag(tag, escape(text), style) if text else ""


def _tag(tag: str, markup: str, style: str = "") -> str:
    attribute = f' style="{style}"' if style else ""
    return f"<{tag}{attribute}>{markup}</{tag}>"
