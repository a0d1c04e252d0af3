"""Split delimited text into columns of text cells."""

import contextlib
import csv
import io
import re

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.cells import all_match, null_where
from kernel_tools.sources.reading.layout import Layout, find_layout
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.totals import is_summary


def split_cells(text: str, notes: list[str]) -> tuple[pa.Table, str]:
    """The trimmed cells under the header, null where blank, and the separator."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (at := text.find("\0")) >= 0:
        raise SourceError(f"line {text.count(chr(10), 0, at) + 1:,} holds binary data, not text")
    if not re.search(r'[^\s,;|"]', re.sub(r"\Asep=.*", "", text[:500_000])):
        raise SourceError("it is empty")
    layout = find_layout(text)
    notes += [f"Set aside a line above the header: {title[:80]!r}." for title in layout.titles]
    if not any(layout.header):
        notes.append("The first row looks like data, so the columns are named by position.")
    top = re.match(rf"(?:.*\n?){{{layout.lines_above}}}", text)
    above, body = (top[0], text[top.end() :]) if top else ("", text)
    spans_lines = "\n" in "".join(layout.titles + layout.header)
    if spans_lines and not _is_plainly_quoted(above, layout.separator):
        raise _open_quote(above.partition('"')[0].count("\n") + 1)
    table = None
    if _is_plainly_quoted(body, layout.separator):
        with contextlib.suppress(pa.ArrowInvalid):
            table = _parse(body, layout)
    if table is None:
        table = _parse(_squared(body, layout, notes), layout)
    trimmed = map(pc.utf8_trim_whitespace, table.columns)
    columns = [null_where(pc.equal(column, ""), column) for column in trimmed]
    used = [
        (label, column)
        for label, column in zip(layout.header, columns, strict=True)
        if label or column.null_count < len(column)
    ]
    names = distinct_names(label for label, _ in used)
    return pa.table([column for _, column in used], names), layout.separator


def _is_plainly_quoted(body: str, separator: str) -> bool:
    """Arrow lets an unclosed quote swallow the rows after it, so it is given none."""
    end = rf"\x{{{ord(separator):x}}}\n"
    cell = rf'(?:"(?:[^"]|"")*" *| *(?:[^ "{end}][^{end}]*)?)'
    return '"' not in body or all_match(pa.array([body]), f"{cell}(?:[{end}]{cell})*")


def _parse(body: str, layout: Layout) -> pa.Table:
    from pyarrow import csv as arrow_csv

    names = [str(number) for number in range(len(layout.header))]
    return arrow_csv.read_csv(
        pa.py_buffer((body or "\n").encode()),
        arrow_csv.ReadOptions(column_names=names, block_size=1 << 22),
        arrow_csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


def _squared(body: str, layout: Layout, notes: list[str]) -> str:
    """The rows again at the header's width, or an error at the first that cannot be."""
    width = len(layout.header)
    named = max((at for at, label in enumerate(layout.header, 1) if label), default=width)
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
