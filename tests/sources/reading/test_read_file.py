import gzip
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading import Conventions, packing
from kernel_tools.sources.reading.files import is_table_file, read_file

CLEAN = "name,city,amount\nJosé,Málaga,1200.5\nZoë,Köln,30\n"
TABLE = {"name": ["José", "Zoë"], "city": ["Málaga", "Köln"], "amount": [1200.5, 30.0]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **said):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / name, Conventions(**said))

    return read


SAME = {
    **{name: CLEAN.encode(name) for name in ["utf-8", "utf-8-sig", "utf-16"]},
    **{repr(mark): CLEAN.replace(",", mark) for mark in [";", "\t", "|", " , "]},
    **{repr(end): CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n", ",\n", "\n,,\n"]},
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "european": CLEAN.replace(",", ";").replace("1200.5", "1.200,50 €"),
    "quoted after spaces": CLEAN.replace(",1200.5", ', "1,200.5"'),
    "blank column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "separator after rows": CLEAN.replace(".5\n", ".5,\n").replace("30\n", "30,\n"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "wide digits": CLEAN.replace("1200.5", "１２００．５"),
    "padded with nul": CLEAN.replace("Köln", "Köln\0"),
    "no last line end": CLEAN.strip(),
}
SET_ASIDE = {
    "windows encoding": (CLEAN.encode("cp1252"), "Read as"),
    "title": ("Sales report\n\n" + CLEAN, "Sales report"),
    "padded title": ("Sales report,,\nPeriod:,2024,\n,,\n" + CLEAN, "Period"),
    "title with a comma": ("Sales, first quarter\n" + CLEAN, "first quarter"),
    "units": (CLEAN.replace("José", ",-,EUR\nJosé"), "row of units"),
    "headings over the header": ("Who,,Figures\n" + CLEAN, "Figures"),
    "comment": ("# one, two, three, four\n" + CLEAN, "one"),
    "total": (CLEAN + "Total,,1230.5\n", "1230.5"),
    "rounded total": (CLEAN + "TOTAL,all,1231\n", "1231"),
    "stale total": (CLEAN + "Total,,1500\n", "1500"),
    "short total": (CLEAN + "Total,1230.5\n", "1230.5"),
    "unlabelled total": (CLEAN + ",,1230.5\n", "1230.5"),
    "total on top": (CLEAN.replace("José", "Total,,1230.5\nJosé"), "1230.5"),
    "total and average": (CLEAN + "Total,,1230.5\nAverage,,615.25\n", "Average"),
    "subtotals": (
        CLEAN.replace("Zoë", "José Total,,1200.5\nZoë") + "Zoë Total,,30\nGrand Total,,1230.5\n",
        "José Total",
    ),
    "footer": (CLEAN + "\nAll amounts in euros\n(2 rows)\n", "All amounts"),
    "padded footer": (CLEAN + ",,\nAll amounts in euros,,\nSource: ledger,,\n", "ledger"),
    "repeated header": (CLEAN.replace("Zoë", "name,city,amount\nZoë"), "repeated header"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_as_the_clean_file(read, content):
    data = read(content)
    assert (data.table.to_pydict(), data.doubts, data.notes) == (TABLE, {}, [])


@pytest.mark.parametrize(("content", "noted"), SET_ASIDE.values(), ids=SET_ASIDE)
def test_what_is_set_aside_is_noted(read, content, noted):
    data = read(content)
    assert (data.table.to_pydict(), data.doubts) == (TABLE, {})
    assert noted in " ".join(data.notes)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "Total,Paris,50\n",
        CLEAN + "Total,,50\n",
        CLEAN + "Total Wine,,5000\n",
        CLEAN + "Anna van Dyke,,\n",
        CLEAN + ",,7\n",
        CLEAN + "Average,Paris,7\n",
        "id,firm,n\n1,Shell,5\n2,BP,9\n3,Total,7\n",
        "id,kind,n\n1,a,5\n2,b,9\n3,Subtotal,7\n",
        "field,label,kind\nnet,Net,money\ngross,Grand Total,money\ntax,Tax,money\n",
        "id,note,n\n1,a,5\n2,b,9\n,Source: web,\n3,c,1\n",
        "a,b,c\nx,,\ny,1,2\n",
        "unit,n\nkg,\nm,5\n",
        "a,,c\nx,y,z\nu,v,w\n",
    ],
)
def test_real_rows_are_kept(read, content):
    assert len(read(content).table) == content.count("\n") - 1


SHAPES = [
    ('a,b\n1,"x\r\n""y"""\n2,5" nail\n', {"a": [1, 2], "b": ['x\n"y"', '5" nail']}),
    (" a ,a,A,\n1,2,3,4\n", {"a": [1], "a_2": [2], "A_3": [3], "column_4": [4]}),
    (",n\nx,1\n", {"column_1": ["x"], "n": [1]}),
    ("x,1\ny,2\n", {"column_1": ["x", "y"], "column_2": [1, 2]}),
    ("region,2023,2024\nx,1,2\n", {"region": ["x"], "2023": [1], "2024": [2]}),
    ("a,b\n", {"a": [], "b": []}),
    ("amount\n1,5\n2,25\n", {"amount": [1.5, 2.25]}),
    ("name\nAnn\nLee, Bo\nCy\n", {"name": ["Ann", "Lee, Bo", "Cy"]}),
    ("a,tags\n1,x;y;z\n2,u;v;w\n", {"a": [1, 2], "tags": ["x;y;z", "u;v;w"]}),
    ("a,b\n1.234,NA\n", {"a": [1.234], "b": ["NA"]}),
    ("a;b\n12.500;0,5\n", {"a": [12500], "b": [0.5]}),
    ("a;b\n12.500;0.5\n", {"a": [12.5], "b": [0.5]}),
    ("a,b\n01/02/2024,13/02/2024\n", {"a": [date(2024, 2, 1)], "b": [date(2024, 2, 13)]}),
    (
        "a;n;r\nx;500;0,5\ny;12.500;1\nSumme;13.000;\n",
        {"a": ["x", "y"], "n": [500, 12500], "r": [0.5, 1]},
    ),
    (
        "order_date,sales_to_date\n45322,45322\n",
        {"order_date": [date(2024, 1, 31)], "sales_to_date": [45322]},
    ),
    (
        "date_shipped,paid_dt\n45322,45322\n",
        {"date_shipped": [date(2024, 1, 31)], "paid_dt": [date(2024, 1, 31)]},
    ),
    ("created_at,n\n45322.75,1\n", {"created_at": [datetime(2024, 1, 31, 18)], "n": [1]}),
    (
        "r,Sales,,Cost,\n,Q1,Q2,Q1,Q2\nx,1,2,3,4\n",
        {"r": ["x"], "Sales Q1": [1], "Sales Q2": [2], "Cost Q1": [3], "Cost Q2": [4]},
    ),
    ("id,n\n1,5\n2,6\nTotal,99\n", {"id": [1, 2], "n": [5, 6]}),
]


@pytest.mark.parametrize(("content", "expected"), SHAPES)
def test_shapes(read, content, expected):
    data = read(content)
    assert (data.table.to_pydict(), data.doubts) == (expected, {})


def test_ambiguous_number_waits_for_the_user(read):
    content = "a;b\n1.234;x\n"
    assert all(part in read(content).doubts["a"].doubt for part in ["1.234 or 1234", "--decimal ,"])
    assert read(content, decimal=",").table["a"].to_pylist() == [1234]


def test_type_that_changes_late(read):
    table = read("a,b\n" + "1,2\n" * 200_000 + "1.6,00123\n").table
    assert table[-1:].to_pylist() == [{"a": 1.6, "b": "00123"}]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", " \n,,\n", "empty"),
        ("a.csv", "sep=;\n", "empty"),
        ("a.csv", bytes(range(256)) * 4, "binary"),
        ("a.csv", CLEAN + "Bo,Rome\n", "line 4 has 2 cell"),
        ("a.csv", CLEAN + "Bo", "line 4 has 1 cell"),
        ("a.csv", "Title\n\n" + CLEAN + "Lee, Bo,Rome,1\n", "line 6 has 4 cell"),
        ("a.csv", "a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cell"),
        ("a.csv", 'a,b\n1,"x\n2,y\n', "line 2 has a quote"),
        ("a.csv", 'a,b\n1,"x\n2,"y\n3,z\n', "line 2 has a quote"),
        ("a.csv", '"a,b\n1,2\n', "line 1 has a quote"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "ended before"),
        ("a.csv", CLEAN + "\nteam,lead,goal\nA,Bo,5\n", "another table starts near line 4"),
        ("a.parquet", CLEAN, "Parquet"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_broken_files_name_the_cause(read, name, content, cause):
    with pytest.raises(SourceError, match=f"{name}.*{cause}"):
        read(content, name)


def test_limit_applies_after_decompression(read, monkeypatch):
    assert read(gzip.compress(CLEAN.encode()), "a.csv.gz").table.to_pydict() == TABLE
    monkeypatch.setattr(packing, "MAX_BYTES", 1000)
    with pytest.raises(SourceError, match="limit"):
        read(gzip.compress(CLEAN.encode() * 100), "a.csv.gz")


def test_parquet_from_pandas(tmp_path):
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2024-01"], freq="M"),
            "at": pd.DatetimeIndex(["2024-01-31 23:30"], tz="Asia/Shanghai"),
            "kind": pd.Categorical(["a"]),
            "band": pd.interval_range(0, 1),
            "price": ["$5"],
        }
    )
    row = {"month": date(2024, 1, 1), "at": datetime(2024, 1, 31, 23, 30), "kind": "a"}
    for saved in [frame.set_axis([7]), frame.set_index(["month", "at"]), frame.set_index("kind")]:
        saved.to_parquet(tmp_path / "a.parquet", index=True)
        table = read_file(tmp_path / "a.parquet", Conventions()).table
        assert table.to_pylist() == [{**row, "band": "(0, 1]", "price": 5}]


def test_parquet_from_elsewhere(tmp_path):
    columns = {"id": [2**60 + 1, None], "x": [float("nan"), 1.0], "s": [{"a": 1}, None]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    table = read_file(tmp_path / "a.parquet", Conventions()).table
    assert table.to_pydict() == {**columns, "x": [None, 1.0]}


def test_is_table_file():
    names = ["a.CSV", "a.tsv.gz", "a.parquet", "a.png", "a.gz"]
    assert [is_table_file(Path(name)) for name in names] == [True, True, True, False, False]


@pytest.mark.parametrize("late", ["007", "-07", "5.", "1-2", "1/2", "-", "1" * 20, "1.2.3"])
@pytest.mark.parametrize("usual", ["12", "-0.5"])
def test_a_late_cell_that_only_looks_plain_is_not_taken_for_a_number(read, usual, late):
    table = read("k,x\n" + f"a,{usual}\n" * 999 + f"a,{late}\n").table
    assert table["x"][-1].as_py() == (None if late == "-" else late)
