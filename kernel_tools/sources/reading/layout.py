"""Find the separator and the header in the first lines of a delimited file."""

import contextlib
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

_HEAD_ROWS = 200
_HEAD_CHARACTERS = 500_000
_KINDS = {
    "year": r"(19|20)\d\d",
    "date": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([T ]\d.*)?",
    "number": r"[-+($€£]*\d[\d.,' ]*[%)€]?",
}


@dataclass(frozen=True)
class Layout:
    separator: str
    titles: list[str]
    header: list[str]  # blank names when the file has no header
    lines_above: int  # the lines before the first row of data


def find_layout(text: str) -> Layout:
    head = text[:_HEAD_CHARACTERS]
    declared = re.match(r'"?sep=(.)"?.*\n', head, re.IGNORECASE)
    separator = declared[1] if declared else _find_separator(head)
    records = _records(head, separator)[1 if declared else 0 :]
    rows = [row for _, row in records]
    start = _find_header(rows)
    titles = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
    if _is_data(rows[start:]):
        return Layout(separator, titles, [""] * len(rows[start]), records[start][0].start)
    return Layout(separator, titles, rows[start], records[start][0].stop)


def kind_of(cell: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, cell)), "text")


def _records(head: str, separator: str) -> list[tuple[range, list[str]]]:
    """The first rows, each with the lines it lies on."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    records: list[tuple[range, list[str]]] = []
    with contextlib.suppress(csv.Error):  # reported with its line when the whole file is read
        for row in islice(reader, _HEAD_ROWS):
            lines = range(records[-1][0].stop if records else 0, reader.line_num)
            records.append((lines, [cell.strip() for cell in row]))
    return records


def _find_separator(head: str) -> str:
    def score(separator: str) -> tuple[int, bool]:
        rows = [row for _, row in _records(head, separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Splitting at the wrong mark leaves quotes inside the cells.
        clean = not any(cell.count('"') % 2 for row in rows for cell in row)
        return max(widths.values(), default=0), clean

    best = max("\t;|,", key=score)
    rows = [row for _, row in _records(head, best) if any(row)]
    split = [len(row) > 1 for row in rows]
    if not any(split):
        return ","
    if not split[0]:
        below = split[split.index(True) :]
        amounts = all(re.fullmatch(r"\W*\d[\d.]*(,\d[\d.]*)*\W*", best.join(r)) for r in rows[1:])
        if amounts or sum(below) < 2 or sum(below) * 3 < len(below):
            return "\x1f"  # one column, whose values happen to hold the mark
    return best


def _find_header(rows: list[list[str]]) -> int:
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


def _is_data(rows: list[list[str]]) -> bool:
    """Whether the first row has numbers or dates, and in the same places as the next."""
    kinds = [[kind_of(cell) for cell in row] for row in rows[:2]]
    numbered = [cell for cell in rows[0] if cell][:2] == ["0", "1"]  # pandas' default names
    return kinds[:1] == kinds[1:] and bool({"number", "date"} & set(kinds[0])) and not numbered
