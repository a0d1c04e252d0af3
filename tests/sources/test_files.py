"""Packed files, and patterns that make one table of many files."""

import bz2
import gzip
import lzma
import zipfile
from datetime import date

import pandas as pd
import pyarrow as pa
import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.reading import Conventions, packing

CSV = b"region,amount\nEast,10\nWest,5\n"
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


def archive(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as made:
        for member, content in members.items():
            made.writestr(member, content)


def connected(source):
    catalog = Catalog({}, 60)
    catalog.connect(source, None, Conventions())
    return catalog


def columns(source):
    (table,) = connected(source).tables
    return {name: table.column(name).values.to_pylist() for name in table.columns}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files(write, suffix, monkeypatch):
    pack = PACKERS[suffix]
    write({f"sales.csv.{suffix}": pack(CSV), f"cut.csv.{suffix}": pack(CSV)[:-6]})
    write({f"log.jsonl.{suffix}": pack(b'{"n": 1}'), f"bomb.csv.{suffix}": pack(CSV * 9999)})
    monkeypatch.setattr(packing, "MAX_BYTES", 100_000)

    assert columns(f"sales.csv.{suffix}") == {"region": ["East", "West"], "amount": [10, 5]}
    assert connected(f"log.jsonl.{suffix}")["log"].columns == ("n",)
    for name, cause in [("cut", ""), ("bomb", "limit")]:
        with pytest.raises(SourceError, match=f"Cannot read {name}.*{cause}"):
            connected(f"{name}.csv.{suffix}")


def test_archives(monkeypatch):
    archive("sales.csv.zip", {"export.csv": CSV, "__MACOSX/._export.csv": b"\0"})
    archive("all.zip", {"in/sales.csv": CSV, "shops.json": '[{"a": 1}]', "logo.png": b"\0"})
    archive("bad.zip", {"a.csv": CSV, "b.csv": CSV + b"North\n"})
    archive("bomb.zip", {f"{n}.csv.gz": gzip.compress(CSV * 1000) for n in range(9)})
    monkeypatch.setattr(packing, "MAX_BYTES", 100_000)

    assert [table.name for table in connected("sales.csv.zip").tables] == ["sales"]
    sales, shops = connected("all.zip").tables
    assert (sales.name, shops.name) == ("sales", "shops") and "logo.png" in sales.notes[0]
    for name, cause in [("bad.zip", "b.csv: line 4"), ("bomb.zip", "limit")]:
        with pytest.raises(SourceError, match=f"{name}.*{cause}"):
            connected(name)


def test_text_with_tabs_is_a_table_and_prose_is_not(write):
    write({"sales.txt": CSV.decode().replace(",", "\t").encode("utf-16")})
    write({"note.txt": "\tFirst thought.\n\tSecond thought.\n"})
    assert columns("sales.txt")["amount"] == [10, 5]
    assert "title" in connected("note.txt")["note"].columns


def test_a_pattern_is_one_table_and_sees_new_files(write, make_evo):
    write({"in/sales_1.csv": CSV, "in/sales_2.csv": "Amount;Region;rep\n1,5;East;Bo\n"})
    write({"in/sales_0.csv": "", "in/~$sales_1.csv": "x", "in/other.csv": "amount\n999\n"})
    evo = make_evo()

    made = evo.connect("in/sales_*.csv")
    assert made.tables == ["sales"] and "'rep' is not in sales_1.csv" in made.notes[0]
    assert evo.ask("total amount in East").df.iat[0, 0] == 11.5
    write({"in/sales_3.csv": CSV})
    assert evo.ask("total amount in East").df.iat[0, 0] == 21.5
    assert evo.ask("total amount by source file").df.iloc[:, 1].sum() == 31.5


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("01/02/2024", "13/02/2024", [date(2024, 2, 1), date(2024, 2, 13)]),
        ("13/02/2024", "02/14/2024", [date(2024, 2, 13), date(2024, 2, 14)]),
        ("123", "00123", ["123", "00123"]),
        ("1.5", '"2,5"', [1.5, 2.5]),
        ("", "7", [None, 7]),
        ("$5", "€5", ["$5", "€5"]),
    ],
)
def test_the_files_of_a_pattern_are_typed_together(write, first, second, expected):
    write({"a1.csv": f"k,x\np,{first}\n", "a2.csv": f"k,x\nq,{second}\n"})
    assert columns("a?.csv")["x"] == expected


def test_a_pattern_over_formats_and_folders(write, tmp_path):
    write(
        {"d [1]/year=2023/a.csv": "n,day\n1,2023-05-01\n", "d [1]/year=2024/b.json": '[{"n": 2}]'}
    )
    frame = pd.DataFrame({"n": [2.5], "day": [date(2024, 5, 1)]})
    frame.to_parquet(tmp_path / "d [1]/year=2024/c.parquet")

    table = columns("d [1]/**/*")

    assert (table["n"], table["year"]) == ([1, 2, 2.5], [2023, 2024, 2024])
    assert table["day"] == [date(2023, 5, 1), None, date(2024, 5, 1)]


def test_a_pattern_never_gives_part_of_a_total(write, make_evo):
    write({"a1.csv": CSV, "a2.csv": CSV + b"North\n", "b1.csv": CSV, "b2.csv": "x,y\np,1\n"})
    write({"c1.csv": CSV, "c2.csv": CSV.replace(b"amount", b"revenue")})
    for pattern, cause in [
        ("a*.csv", "a2.csv: line 4"),
        ("b*.csv", "not parts"),
        ("z*", "no file"),
    ]:
        with pytest.raises(SourceError, match=cause):
            connected(pattern)
    with pytest.raises(SourceError, match="may be column 'revenue'"):
        make_evo("c*.csv").ask("total amount")


def test_sheets_of_one_name_in_a_folder(tmp_path):
    (tmp_path / "books").mkdir()
    for name in ["north", "south"]:
        with pd.ExcelWriter(tmp_path / "books" / f"{name}.xlsx") as book:
            for sheet in ["Orders", f"{name} staff"]:
                pd.DataFrame({"n": [1]}).to_excel(book, sheet_name=sheet, index=False)
    names = [table.name for table in connected("books").tables]
    assert names == ["north_Orders", "north staff", "south_Orders", "south staff"]
    assert connected("books/*.xlsx")["Orders"].profile.rows == 2


def test_files_of_one_name_are_told_apart_by_their_folders(make_evo, tmp_path):
    for region, amount in (("north", 1), ("south", 2)):
        (tmp_path / "data" / region).mkdir(parents=True)
        (tmp_path / "data" / region / "sales.csv").write_text(f"item,amount\nnail,{amount}\n")

    assert make_evo(tmp_path / "data").ask("total amount of south sales").df.iat[0, 0] == 2


def test_a_data_dictionary_saved_as_unicode_text(make_evo, tmp_path):
    (tmp_path / "loans.csv").write_text("v7,city\n5,Oslo\n6,Lima\n")
    (tmp_path / "data_dictionary.csv").write_text(
        "column,description\nv7,Outstanding balance\n", encoding="utf-16"
    )

    assert make_evo(tmp_path / "loans.csv").ask("total outstanding balance").df.iat[0, 0] == 11


def test_a_link_that_leads_nowhere_hides_no_file_of_its_folder(make_evo, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for number in range(12):
        (folder / f"loop{number}").symlink_to(f"loop{number}")
        (folder / f"sales{number}.csv").write_bytes(CSV)

    assert len(make_evo().connect(folder).tables) == 12


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("asked.csv", "note;n\nwhy\u037e;1\nwho\u037e;2\n"),
        ("asked.json", '[{"note": "a\\n\u0303b", "n": 1}, {"note": "c", "n": 2}]'),
    ],
)
def test_letters_are_composed_only_once_the_cells_are_apart(make_evo, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")

    assert make_evo(tmp_path / name).ask("total n").df.iloc[0, 0] == 3
