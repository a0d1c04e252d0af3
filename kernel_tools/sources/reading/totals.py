"""Tell totals, footnotes and repeated headers from rows of data."""

import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.cells import matches
from kernel_tools.sources.reading.layout import kind_of
from kernel_tools.sources.reading.numbers import read_numbers

_WORD = "(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|合计|总计|小计|合計|итого"
_TOTAL = rf"(?i)(?:{_WORD}) ?:?"
_MENTIONS_TOTAL = rf"(?i)(?:{_WORD})(?:[ :].*)?|.* total:?"
_REMARK = re.compile(
    r"(sources?|notes?|totals?|rows|records|count)\b.*:|[#*©]+ |\(?\d+ (rows?|records?)\b|page \d"
    r"|(report )?(generated|exported|printed|created|downloaded)\b.|(-+ *)?end of |confidential$",
    re.IGNORECASE,
)
_MAX_TOTALS = 1000


def is_summary(filled: list[str], after_gap: bool) -> bool:
    """Whether a row of the wrong width is a total or a remark, and so not broken data."""
    return bool(re.fullmatch(_TOTAL, filled[0])) or _is_remark(filled, after_gap)


def set_aside_summaries(table: pa.Table, notes: list[str]) -> pa.Table:
    """The table without its blank rows and the rows that only describe the data."""
    blank = reduce(pc.and_, (column.is_null() for column in table.columns))
    end, footer = _find_footer(table, blank)
    table = _without(table[:end], blank[:end])
    echoes = [pc.equal(table[name], name).fill_null(False) for name in table.column_names[:3]]
    if len(echoes) > 1 and (count := pc.sum(repeated := reduce(pc.and_, echoes)).as_py()):
        notes.append(f"Set aside {count:,} repeated header row(s).")
        table = _without(table, repeated)
    totals = _find_totals(table, notes) if table.num_columns > 1 and len(table) > 1 else []
    notes += [f"Set aside a total row: {_quote(table, at)}." for at in totals] + footer
    return _without(table, _rows(table, totals)) if totals else table


def _is_remark(filled: list[str], set_apart: bool) -> bool:
    sentence = len(filled) == 1 and len(filled[0].split()) > 2 and kind_of(filled[0]) == "text"
    return len(filled) <= 2 and bool(_REMARK.match(filled[0]) or (set_apart and sentence))


def _find_footer(table: pa.Table, blank: pa.ChunkedArray) -> tuple[int, list[str]]:
    end, notes = len(table), list[str]()
    while end > 1 and table.num_columns > 1:
        if filled := _filled(table, end - 1):
            gap = pc.any(blank[max(end - 5, 0) : end - 1]).as_py()
            apart = gap or kind_of(table[0][0].as_py() or "") != "text"
            if len(filled) == table.num_columns or not _is_remark(filled, apart):
                break
            notes.insert(0, f"Set aside a line below the data: {_quote(table, end - 1)}.")
        end -= 1
    return end, notes


def _find_totals(table: pa.Table, notes: list[str]) -> list[int]:
    """Total is also a company, so a label needs two more signs before its row is set aside."""
    mentions = (matches(column, _MENTIONS_TOTAL).fill_null(False) for column in table.columns[:3])
    labelled = pc.indices_nonzero(reduce(pc.or_, mentions))[-_MAX_TOTALS:].to_pylist()
    last = len(table) - 1
    unlabelled = all(kind_of(cell) != "text" for cell in _filled(table, last))
    candidates = (
        sorted({*labelled, last}) if unlabelled and not table[0][last].is_valid else labelled
    )
    if not candidates:
        return []
    is_candidate = _rows(table, candidates)
    data = _without(table, is_candidate)
    if not len(data):
        return []
    numbers = {name: _numbers(table[name]) for name in table.column_names}
    addends = {name: pc.if_else(is_candidate, None, column) for name, column in numbers.items()}
    totals: list[int] = []
    for at in candidates:
        row = {name: table[name][at].as_py() for name in table.column_names}
        words = [cell for name, cell in row.items() if cell and not numbers[name][at].is_valid]
        label = next((word for word in words if re.fullmatch(_TOTAL, word)), None)
        spans = [slice(None), slice(totals[-1] + 1 if totals else 0, at)]
        adds_up = any(_adds_up(addends[n][span], numbers[n][at]) for n in row for span in spans)
        hollow = len(words) <= 1 and any(
            not data[name].null_count
            and (not cell or (cell == label and kind_of(data[name][0].as_py()) != "text"))
            for name, cell in row.items()
        )
        explicit = bool(label and re.match("(?i)grand|sub|.*:|.[计計]", label))
        signs = adds_up + hollow + explicit + (at == last)
        if (label and signs >= 2) or (adds_up and hollow):
            totals.append(at)
        elif label and not any(note.startswith("Kept") for note in notes):
            notes.append(f"Kept as data, though it may be a total: {_quote(table, at)}.")
    return totals


def _numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    decimal = min(".,", key=lambda mark: read_numbers(cells[-200:], mark).null_count)
    return read_numbers(cells, decimal).cast(pa.float64(), safe=False)


def _adds_up(addends: pa.ChunkedArray, total: pa.Scalar) -> bool:
    if not total.as_py() or addends.null_count == len(addends):
        return False
    return bool(abs(pc.sum(addends).as_py() - total.as_py()) <= 0.011 + abs(total.as_py()) * 1e-9)


def _rows(table: pa.Table, positions: list[int]) -> pa.Array:
    return pc.is_in(pa.arange(0, len(table)), pa.array(positions, pa.int64()))


def _without(table: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    return table.filter(pc.invert(mask)) if pc.any(mask).as_py() else table


def _filled(table: pa.Table, at: int) -> list[str]:
    return [column[at].as_py() for column in table.columns if column[at].is_valid]


def _quote(table: pa.Table, at: int) -> str:
    return repr(" | ".join(_filled(table, at))[:80])
