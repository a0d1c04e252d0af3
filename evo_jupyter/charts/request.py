"""The words of a question that ask for a chart. A backbone is given the question without them."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from kernel_tools.sources.base import Table
from kernel_tools.words import name_words, singular, singulars

Kind = Literal["line", "area", "bar", "pie", "scatter", "histogram"]


class ChartRequest(BaseModel):
    kind: Kind | Literal["any", "other", "none"] = "any"
    """`other` is a kind that is not drawn here, and `none` asks for the table alone."""
    measure: str | None = None
    """The column to draw, where the result has several."""
    against: str | None = None
    """In a scatter plot, the column that runs along the bottom."""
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

# Most questions hold none of these, and so compile no other pattern.
_TELLTALE = r"chart|graph|plot|diagram|draw|visuali|scatter|map\b|\bas |gram\b|[图画绘]"
_TABLE_ONLY = rf"(?i),? ?\b(?:as a table|(?:with no|without(?: a)?) (?:chart|graph)){_END}"
_ASKING = (
    rf"^{_POLITE}(?:{_MAKE} )?(?:an? {_PICTURE}|(?:the )?{_SHAPED}|(?:an? )?scatter(?= of))"
    r"(?: of| for| showing|:)? ",
    rf",? ?\b(?:as|in|on|with|using) an? {_PICTURE}\b(?: instead)?",
    rf",? ?\bas (?:an? )?(?:pie|line|bar)s?(?: instead)?{_END}",
    rf"(?:^|[,.?] ?|,? and ){_POLITE}(?:{_VERB}) (?:it|that|this|them){_END}",
    rf"(?:^|,? )\(?{_SHAPED}\)?(?: instead)?{_END}",
    rf"[，,]?的?(?:用|以|画成?|做成)?(?:一[个张])?(?:{_NAME})(?:显示|展示|表示)?(?![a-z ])",
    r"^请?(?:画出|绘制|画一下)|[，,]?并?画图",
)
_LEADING_VERB = rf"(?i)^{_POLITE}(?P<verb>{_VERB})(?: me| of|:)? (?P<next>\w*)"
_TREND_OF = r"(?i)^(?:show )?(?:the )?trend (?:of|in) (.*?)\W*$"


def chart_request(question: str, tables: Sequence[Table]) -> tuple[str, ChartRequest | None]:
    """The question without its words about a chart, and what those ask for.

    >>> rest, request = chart_request("Plot cost by team as a pie chart", [])
    >>> rest, request.kind
    ('cost by team', 'pie')

    What is left of "as a bar chart" or "plot that" is empty: they are about the last answer.
    """
    rest, said = " ".join(question.split()), []
    if not re.search(_TELLTALE, rest.lower()):
        return question, None
    if re.search(_TABLE_ONLY, rest):
        return re.sub(_TABLE_ONLY, "", rest), ChartRequest(kind="none")
    for pattern in _ASKING:
        said += re.findall(pattern, rest, re.IGNORECASE)
        rest = re.sub(pattern, "", rest, flags=re.IGNORECASE)
    if (lead := re.match(_LEADING_VERB, rest)) and not _names_data(lead, tables):
        said.append(lead["verb"])
        rest = rest[lead.start("next") :]
    if not said:
        return question, None
    request = ChartRequest.model_validate({"kind": _kind_in(" ".join(said))})
    if re.fullmatch(r"(?i)\W*((show|make|draw) )?(it|that|this|them)?\W*", rest):
        return "", request
    from evo_jupyter.charts.single_rows import BY, as_rows

    rest = re.sub(_TREND_OF, r"\1" if BY.search(rest) else r"\1 over time", rest)
    return as_rows(rest, request, tables), request


def _kind_in(said: str) -> str:
    for kind, pattern in (*_NAMED.items(), *_SHAPES.items()):
        if re.search(pattern, said, re.IGNORECASE):
            return kind
    return "any"


def _names_data(lead: re.Match[str], tables: Sequence[Table]) -> bool:
    """Films have a plot, farms have a plot size, and songs have a chart position."""
    verb, following = lead["verb"].lower(), singular(lead["next"].lower())
    for name in (name for table in tables for name in (table.name, *table.columns)):
        parts = singulars(name_words(name))
        if parts[:2] == (verb, following) or (verb in parts and " of " in lead[0].lower()):
            return True
    return False
