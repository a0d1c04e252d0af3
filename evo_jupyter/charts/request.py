"""The words of a question that ask for a chart. A backbone is given the question without them."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from kernel_tools.sources.base import Table
from kernel_tools.words import name_words, singular

Kind = Literal["line", "area", "bar", "pie", "scatter", "histogram"]


class ChartRequest(BaseModel):
    kind: Kind | Literal["any", "other", "none"] = "any"
    """`other` is a kind that is not drawn here, and `none` asks for the table alone."""
    measure: str | None = None
    """The column to draw, where the result has several."""
    highlight: str | None = None
    """The label to set off from the others."""


_SHAPES = {
    "line": "line|time series|trend",
    "area": "area",
    "bar": "bar|column",
    "pie": "pie|donut|doughnut",
    "scatter": "scatter",
    "other": "box|bubble|radar|waterfall|funnel|violin",
}
_NAMED = {
    "histogram": "histogram|直方图",
    "line": "折线图|曲线图|趋势图",
    "bar": "柱状图|条形图|柱形图",
    "pie": "饼状?图",
    "scatter": "散点图",
    "other": "heat ?map|tree ?map",
}
_SHAPE, _NAME = "|".join(_SHAPES.values()), "|".join(_NAMED.values())
_STYLE = r"(?:(?:simple|stacked|grouped|horizontal|vertical) )*"
_SHAPED = rf"{_STYLE}(?:(?:{_SHAPE})[ -]?(?:chart|graph|plot|diagram)|{_NAME})"
_PICTURE = rf"(?:{_SHAPED}|chart|graph|plot|visuali[sz]ation)"
_POLITE = r"(?:(?:please|now|and|(?:can|could) you) )*"
_VERB = r"plot|chart|graph|draw|visuali[sz]e"
_MAKE = rf"(?:{_VERB}|show|make|create|give|display|i want|i need)(?: me)?"
_END = r"(?:,? please)?(?=[\s.?!。？]*$)"

_TABLE_ONLY = re.compile(
    rf",? ?\b(?:as a table|(?:with no|without(?: a)?) (?:chart|graph)){_END}", re.IGNORECASE
)
_ASKING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"^{_POLITE}(?:{_MAKE} )?(?:an? {_PICTURE}|(?:the )?{_SHAPED})(?: of| for| showing|:)? ",
        rf",? ?\b(?:as|in|on|with|using) an? {_PICTURE}\b(?: instead)?",
        rf",? ?\bas (?:an? )?(?:pie|line|bar)s?(?: instead)?{_END}",
        rf"(?:^|[,.?] ?|,? and ){_POLITE}(?:{_VERB}) (?:it|that|this|them){_END}",
        rf"(?:^|,? )\(?{_SHAPED}\)?(?: instead)?{_END}",
        rf"[，,]?的?(?:用|以|画成?|做成)?(?:一[个张])?(?:{_NAME})(?:显示|展示|表示)?(?![a-z ])",
        r"^请?(?:画出|绘制|画一下)|[，,]?并?画图",
    )
]
_LEADING_VERB = re.compile(rf"^{_POLITE}(?P<verb>{_VERB})(?: me| of|:)? (?P<next>\w*)", re.I)
_SPREAD = re.compile(r"^(?:the )?(?:distribution|spread) of ", re.IGNORECASE)
_AGAINST = re.compile(r" (?:against|versus|vs\.?) ", re.IGNORECASE)


def chart_request(question: str, tables: Sequence[Table]) -> tuple[str, ChartRequest | None]:
    """The question without its words about a chart, and what those ask for.

    >>> chart_request("Plot cost by team as a pie chart", [])
    ('cost by team', ChartRequest(kind='pie', measure=None, highlight=None))

    What is left of "as a bar chart" or "plot that" is empty: they are about the last answer.
    """
    rest, said = " ".join(question.split()), []
    if _TABLE_ONLY.search(rest):
        return _TABLE_ONLY.sub("", rest), ChartRequest(kind="none")
    for pattern in _ASKING:
        said += pattern.findall(rest)
        rest = pattern.sub("", rest)
    if (lead := _LEADING_VERB.match(rest)) and not _names_data(lead, tables):
        said.append(lead["verb"])
        rest = rest[lead.start("next") :]
    if not said:
        return question, None
    request = ChartRequest.model_validate({"kind": _kind_in(" ".join(said))})
    if re.fullmatch(r"(?i)\W*((show|make|draw) )?(it|that|this|them)?\W*", rest):
        return "", request
    return _as_rows(rest, request), request


def _kind_in(said: str) -> str:
    for kind, pattern in (*_NAMED.items(), *_SHAPES.items()):
        if re.search(pattern, said, re.IGNORECASE):
            return kind
    return "any"


def _names_data(lead: re.Match[str], tables: Sequence[Table]) -> bool:
    """Films have a plot, farms have a plot size, and songs have a chart position."""
    verb, following = lead["verb"].lower(), singular(lead["next"].lower())
    for name in (name for table in tables for name in (table.name, *table.columns)):
        parts = tuple(map(singular, name_words(name)))
        if parts[:2] == (verb, following) or (verb in parts and " of " in lead[0].lower()):
            return True
    return False


def _as_rows(rest: str, request: ChartRequest) -> str:
    """A histogram and a scatter plot draw every row, where a bare measure would be added up."""
    if request.kind in ("any", "histogram") and _SPREAD.match(rest) and " by " not in rest:
        request.kind, rest = "histogram", _SPREAD.sub("", rest)
    if request.kind in ("any", "scatter") and _AGAINST.search(rest):
        rest = _AGAINST.sub(" and ", rest)
        request.kind = "scatter" if not re.search(r"(?i) (by|per|over) ", rest) else request.kind
    is_of_rows = request.kind in ("histogram", "scatter") and rest.isascii()
    return f"list {rest}" if is_of_rows and not re.match(r"(?i)(list|show|what)\b", rest) else rest
