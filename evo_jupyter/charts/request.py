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
_TREND_OF = re.compile(r"^(?:show )?(?:the )?trend (?:of|in) (.*?)\W*$", re.IGNORECASE)
_BY = re.compile(r" (?:by|per|over time|for each)\b", re.IGNORECASE)
_PAIR = re.compile(r" (?:against|versus|vs\.?|and) ", re.IGNORECASE)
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
    rest = _TREND_OF.sub(r"\1" if _BY.search(rest) else r"\1 over time", rest)
    return _as_rows(rest, request, tables), request


def _kind_in(said: str) -> str:
    for kind, pattern in (*_NAMED.items(), *_SHAPES.items()):
        if re.search(pattern, said, re.IGNORECASE):
            return kind
    return "any"


def _names_data(lead: re.Match[str], tables: Sequence[Table]) -> bool:
    """Films have a plot, farms have a plot size, and songs have a chart position."""
    verb, following = lead["verb"].lower(), singular(lead["next"].lower())
    for name in (name for table in tables for name in (table.name, *table.columns)):
        parts = _said(name)
        if parts[:2] == [verb, following] or (verb in parts and " of " in lead[0].lower()):
            return True
    return False


def _as_rows(rest: str, request: ChartRequest, tables: Sequence[Table]) -> str:
    """A histogram and a scatter plot draw every row, where a bare measure would be added up."""
    bare = _SPREAD.sub("", rest)
    kind: Kind
    if request.kind == "histogram" or (request.kind == "any" and bare != rest):
        kind, columns = "histogram", [bare]
    elif request.kind == "scatter" or (request.kind == "any" and _AGAINST.search(rest)):
        kind, columns = "scatter", _PAIR.split(bare, maxsplit=1)
    else:
        return rest
    table = next((t for t in tables if all(_starts_with_a_number(c, t) for c in columns)), None)
    if table is None:
        return rest
    if _BY.search(bare):
        return " and ".join(columns) if request.kind == "scatter" else rest
    request.kind = kind
    is_named = set(name_words(table.name)) <= set(name_words(bare))
    return f"list {' and '.join(columns).rstrip('.?! ')}{'' if is_named else f' of {table.name}'}"


def _starts_with_a_number(phrase: str, table: Table) -> bool:
    """With the name of one of the table's numeric columns, perhaps after that of the table."""
    said = [word for word in _said(phrase) if word != "the"]
    own = set(_said(table.name))
    starts = (said, said[1:]) if own.intersection(said[:1]) else (said,)
    return any(
        start[: len(name)] == name and table.profile.columns[column].numeric
        for column in table.columns
        if (name := _said(column))
        for start in starts
    )


def _said(text: str) -> list[str]:
    return [singular(word) for word in name_words(text)]
