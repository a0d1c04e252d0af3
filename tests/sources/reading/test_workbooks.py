import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading import Conventions, packing, workbook
from kernel_tools.sources.reading.files import read_file

JAN, FEB = date(2024, 1, 31), date(2024, 2, 1)
HEADER = ["name", "day", "amount"]
ROWS = [["José", JAN, 1200.5], ["Zoë", FEB, 30]]
TABLE = {"name": ["José", "Zoë"], "day": [JAN, FEB], "amount": [1200.5, 30.0]}


@pytest.fixture
def save(tmp_path):
    def save(rows=None, merged=(), hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, lines in (sheets or {"Sheet1": rows}).items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for line in lines:
                sheet.append(line)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def read(save):
    return lambda rows, merged=(), **said: read_file(save(rows, merged), Conventions(**said))


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))
    return path


SAME = {
    "clean": ([HEADER, *ROWS], []),
    "offset": ([[], [], *([None, None, *row] for row in [HEADER, *ROWS])], []),
    "title left of the table": ([["Sales"], [], *([None, *row] for row in [HEADER, *ROWS])], []),
    "merged title": ([["Sales report"], HEADER, *ROWS], ["A1:C1"]),
    "centred title": ([[None, "Sales report"], HEADER, *ROWS], ["B1:C1"]),
    "grouped columns": ([["Details", None, "Figures"], HEADER, *ROWS], ["A1:B1"]),
    "details above": ([["Report"], ["Printed:", FEB], [], HEADER, *ROWS], []),
    "blank rows": ([HEADER, [], ROWS[0], [" "], ROWS[1]], []),
    "spacer column": ([[a, None, b, c] for a, b, c in [HEADER, *ROWS]], []),
    "total": ([HEADER, *ROWS, ["Total", None, 1230.5], [], ["Source: ledger"]], []),
    "total never computed": ([HEADER, *ROWS, ["Total", None, "=SUM(C2:C3)"]], []),
    "all text": ([HEADER, ["José ", "31/01/2024", "1.200,50"], ["Zoë", "01/02/2024", "30"]], []),
    "some text": ([HEADER, ["José", "31 Jan 2024", 1200.5], ["Zoë", FEB, "30,00"]], []),
    "decomposed accent": ([HEADER, ["Jose\u0301", JAN, 1200.5], ROWS[1]], []),
}


@pytest.mark.parametrize(("rows", "merged"), SAME.values(), ids=SAME)
def test_same_as_the_clean_sheet(read, rows, merged):
    data = read(rows, merged)
    assert (data.table.to_pydict(), data.doubts) == (TABLE, {})


@pytest.mark.parametrize("name", ["report.xls", "report.xlsb", "report.ods"])
def test_other_formats(name):
    data = read_file(Path(__file__).parent / "samples" / name, Conventions())
    assert data.table.to_pydict() == TABLE
    assert "Sales report" in data.notes[0] and "1230.5" in data.notes[1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1.234, 2.5], [1.234, 2.5]),
        ([1.234, "n/a", "#N/A"], [1.234, None, None]),
        ([1.234, "1.000,5"], [1.234, 1000.5]),
        ([1.5, "A1", "B2"], ["1.5", "A1", "B2"]),
        (["00123", 45], ["00123", "45"]),
        ([True, False], [True, False]),
        ([JAN, datetime(2024, 2, 1, 9)], [datetime(2024, 1, 31), datetime(2024, 2, 1, 9)]),
        ([timedelta(hours=30)], [timedelta(hours=30)]),
    ],
)
def test_a_real_number_never_depends_on_the_decimal_mark(read, cells, expected):
    data = read([["k", "x"], *(["a", cell] for cell in cells)], decimal=",")
    assert (data.table["x"].to_pylist(), data.doubts) == (expected, {})


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([1, 2, 3, "#DIV/0!"], "#DIV/0!"),
        ([2.5, "1,234"], "1.234"),
        ([1, "=B2*2"], "Sheet1!B3"),
        (["=1+1", "=2+2"], "without their results"),
        ([date(2024, 1, 2), "13/02/2024"], "swapped"),
    ],
)
def test_unsafe_columns_are_in_doubt(read, cells, cause):
    assert cause in read([["k", "x"], *(["a", cell] for cell in cells)]).doubts["x"].doubt


def test_a_formula_gives_its_saved_result_but_not_a_writers_placeholder(save):
    rows = [["k", "x"], ["a", 4], ["b", "=B2*2"]]
    computed = read_file(rewrite(save(rows), b"<v></v>", b"<v>8</v>"), Conventions())
    assert (computed.table["x"].to_pylist(), computed.doubts) == ([4, 8], {})
    assert "x" in read_file(rewrite(save(rows), b"<v></v>", b"<v>0</v>"), Conventions()).doubts


def test_merged_header_cells(read):
    rows = [["Region", 2023, None, 2024], [None, "H1", "H2", "H1", "H2"], ["East", 1, 2, 3, 4]]
    expected = [{"Region": "East", "2023 H1": 1, "2023 H2": 2, "2024 H1": 3, "2024 H2": 4}]
    assert read(rows, ["A1:A2", "B1:C1", "D1:E1"]).table.to_pylist() == expected
    assert read([["Sales"], *rows], ["A1:E1", "B2:C2", "D2:E2"]).table.to_pylist() == expected
    assert read(rows).table.to_pylist() == expected


def test_a_merged_label_repeats_but_a_merged_amount_does_not(read):
    rows = [["region", "fee", "item"], ["East", 50, "a"], [None, None, "b"]]
    assert read(rows, ["A2:A3", "B2:B3"]).table.to_pydict() == {
        "region": ["East", "East"],
        "fee": [50, None],
        "item": ["a", "b"],
    }


def test_a_grouped_frame_as_pandas_saves_it(tmp_path):
    frame = pd.DataFrame({"region": ["E", "E", "W"], "team": ["a", "b", "a"], "n": [1, 2, 3]})
    frame.groupby(["region", "team"]).agg({"n": ["sum", "max"]}).to_excel(tmp_path / "a.xlsx")
    table = read_file(tmp_path / "a.xlsx", Conventions()).table
    assert table.to_pydict() == {
        "region": ["E", "E", "W"],
        "team": ["a", "b", "a"],
        "n sum": [1, 2, 3],
        "n max": [1, 2, 3],
    }


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS, [], ["Targets"], ["team", "goal"], ["a", 5]],
        [[*HEADER, None, "team", "goal"], [*ROWS[0], None, "a", 5], ROWS[1]],
    ],
    ids=["below", "beside"],
)
def test_two_tables_on_one_sheet(save, tables_of, rows):
    first, second = tables_of(save(Plan=rows)).values()
    assert (first.table.to_pydict(), second.table.to_pylist()) == (
        TABLE,
        [{"team": "a", "goal": 5}],
    )


def test_sheets_are_tables_that_join(save, make_evo):
    path = save(
        Orders=[["order_id", "customer_id", "amount"], [1, 7, 10], [2, 7, 5], [3, 8, 1]],
        Customers=[["customer_id", "city"], [7, "Oslo"], [8, "Lima"]],
        Empty=[],
        About=[["Exported from the shop"], ["All amounts are in euros"]],
        Draft=[["amount"], [999]],
        hidden=["Draft"],
    )
    evo = make_evo()
    connected = evo.connect(path)
    assert connected.tables == ["Orders", "Customers"] and "'Draft'" in connected.notes[1]
    assert evo.ask("total amount in Oslo").df.iat[0, 0] == 15


def test_unreadable_workbooks_name_the_cause(save, tmp_path, monkeypatch):
    def fails(path, cause):
        with pytest.raises(SourceError, match=f"{path.name}.*{cause}"):
            read_file(path, Conventions())

    fails(save([]), "no sheet with data")
    fails(rewrite(save([["a"], [1]]), b'r="A2"', b'r="XFD1048576"'), "too large")
    monkeypatch.setattr(workbook, "MAX_CELLS", 1000)
    fails(rewrite(save([["a"], [1]]), b'r="A2"', b'r="Z900"'), "stray cells")
    (path := tmp_path / "page.xls").write_text("<html><table></table></html>")
    fails(path, "not a workbook")
    path.write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    fails(path, "password")
    (path := save([HEADER])).write_bytes(path.read_bytes()[:-100])
    fails(path, "zip")
    monkeypatch.setattr(packing, "MAX_BYTES", 100_000)
    fails(save([["x" * 30_000]] * 10), "limit")


def test_a_workbook_with_macros(save):
    book = rewrite(save([HEADER, *ROWS]), b"spreadsheetml.sheet.main", b"sheet.macroEnabled.main")
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/vbaProject.bin", b"\xd0\xcf\x11\xe0")

    assert read_file(book.rename("book.xlsm"), Conventions()).table.to_pydict() == TABLE
