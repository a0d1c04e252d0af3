"""A grid of typed cells, such as a worksheet, through the same steps as a CSV file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from kernel_tools.sources.reading.heading import HEAD_ROWS, Merge, find_heading
from kernel_tools.sources.reading.loose_values import is_whole, loose_column, written
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.raw import Raw
from kernel_tools.sources.reading.text import Typed
from kernel_tools.sources.reading.totals import data_rows, is_summary, next_table

_MAX_TABLES = 50


@dataclass(frozen=True)
class Uncomputed:
    """A formula that was saved without its result."""

    address: str


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[Any]]
    merges: Sequence[Merge] = field(default_factory=list)

    def part(self, top: int, left: int, right: int) -> "Grid":
        merges = [
            Merge(m.top - top, m.left - left, m.bottom - top, min(m.right, right - 1) - left)
            for m in self.merges
            if m.top >= top and left <= m.left < right
        ]
        is_whole_width = right - left == len(self.rows[0])
        rows = self.rows[top:] if is_whole_width else [r[left:right] for r in self.rows[top:]]
        return Grid(rows, merges)


def read_grid(grid: Grid, english: bool) -> list[Raw]:
    """Its tables, from left to right and from top to bottom."""
    tables: list[Raw] = []
    waiting = list(_side_by_side(grid))
    while waiting:
        raw, rest = _first_table(waiting.pop(0), may_split=len(tables) < _MAX_TABLES)
        waiting[:0] = [rest] if rest else []
        if raw.columns:
            raw.english = english
            tables.append(raw)
    return tables


def _first_table(grid: Grid, may_split: bool) -> tuple[Raw, Grid | None]:
    """The table at the top, and what is left when another stands below it."""
    first = next((at for at, row in enumerate(grid.rows) if any(map(_text, row))), None)
    if first is None:
        return Raw({}), None
    grid = grid.part(first, 0, len(grid.rows[0]))
    heading = find_heading(_head(grid), grid.merges)
    notes = heading.notes()
    body = [list(row) for row in grid.rows[heading.rows_above :]]
    _spread_labels(body, grid.merges, heading.rows_above)
    columns = list(zip(*body, strict=True)) or [()] * len(heading.labels)
    texts = [_texts(column) for column in columns]
    end = next_table(pa.table(texts, distinct_names(heading.labels)), heading.labels)
    end = end if may_split else None
    texts = [text[:end] for text in texts]
    used = [
        at
        for at, label in enumerate(heading.labels)
        if label or texts[at].null_count < len(texts[at])
    ]
    names = distinct_names(heading.labels[at] for at in used)
    if not used:
        return Raw({}), None
    kept = data_rows(pa.table([texts[at] for at in used], names), notes).to_pylist()
    if any(Uncomputed in set(map(type, columns[at])) for at in used):
        kept = [at for at in kept if not _is_uncomputed_total(body[at], notes)]
    raw = Raw({}, notes=notes)
    for name, at in zip(names, used, strict=True):
        _add_column(raw, name, [columns[at][row] for row in kept])
    return raw, None if end is None else grid.part(heading.rows_above + end, 0, len(grid.rows[0]))


def _side_by_side(grid: Grid) -> Iterator[Grid]:
    """A blank column parts two tables when they end on different rows. Otherwise it is a gap."""
    width = len(grid.rows[0]) if grid.rows else 0
    rows = range(len(grid.rows) - 1, -1, -1)
    ends = [next((r for r in rows if grid.rows[r][c] is not None), -1) for c in range(width)]
    left = 0
    for gap in (at for at in range(width) if ends[at] < 0):
        before, after = [e for e in ends[left:gap] if e >= 0], _until_gap(ends[gap + 1 :])
        is_a_table = len(after) > 1 and len(set(after)) == 1
        if len(before) > 1 and is_a_table and after[0] not in before:
            yield grid.part(0, left, gap)
            left = gap + 1
    if width:
        yield grid.part(0, left, width)


def _until_gap(ends: list[int]) -> list[int]:
    return ends[: ends.index(-1)] if -1 in ends else ends


def _head(grid: Grid) -> list[list[str]]:
    return [[_text(cell) or "" for cell in row] for row in grid.rows[:HEAD_ROWS]]


def _spread_labels(body: list[list[Any]], merges: Sequence[Merge], above: int) -> None:
    """A label merged down several rows holds for each. An amount must still count only once."""
    for merge in merges:
        if merge.top >= above and merge.bottom > merge.top and merge.top - above < len(body):
            value = body[merge.top - above][merge.left]
            is_first = all(cell is None for cell in body[merge.top - above][: merge.left])
            if not isinstance(value, float | int) or is_first or value in range(1900, 2100):
                for row in body[merge.top - above : merge.bottom - above + 1]:
                    row[merge.left] = value


def _is_uncomputed_total(row: Sequence[Any], notes: list[str]) -> bool:
    filled = [text for cell in row if (text := _text(cell))]
    has_formula = any(isinstance(cell, Uncomputed) for cell in row)
    if is_total := has_formula and is_summary(filled, after_gap=False):
        notes.append(f"Set aside a total row: {filled[0][:80]!r}.")
    return is_total


def _add_column(raw: Raw, name: str, cells: list[Any]) -> None:
    types = set(map(type, cells))
    doubt, meant = None, "number"
    if Uncomputed in types:
        formula = next(cell for cell in cells if isinstance(cell, Uncomputed))
        cells = [None if isinstance(cell, Uncomputed) else cell for cell in cells]
        doubt = (
            f"Column {name!r} has formulas that were saved without their results, as in "
            f"{formula.address}. Open the workbook in a spreadsheet program and save it."
        )
    if {str, date} <= types and (swapped := _half_converted(name, cells)):
        doubt, meant = swapped, "date"
    if float in types and all(is_whole(cell) for cell in cells if type(cell) is float):
        cells = [int(cell) if type(cell) is float else cell for cell in cells]
    raw.columns[name] = loose_column(name, cells)
    if doubt:
        raw.doubts[name] = Typed(raw.columns[name], doubt, meant)


def _half_converted(name: str, cells: Sequence[Any]) -> str | None:
    """Given dates in the other order, a spreadsheet swaps those it can and leaves the rest text."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    found = [m for text in texts if (m := re.match(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d", text))]
    days = [cell for cell in cells if isinstance(cell, date)]
    if not found or any(max(map(int, m.groups())) <= 12 for m in found):
        return None
    if any(day.day > 12 for day in days) or all(day.day == day.month for day in days):
        return None
    return (
        f"Column {name!r} mixes real dates with text such as {found[0].string!r}, and no real "
        "date is after the 12th. The spreadsheet has probably swapped their day and month. "
        "Connect the file that it was opened from, or enter the dates again."
    )


def _text(cell: object) -> str | None:
    if isinstance(cell, Uncomputed):
        return "0"
    return (written(cell) or "").strip() or None


def _texts(column: Sequence[Any]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array([_text(cell) for cell in column], pa.string())])
