"""Find the separator and the header in the first lines of a delimited file."""

import contextlib
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from kernel_tools.sources.reading.heading import HEAD_ROWS, Heading, find_heading


@dataclass(frozen=True)
class Layout:
    separator: str
    heading: Heading
    lines_above: int  # the lines before the first row of data


def find_layout(head: str) -> Layout:
    declared = re.match(r'"?sep=(.)"?.*\n', head, re.IGNORECASE)
    separator = declared[1] if declared else _find_separator(head)
    records = _records(head, separator)[1 if declared else 0 :]
    heading = find_heading([row for _, row in records])
    above = records[heading.rows_above - 1][0].stop if heading.rows_above else records[0][0].start
    return Layout(separator, heading, above)


def _records(head: str, separator: str) -> list[tuple[range, list[str]]]:
    """The first rows, each with the lines it lies on."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    records: list[tuple[range, list[str]]] = []
    with contextlib.suppress(csv.Error):  # reported with its line when the whole file is read
        for row in islice(reader, HEAD_ROWS):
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
