"""An Excel or OpenDocument workbook: a table for each sheet that is shown and holds something."""

import io
import re
from typing import Any

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading import packing
from kernel_tools.sources.reading.formulas import uncomputed_formulas
from kernel_tools.sources.reading.grid import Grid, Uncomputed, read_grid
from kernel_tools.sources.reading.heading import Merge
from kernel_tools.sources.reading.raw import Raw

MAX_CELLS = 20_000_000
_UNNAMED = re.compile(r"(?i)(sheet|data|tabelle|feuil|hoja|foglio|blad|planilha|лист|工作表) ?\d*")


def read_workbook(data: bytes) -> list[Raw]:
    import python_calamine as calamine

    formulas = {}
    if data.startswith(b"PK"):
        formulas = uncomputed_formulas(packing.open_archive(io.BytesIO(data)))
    elif not data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SourceError(
            "it is not a workbook, whatever its name says. Open it in a spreadsheet program "
            "and save it as .xlsx, or rename it to .csv if it is separated text"
        )
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise SourceError(packing.HAS_PASSWORD)
    tables: list[Raw] = []
    hidden: list[str] = []
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible != calamine.SheetVisibleEnum.Visible:
                hidden.append(repr(sheet.name))
            elif sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                grid = _grid(workbook, sheet.name, formulas.get(sheet.name, {}))
                tables += _named(read_grid(grid, english=False), sheet.name)
    except calamine.PasswordError as error:
        raise SourceError(packing.HAS_PASSWORD) from error
    except calamine.CalamineError as error:
        raise SourceError(f"it is damaged or too large ({error})") from error
    if not tables:
        raise SourceError(f"it has no sheet with data{', but for hidden ones' * bool(hidden)}")
    remarks = [raw for raw in tables if _is_prose(raw)]
    if remarks and len(remarks) < len(tables):
        tables = [raw for raw in tables if not _is_prose(raw)]
        names = ", ".join(repr(raw.name) for raw in remarks)
        tables[0].notes.append(f"Left out, as only text: sheet {names}.")
    if hidden:
        tables[0].notes.append(f"Left out, as hidden: sheet {', '.join(hidden)}.")
    # One table takes the file's name: the only one, or the first that nobody has named.
    for raw in [raw for raw in tables if len(tables) == 1 or _UNNAMED.fullmatch(raw.name)][:1]:
        raw.name = ""
    return tables


def _is_prose(raw: Raw) -> bool:
    """A cover or a read-me: one column of sentences. A list has a short label at its top."""
    (name, values), *others = raw.columns.items()
    lines = [name, *map(str, values[:50].to_pylist())]
    return not others and raw.rows < 50 and all(len(lines[at].split()) > 2 for at in (0, -1))


def _grid(workbook: Any, name: str, formulas: dict[tuple[int, int], str]) -> Grid:
    import python_calamine as calamine

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return Grid([])
    top, left = sheet.start
    height = max([sheet.height, *(row - top + 1 for row, _ in formulas)])
    width = max([sheet.width, *(column - left + 1 for _, column in formulas)])
    if height * width > MAX_CELLS:
        raise SourceError(
            f"sheet {name!r} spans {height:,} rows by {width:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells. Clear any stray cells far from the data, or save it as CSV"
        )
    rows = [
        [cell.value if type(cell) is calamine.CellError else cell for cell in row]
        + [None] * (width - len(row))
        for row in sheet.to_python(preserve_errors=True, empty_as_none=True)
    ]
    rows += ([None] * width for _ in range(height - len(rows)))
    for (row, column), address in formulas.items():
        if row >= top and column >= left:
            rows[row - top][column - left] = Uncomputed(f"{name}!{address}")
    merges = [
        Merge(first - top, start - left, last - top, min(end - left, width - 1))
        for (first, start), (last, end) in merged
        if 0 <= first - top < height and 0 <= start - left < width
    ]
    return Grid(rows, merges)


def _named(tables: list[Raw], sheet: str) -> list[Raw]:
    for number, raw in enumerate(tables, 1):
        raw.name = sheet.strip() if number == 1 else f"{sheet.strip()}_{number}"
    if tables[1:]:
        tables[0].notes.append(f"Sheet {sheet!r} holds {len(tables)} tables, which are read apart.")
    return tables
