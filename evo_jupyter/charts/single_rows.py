"""A histogram and a scatter plot draw every row, where a bare measure would be added up."""

import re
from collections.abc import Sequence

from evo_jupyter.charts.figure import PALETTE
from evo_jupyter.charts.request import ChartRequest, Kind
from kernel_tools.sources.base import Table
from kernel_tools.words import name_words, singulars

BY = re.compile(r",? (?:(?:colou?red |colou?r )?by|per|over time|for each)\b", re.IGNORECASE)
_SPREAD = re.compile(r"^(?:the )?(?:distribution|spread) of ", re.IGNORECASE)
_PAIR = re.compile(r" (?:against|versus|vs\.?|and) ", re.IGNORECASE)
_AGAINST = re.compile(r" (?:against|versus|vs\.?) ", re.IGNORECASE)
_SHORTEST_ABBREVIATION = 3


def as_rows(question: str, request: ChartRequest, tables: Sequence[Table]) -> str:
    """The question as one for rows, if its chart needs them. `request` then names the columns."""
    bare = _SPREAD.sub("", question).rstrip(".?! ")
    kind: Kind
    if request.kind == "histogram" or (request.kind == "any" and _SPREAD.match(question)):
        kind, phrases = "histogram", [bare]
    elif request.kind == "scatter" or (request.kind == "any" and _AGAINST.search(bare)):
        kind, phrases = "scatter", _PAIR.split(bare, maxsplit=1)
    else:
        return question
    for table in tables:
        columns = [column for phrase in phrases if (column := _opening_column(phrase, table))]
        if len(columns) == len(phrases) and all(table.profile.columns[c].numeric for c in columns):
            break
    else:
        return question
    listed = " and ".join(phrases)
    if by := BY.search(listed):
        if request.kind != "scatter":
            return question
        group = _opening_column(listed[by.end() :], table)
        # A few groups give the dots their colours. Of many, each is a dot.
        if group is None or table.profile.columns[group].distinct > len(PALETTE):
            return listed
        listed = BY.sub(" and", listed, count=1)
    request.kind, request.measure = kind, columns[0]
    request.against = next(iter(columns[1:]), None)
    is_named = set(name_words(table.name)) <= set(name_words(bare))
    return f"list {listed}{'' if is_named else f' of {table.name}'}"


def _opening_column(phrase: str, table: Table) -> str | None:
    """The one with whose name the phrase starts, perhaps after that of the table."""
    said = [word for word in singulars(name_words(phrase)) if word != "the"]
    is_owned = set(singulars(name_words(table.name))).intersection(said[:1])
    fits = {
        column: max(_fit(start, column) for start in ((said, said[1:]) if is_owned else (said,)))
        for column in table.columns
    }
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else None


def _fit(said: Sequence[str], column: str) -> float:
    """How much of the name is said. It may shorten a word, and end in a unit that nobody says."""
    name, count = singulars(name_words(column)), 0
    for word, part in zip(said, name, strict=False):
        if word != part and not (len(part) >= _SHORTEST_ABBREVIATION and word.startswith(part)):
            break
        count += 1
    unsaid = name[count:]
    is_unit = all(len(part) <= _SHORTEST_ABBREVIATION for part in unsaid)
    return count / (1 + len(unsaid) / 10) if is_unit else 0
