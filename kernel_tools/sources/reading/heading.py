"""Find the header in the first rows of a table. It may stand under titles, and in several rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kernel_tools.sources.reading.text import is_marker

HEAD_ROWS = 200
_KINDS = {
    "year": r"(19|20)\d\d",
    "date": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ]\d.*)?",
    "number": r"[-+($€£]*\d[\d.,' ]*[%)€]?",
}
# Labels that mean little without the one above them.
_QUALIFIER = re.compile(
    r"(?i)[\W\d]+|[a-z]{1,2} ?\d+|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d*"
    r"|sum|total|mean|average|avg|median|min|max|std|count|size|first|last|net|gross|actual|plan"
    r"|budget|forecast|target|before|after|from|to|start|end|low|high|(fe)?male|(wo)?men|yes|no"
)
_UNIT = re.compile(
    r"[(\[].{1,20}[)\]]|(in )?([A-Z]{0,2}[$€£¥₹%‰]|[kKM]?(USD|EUR|GBP|CHF|JPY|CNY)|元|万元)"
    r"|(k?g|t|lbs?|[kcm]?m[23²³]?|m?[lL]|[kM]?Wh?|°[CF]|h|hours|min|m?s|days|pcs|units)(/\w+)?"
)

Rows = Sequence[list[str]]


class Merge(NamedTuple):
    """Cells that show one value. The last row and column belong to it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Heading:
    titles: list[str]
    labels: list[str]  # blank when there is no header
    rows_above: int  # the rows before the first row of data
    units: str = ""

    def notes(self) -> list[str]:
        notes = [f"Set aside a line above the header: {title[:80]!r}." for title in self.titles]
        if self.units:
            notes.append(f"Set aside a row of units below the header: {self.units[:80]!r}.")
        if not any(self.labels):
            notes.append("The first row looks like data, so the columns are named by position.")
        return notes


def find_heading(rows: Rows, merges: Sequence[Merge] = ()) -> Heading:
    at = _find_header(rows)
    merges = [merge for merge in merges if merge.top < len(rows)] or _implied_merges(rows, at)
    top, bottom = _header_rows(rows, at, merges)
    if top < bottom and _stands_alone(rows[bottom], rows[top:bottom]):
        top = bottom
    titles = [_joined(row) for row in rows[:top] if any(row)]
    if top == bottom and _is_data(rows[top:]):
        return Heading(titles, [""] * len(rows[top]), top)
    labels = _stacked_labels(rows, top, bottom, merges)
    if _are_units(rows[bottom + 1 : bottom + 7]):
        return Heading(titles, labels, bottom + 2, _joined(rows[bottom + 1]))
    return Heading(titles, labels, bottom + 1)


def kind_of(cell: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, cell)), "text")


def _joined(row: list[str]) -> str:
    return " ".join(filter(None, row))


def _stands_alone(labels: list[str], above: Rows) -> bool:
    """Whether the lowest row of a header names every column by itself."""
    named = [label.casefold() for label in labels if label]
    has_gaps = any(a and not b for row in above for a, b in zip(row, labels, strict=False))
    is_clear = len(set(named)) == len(named) and not any(map(_QUALIFIER.fullmatch, named))
    return is_clear and not has_gaps


def _are_units(rows: Rows) -> bool:
    """Whether the first row holds nothing but units, and one stands over a column of numbers."""
    said = {
        at: cell for at, cell in enumerate(rows[0] if rows else ()) if not is_marker(cell or "-")
    }
    below = ([row[at] for row in rows[1:] if at < len(row) and row[at]] for at in said)
    return all(map(_UNIT.fullmatch, said.values())) and any(
        cells and all(kind_of(cell) != "text" for cell in cells) for cells in below
    )


def _header_rows(rows: Rows, at: int, merges: Sequence[Merge]) -> tuple[int, int]:
    """The first and the last row of the header, which row `at` is part of."""
    top = bottom = at
    while top and _groups_columns(rows, top - 1, merges):
        top -= 1
    while _groups_columns(rows, bottom, merges) or any(
        merge.top >= top and merge.top <= bottom < min(merge.bottom, len(rows) - 1)
        for merge in merges
    ):
        bottom += 1
    # pandas writes the names of the index in a row of their own, below those of the columns.
    if top < bottom < len(rows) - 1 and rows[bottom + 1][0]:
        labels = _stacked_labels(rows, top, bottom, merges)
        if not any(a and b for a, b in zip(labels, rows[bottom + 1], strict=False)):
            bottom += 1
    return top, bottom


def _groups_columns(rows: Rows, at: int, merges: Sequence[Merge]) -> bool:
    """Whether a cell of this row stands over several labels. A lone cell is mostly a title."""
    if at + 1 >= len(rows) or (sum(map(bool, rows[at])) == 1 and not _lacks_a_label(rows, at + 1)):
        return False
    spans = [m for m in merges if m.top == at == m.bottom and rows[at][m.left] and m.right > m.left]
    below = [list(filter(None, rows[at + 1][m.left : m.right + 1])) for m in spans]
    return any(len(cells) > 1 for cells in below) and not any(
        kind_of(cell) == "number" and not cell.isdecimal() for cells in below for cell in cells
    )


def _lacks_a_label(rows: Rows, at: int) -> bool:
    """Whether the first column with data is unnamed, and the row above starts after it."""
    first = min(next((n for n, cell in enumerate(row) if cell), len(row)) for row in rows[at:])
    return not any(rows[at][: first + 1] + rows[at - 1][: first + 1])


def _implied_merges(rows: Rows, at: int) -> list[Merge]:
    """Saved as CSV, a merged cell leaves its label over the first of its columns, then blanks."""
    for top in (at - 1, at):
        if top < 0 or top + 2 >= len(rows):
            continue
        upper, lower = rows[top : top + 2]
        data = next((row for row in rows[top + 2 :] if sum(map(bool, row)) > 1), [])
        if not len(upper) == len(lower) == len(data) or upper[0].endswith(":"):
            continue
        starts = [n for n, cell in enumerate(upper) if cell]
        ends = [*starts[1:], len(upper)]
        spans = [Merge(top, a, top, b - 1) for a, b in zip(starts, ends, strict=False) if b > a + 1]
        spanned = [n for span in spans for n in range(span.left, span.right + 1) if lower[n]]
        labels = [cell for cell in lower if cell]
        needs_upper = len(set(labels)) < len(labels) or any(not lower[n] for n in starts)
        are_labels = all(kind_of(cell) in ("text", "year") for cell in labels)
        over_figures = all(not data[n] or kind_of(data[n]) == "number" for n in spanned)
        if needs_upper and are_labels and over_figures and any(data[n] for n in spanned):
            return spans
    return []


def _stacked_labels(rows: Rows, top: int, bottom: int, merges: Sequence[Merge]) -> list[str]:
    levels = [list(row) for row in rows[top : bottom + 1]]
    for merge in merges:
        if top <= merge.top < bottom:
            level, below = levels[merge.top - top], rows[merge.top + 1]
            for at in range(merge.left + 1, merge.right + 1):
                level[at] = level[merge.left] if below[at] or merge.top + 1 < bottom else ""
    return [_joined(list(column)) for column in zip(*levels, strict=False)]


def _find_header(rows: Rows) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        return 0
    width = Counter(len(row) for row in reversed(rows) if any(row)).most_common(1)[0][0]
    for at, row in enumerate(rows[:-1]):
        if not filled[at] or (row[0].startswith("#") and len(row) != width):
            continue
        below = [other for other in rows[at + 1 :] if any(other)]
        fullest = max((sum(map(bool, other[:width])) for other in below), default=0)
        if filled[at] >= fullest or (len(row) == width and not row[0] and all(row[1:])):
            return at
        worded = [all(kind_of(cell) == "text" for cell in other) for other in below[:2]]
        header_follows = worded == [True, False] and filled[at + 1] > filled[at]
        if not (filled[at] == 1 or row[0].endswith(":") or not filled[at + 1] or header_follows):
            return at
    return next(at for at, count in enumerate(filled) if count)


def _is_data(rows: Rows) -> bool:
    """Whether the first row has numbers or dates, and in the same places as the next."""
    kinds = [[kind_of(cell) for cell in row] for row in rows[:2]]
    numbered = [cell for cell in rows[0] if cell][:2] == ["0", "1"]  # pandas' default names
    return kinds[:1] == kinds[1:] and bool({"number", "date"} & set(kinds[0])) and not numbered
