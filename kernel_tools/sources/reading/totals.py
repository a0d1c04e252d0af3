"""Tell totals, footnotes and repeated headers from rows of data."""

import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.cells import any_match, highest_byte, matches
from kernel_tools.sources.reading.heading import kind_of
from kernel_tools.sources.reading.numbers import read_numbers
from kernel_tools.sources.reading.text import is_marker

_WORD = "(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|合计|总计|小计|合計|итого"
_TOTAL = rf"(?i)(?:{_WORD}) ?:?"
_MENTIONS_TOTAL = rf"(?i)(?:{_WORD})(?:[ :].*)?|.* total:?"
_SURELY_TOTAL = r"(?i)(?:grand |sub-? ?)totals?:?|totals? ?:|[合总小][计計]"
_STATISTIC = r"(?i)(average|avg|mean|median|min(imum)?|max(imum)?|count):?"
_MAX_GAPS = 200
_REMARK = (
    r"(?i)(sources?|notes?|totals?|rows|records|count)\b.*:|[#*©]+ |\(?\d+ (rows?|records?)\b"
    r"|(report )?(generated|exported|printed|prepared|created|downloaded)(:| by | on | at | \d)"
    r"|page \d+ of|(-+ *)?end of (report|file|data)|confidential$"
)


def is_summary(filled: list[str], after_gap: bool) -> bool:
    """Whether a row of the wrong width is a total or a remark, and so not broken data."""
    figures = all(kind_of(cell) != "text" for cell in filled[1:])
    return bool(figures and re.fullmatch(_TOTAL, filled[0])) or _is_remark(filled, after_gap)


def data_rows(table: pa.Table, notes: list[str]) -> pa.Array:
    """The positions of the rows that are not blank, and do more than describe the data."""
    positions = pa.arange(0, len(table))
    if table.num_columns == 1:
        return _without(positions, _blank(table))
    end = _end_of_data(table)
    footer = [at for at in range(end, len(table)) if _filled(table, at)]
    notes += [f"Set aside a line below the data: {_quote(table, at)}." for at in footer]
    table, positions = table[:end], positions[:end]
    echoes = (pc.equal(table[name], name).fill_null(False) for name in table.column_names[:3])
    if count := pc.sum(repeated := reduce(pc.and_, echoes)).as_py():
        notes.append(f"Set aside {count:,} repeated header row(s).")
    unwanted = pc.or_(_blank(table), repeated)
    table, positions = _without(table, unwanted), _without(positions, unwanted)
    totals = _find_totals(table, notes) if len(table) > 1 else []
    notes += [f"Set aside a total row: {_quote(table, at)}." for at in totals[-5:]]
    if totals[5:]:
        notes.append(f"Set aside {len(totals):,} total rows in all.")
    return _without(positions, _rows(table, totals)) if totals else positions


def next_table(table: pa.Table, header: list[str]) -> int | None:
    """The blank row after which another table starts, with words where this one has figures."""
    if table.num_columns == 1 or not all(column.null_count for column in table.columns):
        return None
    gaps = pc.indices_nonzero(_blank(table)).to_pylist()
    first = next((at for at, gap in enumerate(gaps) if at != gap), len(gaps))
    for gap in gaps[first : first + _MAX_GAPS]:
        rows = [list(row.values()) for row in table[gap + 1 : gap + 6].to_pylist()]
        rows = [row for row in rows if sum(map(bool, row)) > 1]
        if len(rows) > 1 and _heads(rows[0], rows[1]) and not _continues(table[:gap], rows[0]):
            labels = [cell for cell in rows[0] if cell]
            if labels != [label for label in header if label]:
                return int(gap)
    return None


def _continues(above: pa.Table, row: list[str | None]) -> bool:
    """Whether a row of words fits the rows above, for it leaves their figures blank."""
    pairs = list(zip(row, above.columns, strict=True))
    if any(cell and cells.null_count == len(cells) for cell, cells in pairs):
        return False
    recent = (cells.drop_null()[-20:].to_pylist() for cell, cells in pairs if cell)
    return all(any(kind_of(text) == "text" for text in texts) for texts in recent)


def _heads(row: list[str | None], below: list[str | None]) -> bool:
    if any(kind_of(cell) != "text" or is_marker(cell) for cell in row if cell):
        return False
    pairs = list(zip(row, below, strict=True))
    over_figures = any(label and cell and kind_of(cell) != "text" for label, cell in pairs)
    same_places = all(label or not cell for label, cell in pairs)
    return over_figures and same_places


def _blank(table: pa.Table) -> pa.ChunkedArray:
    return reduce(pc.and_, (column.is_null() for column in table.columns))


def _is_remark(filled: list[str], set_apart: bool) -> bool:
    sentence = len(filled) == 1 and len(filled[0].split()) > 2 and kind_of(filled[0]) == "text"
    return len(filled) <= 2 and bool(re.match(_REMARK, filled[0]) or (set_apart and sentence))


def _end_of_data(table: pa.Table) -> int:
    for at in range(len(table) - 1, 0, -1):
        if not (filled := _filled(table, at)):
            continue
        if re.fullmatch(_STATISTIC, filled[0]) and any_match(table[0][max(at - 5, 0) : at], _TOTAL):
            continue
        apart = table[0][at].is_valid and (not _is_text(table[0]) or _ends_block(table, at))
        if len(filled) == table.num_columns or not _is_remark(filled, apart):
            return at + 1
    return min(len(table), 1)


def _ends_block(table: pa.Table, at: int) -> bool:
    """Whether only single cells lie between this row and a blank row or a total above it."""
    for row in (_filled(table, above) for above in range(at - 1, max(at - 10, -1), -1)):
        if len(row) != 1:
            return not row or re.fullmatch(_TOTAL, row[0]) is not None
    return False


def _is_text(cells: pa.ChunkedArray) -> bool:
    return kind_of(cells[0].as_py() or "") == "text"


def _find_totals(table: pa.Table, notes: list[str]) -> list[int]:
    """Total is also a company, so a row needs more than its label to be set aside."""
    last = len(table) - 1
    # Every word for a total has a letter from M on.
    worded = [cells for cells in table.columns[:3] if highest_byte(cells) >= ord("M")]
    mentions = [matches(cells, _MENTIONS_TOTAL) for cells in worded]
    labelled = pc.indices_nonzero(reduce(pc.or_kleene, mentions or [pa.array([False])]))
    candidates = _candidates(table, labelled)
    totals: list[int] = []
    if 0 < len(candidates) < len(table):
        data = _without(table, _rows(table, candidates))
        numbers = {name: _numbers(table[name]) for name in table.column_names}
        addends = _without(pa.table(numbers), _rows(table, candidates))
        sums = {name: pc.sum(addends[name]).as_py() for name in numbers}
        peaks = {name: pc.max(addends[name]).as_py() for name in numbers}
        for start, at in zip([-1, *candidates], candidates, strict=False):
            row = {name: table[name][at].as_py() for name in numbers}
            words = [name for name in row if row[name] and not numbers[name][at].is_valid]
            label = row[words[0]] if words else ""
            after = list(row)[list(row).index(words[0]) :] if words else list(row)
            figures = {name: value for name in after if (value := numbers[name][at].as_py())}
            bare = re.fullmatch(_TOTAL, label)
            sure = len(words) == 1 and re.fullmatch(_SURELY_TOTAL, _filled(table, at)[0])
            adds_up = any(
                abs((expected or 0) - value) <= abs(value) * (0.002 if bare else 1e-9)
                for name, value in figures.items()
                for expected in (sums[name], pc.sum(numbers[name][start + 1 : at]).as_py())
            )
            gaps = any(not row[name] and not data[name].null_count for name in row)
            hollow = len(words) <= 1 and gaps
            largest = any(v > (peaks[name] or v) for name, v in figures.items())
            misplaced = bool(words) and not _is_text(data[words[0]])
            if (
                (sure and (adds_up or hollow or at == last))
                or (adds_up and (hollow or misplaced))
                or (bare and (misplaced or (at == last and (adds_up or (hollow and largest)))))
            ):
                totals.append(at)
    for at in sorted(set(labelled[-100:].to_pylist()) - set(totals)):
        if any(re.fullmatch(_TOTAL, cell) for cell in _filled(table, at)):
            notes.append(f"Kept as data, though it may be a total: {_quote(table, at)}.")
            break
    return totals


def _candidates(table: pa.Table, labelled: pa.Array) -> list[int]:
    """The labelled rows that could prove to be totals, and a last row of bare figures."""
    last, rows = len(table) - 1, table.take(labelled)
    signs = [cells.is_null() for cells in rows.columns]
    for cells, column in zip(rows.columns[:3], table.columns, strict=False):
        signs.append(matches(cells, _SURELY_TOTAL if _is_text(column) else _MENTIONS_TOTAL))
    found = set(pa.chunked_array([labelled]).filter(reduce(pc.or_kleene, signs)).to_pylist())
    filled = _filled(table, last)
    figures = not table[0][last].is_valid and all(kind_of(cell) != "text" for cell in filled)
    if figures or any(re.fullmatch(_TOTAL, cell) for cell in filled[:1]):
        found.add(last)
    return sorted(found)


def _numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    def misfit(mark: str) -> tuple[int, bool]:
        # On a tie, as with 12.500, whole numbers add up under either reading.
        tail = read_numbers(cells[-200:], mark)
        return tail.null_count, tail.type != pa.int64()

    decimal = min(".,", key=misfit)
    return read_numbers(cells, decimal).cast(pa.float64(), safe=False)


def _rows(table: pa.Table, positions: list[int]) -> pa.Array:
    return pc.is_in(pa.arange(0, len(table)), pa.array(positions, pa.int64()))


def _without(rows: pa.Table | pa.Array, mask: pa.ChunkedArray) -> pa.Table | pa.Array:
    return rows.filter(pc.invert(mask)) if pc.any(mask).as_py() else rows


def _filled(table: pa.Table, at: int) -> list[str]:
    return [column[at].as_py() for column in table.columns if column[at].is_valid]


def _quote(table: pa.Table, at: int) -> str:
    return repr(" | ".join(_filled(table, at))[:80])
