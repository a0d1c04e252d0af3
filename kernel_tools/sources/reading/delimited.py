"""Delimited text, such as CSV."""

import contextlib
import csv
import io
import re

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.cells import all_match, trimmed
from kernel_tools.sources.reading.layout import Layout, find_layout
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.packing import as_text
from kernel_tools.sources.reading.raw import Raw
from kernel_tools.sources.reading.totals import data_rows, is_summary, next_table

_HEAD_BYTES = 1_000_000


def read_delimited(data: bytes) -> Raw:
    notes: list[str] = []
    table, layout = _split_cells(as_text(data, notes).encode(), notes)
    if (at := next_table(table, layout.heading.labels)) is not None:
        raise SourceError(
            f"another table starts near line {layout.lines_above + at + 1:,}. "
            "Save each table as a file of its own"
        )
    used = [
        (label, column)
        for label, column in zip(layout.heading.labels, table.columns, strict=True)
        if label or column.null_count < len(column)
    ]
    table = pa.table([column for _, column in used], distinct_names(label for label, _ in used))
    if len(kept := data_rows(table, notes)) < len(table):
        table = table.take(kept)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return Raw(columns, english=layout.separator == ",", notes=notes)


def _split_cells(data: bytes, notes: list[str]) -> tuple[pa.Table, Layout]:
    """The trimmed cells under the header, null where blank."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:  # Some databases pad their text with it.
        data = re.sub(rb'(?<=[^\0\n])\0+(?=[,;|\t"\n])', b"", data)
    if (at := data.find(0)) >= 0:
        raise SourceError(f"line {data.count(10, 0, at) + 1:,} holds binary data, not text")
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    if not re.search(r'[^\s,;|"]', re.sub(r"\Asep=.*", "", head)):
        raise SourceError("it is empty")
    layout = find_layout(head)
    heading = layout.heading
    notes += heading.notes()
    top = re.match(rb"(?:.*\n?){%d}" % layout.lines_above, data)
    start = top.end() if top else 0
    spans_lines = "\n" in "".join(heading.titles + heading.labels)
    if spans_lines and not _is_plainly_quoted(data[:start], layout.separator):
        raise _open_quote(data.partition(b'"')[0].count(10) + 1)
    has_quotes = data.find(b'"', start) >= 0
    table = None
    if not has_quotes or _is_plainly_quoted(data[start:], layout.separator):
        with contextlib.suppress(pa.ArrowInvalid):
            table = _parse(memoryview(data)[start:], layout, has_quotes)
    if table is None:
        table = _parse(_squared(data[start:].decode(), layout, notes).encode(), layout, True)
    return pa.table(list(map(trimmed, table.columns)), table.column_names), layout


def _is_plainly_quoted(body: bytes, separator: str) -> bool:
    """Arrow lets an unclosed quote swallow the rows after it, so it is given none."""
    end = rf"\x{{{ord(separator):x}}}\n"
    cell = rf'(?:"(?:[^"]|"")*" *| *(?:[^ "{end}][^{end}]*)?)'
    return all_match(pa.array([body]), f"{cell}(?:[{end}]{cell})*")


def _parse(body: bytes | memoryview, layout: Layout, has_quotes: bool) -> pa.Table:
    from pyarrow import csv as arrow_csv

    names = [str(number) for number in range(len(layout.heading.labels))]
    return arrow_csv.read_csv(
        pa.py_buffer(body or b"\n"),
        arrow_csv.ReadOptions(column_names=names, block_size=1 << 22),
        arrow_csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=has_quotes, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _squared(body: str, layout: Layout, notes: list[str]) -> str:
    """The rows again at the header's width, or an error at the first that cannot be."""
    width = len(labels := layout.heading.labels)
    named = max((at for at, label in enumerate(labels, 1) if label), default=width)
    squared = io.StringIO()
    writer = csv.writer(squared, delimiter=layout.separator, lineterminator="\n")
    lines = io.StringIO(body)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    line, after_gap = layout.lines_above + 1, False
    csv.field_size_limit(max(csv.field_size_limit(), len(body)))
    try:
        for row in reader:
            if len(row) < named or "".join(row[width:]).strip():
                filled, shown = [c.strip() for c in row if c.strip()], layout.separator.join(row)
                if filled and not is_summary(filled, after_gap):
                    raise SourceError(
                        f"line {line:,} has {len(row)} cell(s) where the header has {width}: "
                        f"{shown[:60]!r}. Add what is missing, or put quotes around a value "
                        "that holds the separator"
                    )
                notes += [f"Set aside line {line:,}: {shown[:80]!r}."] if filled else []
                row = []
            writer.writerow(row if len(row) == width else (row + [""] * width)[:width])
            after_gap = not any(row)
            line = layout.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise _open_quote(line) from error
    return squared.getvalue()


def _open_quote(line: int) -> SourceError:
    return SourceError(
        f"line {line:,} has a quote that does not close at the end of its cell. "
        'Close it, or write a quote inside a quoted value as ""'
    )
