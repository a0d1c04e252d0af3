"""Dates that a database holds as text in another order than ISO's, such as 31/01/2025."""

import re
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading import Conventions, type_text
from kernel_tools.sql.names import literal

_DATES = [
    *(mark.join(order) for mark in "/.-" for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *("%Y/%m/%d", "%Y.%m.%d", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
_TIMES = ("", " %H:%M", " %H:%M:%S")
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
# What each part looks like, and what PostgreSQL, MySQL and Spark call it.
_PARTS = {
    "%d": ("(0?[1-9]|[12][0-9]|3[01])", "DD", "%e", "d"),
    "%m": ("(0?[1-9]|1[0-2])", "MM", "%c", "M"),
    "%Y": ("[12][0-9]{3}", "YYYY", "%Y", "yyyy"),
    "%b": ("[A-Za-z]{3}", "Mon", "%b", "MMM"),
    "%B": ("[A-Za-z]{3,9}", "Month", "%M", "MMMM"),
    "%H": ("[012][0-9]", "HH24", "%H", "HH"),
    "%M": ("[0-5][0-9]", "MI", "%i", "mm"),
    "%S": ("[0-5][0-9]", "SS", "%s", "ss"),
}
_PARSERS = {
    "postgres": (1, "TO_TIMESTAMP"),
    "mysql": (2, "STR_TO_DATE"),
    "spark": (3, "TO_TIMESTAMP"),
}
DIALECTS = ("duckdb", "sqlite", *_PARSERS)
_ANY_LAYOUT = r"^(\d\d?[-/. ]\w+[-/. ]\d{4}|\d{4}[/.]\d\d?[/.]\d\d?|[A-Za-z]+ \d\d?, \d{4})"


@dataclass(frozen=True)
class Layout:
    date: str
    time: str
    doubt: str | None = None
    """Why it is only one of two that fit."""

    @property
    def shape(self) -> str:
        return f"^{self._in_words(0, (self.date + self.time).replace('.', '[.]'))}$"

    def sql(self, value: str, dialect: str) -> str:
        """SQL that reads `value` as a date or a timestamp."""
        text, written = f"TRIM({value})", self.date + self.time
        if dialect == "sqlite":
            return self._as_iso(text)
        place, parser = _PARSERS.get(dialect, (0, "STRPTIME"))
        pattern = self._in_words(place, written) if place else written
        with_time = "DATETIME" if dialect == "mysql" else "TIMESTAMP"
        return f"CAST({parser}({text}, {literal(pattern)}) AS {with_time if self.time else 'DATE'})"

    def _as_iso(self, text: str) -> str:
        """SQLite parses no other form, so the text is taken apart and put together again."""
        mark = literal(" " if " " in self.date else self.date[2])
        second = f"SUBSTR({text}, INSTR({text}, {mark}) + 1)"
        third = f"SUBSTR({second}, INSTR({second}, {mark}) + 1)"
        parts = dict(zip(re.findall("%(.)", self.date), (text, second, third), strict=True))
        named = f"INSTR('{_MONTHS}', LOWER(SUBSTR({parts.get('b') or parts.get('B')}, 1, 3)))"
        month = parts.get("m") or f"({named} + 2) / 3"
        # %d takes the number at the start of a text.
        day = f"PRINTF('%d-%02d-%02d', {parts['Y']}, {month}, {parts['d']})"
        if not self.time:
            return f"DATE({day})"
        return f"DATETIME({day} || SUBSTR({third}, INSTR({third}, ' ')))"

    @staticmethod
    def _in_words(place: int, written: str) -> str:
        return re.sub("%.", lambda part: _PARTS[part[0]][place], written)


def layout_of(name: str, texts: pa.Array, share: float, conventions: Conventions) -> Layout | None:
    """The layout that this share of the texts have, settled as it would be in a file."""
    if not pc.any(pc.match_substring_regex(texts[:20], _ANY_LAYOUT)).as_py():
        return None
    layouts = [Layout(date, time) for date in _DATES for time in _TIMES]
    fitting = {each: texts.filter(pc.match_substring_regex(texts, each.shape)) for each in layouts}
    best = max(fitting.values(), key=len)
    if len(best) < share * len(texts):
        return None
    read = type_text(name, pa.chunked_array([best]), conventions)
    for layout in (each for each in layouts if len(fitting[each]) == len(best)):
        if read.meant == "date":
            return replace(layout, doubt=read.doubt)
        parsed = pc.strptime(best, layout.date + layout.time, "us", error_is_null=True)
        if pa.types.is_temporal(read.values.type) and pa.chunked_array([parsed]).equals(
            read.values.cast(parsed.type)
        ):
            return layout
    return None
