"""Polars and Arrow frames, and pandas Series."""

import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.snapshots import of_polars

SALES = {"region": ["Zürich", "West", "Zu\u0308rich"], "amount": [1, 20, 300]}
MAKERS = {
    "pandas": pd.DataFrame,
    "series": lambda data: pd.DataFrame(data).set_index("region")["amount"],
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "table": pa.table,
    "batch": pa.record_batch,
}


@pytest.fixture
def namespace():
    return {}


@pytest.fixture
def value(make_evo, namespace):
    evo = make_evo(options={"namespace": namespace})
    return lambda question: evo.ask(question).df.iat[0, -1]


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_found_with_no_set_up(make, namespace, value):
    namespace["sales"] = make(SALES)
    assert value("total amount in Zürich") == 301
    namespace["sales"] = make(SALES | {"amount": [2, 0, 3]})
    assert value("total amount in Zürich") == 5


def test_a_bare_column_is_a_source_only_when_connected(make_evo):
    amounts = pd.Series([1, 2], name="amount")
    evo = make_evo(options={"namespace": {"amounts": amounts, "mask": amounts > 1}})
    assert evo.source_names() == []
    evo.connect(amounts)
    assert evo.ask("total amount").df.iat[0, 0] == 3


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("polars", "sales[0, 'amount'] = 5"),
        ("polars", "sales[0, 'region'] = 'North'"),
        ("polars", "sales.extend(sales.clone())"),
        ("polars", "sales.columns = ['region', 'cost']"),
        ("polars", "sales.replace_column(1, sales['amount'] * 2)"),
        ("series", "sales.iloc[0] = 5"),
        ("series", "sales.name = 'cost'"),
    ],
)
def test_edits_are_seen_and_nothing_else_counts_as_one(kind, edit):
    namespace = {"sales": MAKERS[kind](SALES)}
    catalog, seen = Catalog(namespace, 60), []
    for step in ["", "", edit, ""]:
        exec(step, {}, namespace)
        catalog.refresh()
        seen.append(catalog["sales"])
    assert seen[0] is seen[1] is not seen[2] is seen[3]
    assert seen[0].column("amount").values.to_pylist() == [1, 20, 300]


def test_every_polars_type():
    noon = datetime(2024, 1, 1, 12)
    given = {
        "category": (pl.Series(["a"], dtype=pl.Categorical), "a"),
        "enum": (pl.Series(["a"], dtype=pl.Enum(["b", "a"])), "a"),
        "small": (pl.Series([200], dtype=pl.UInt8), 200),
        "wide": (pl.Series([5], dtype=pl.Int128), 5),
        "nan": (pl.Series([float("nan")]), None),
        "decimal": (pl.Series([Decimal("1.10")]), Decimal("1.10")),
        "zoned": (pl.Series([noon]).dt.replace_time_zone("Asia/Shanghai"), noon),
        "text date": (pl.Series(["2024-01-31"]), date(2024, 1, 31)),
        "time": (pl.Series([time(9)]), time(9)),
        "wait": (pl.Series([timedelta(hours=1)]), timedelta(hours=1)),
        "list": (pl.Series([["a"]]), ["a"]),
        "struct": (pl.Series([{"a": 1}]), {"a": 1}),
        "object": (pl.Series([1 + 2j], dtype=pl.Object), "(1+2j)"),
        "nothing": (pl.Series([None]), None),
    }
    catalog = Catalog({"t": pl.DataFrame({name: pair[0] for name, pair in given.items()})}, 60)
    catalog.refresh()
    table = catalog["t"]
    row = table.engine.fetch("FROM t", {table: table.columns}, 1).to_pylist()[0]
    assert row.pop("wait").nanoseconds == 3600 * 10**9
    assert row == {name: pair[1] for name, pair in given.items() if name != "wait"}
    catalog.refresh()
    assert catalog["t"] is table


def test_a_lazy_frame_runs_once_and_again_when_its_file_changes(namespace, value, tmp_path):
    runs = []
    (tmp_path / "a.csv").write_text("amount\n1\n2\n")
    counted = pl.col("amount").map_batches(lambda s: runs.append(1) or s, pl.Int64)
    namespace["sales"] = pl.scan_csv(tmp_path / "a.csv").select(counted)

    assert (value("total amount"), value("highest amount"), len(runs)) == (3, 2, 1)
    (tmp_path / "a.csv").write_text("amount\n1\n2\n40\n")
    assert value("total amount") == 43


def test_a_lazy_frame_over_large_files_is_read_on_demand(tmp_path, monkeypatch):
    monkeypatch.setattr(of_polars, "_MAX_BYTES_READ_UNASKED", 1)
    (tmp_path / "a.csv").write_text("km\n1\n2\n")
    catalog = Catalog({"sales": pl.LazyFrame(SALES), "trips": pl.scan_csv("a.csv")}, 60)
    catalog.refresh()
    assert [table.on_demand for table in catalog.tables] == [False, True]


def test_a_lazy_frame_that_fails_or_is_too_large(namespace, value, monkeypatch):
    namespace["sales"] = pl.LazyFrame(SALES).select("amount", "nope")
    with pytest.raises(SourceError, match=r"LazyFrame sales.*nope"):
        value("total amount")
    monkeypatch.setattr(of_polars, "MAX_LAZY_VALUES", 4)
    namespace["sales"] = pl.LazyFrame(SALES)
    with pytest.raises(SourceError, match="limit of 4 values"):
        value("total amount")


def test_polars_is_not_imported():
    script = (
        "import sys, pyarrow\n"
        "from kernel_tools.sources.catalog import Catalog\n"
        "catalog = Catalog({'sales': pyarrow.table({'amount': [1, 2]})}, 60)\n"
        "catalog.refresh()\n"
        "assert catalog['sales'].profile.rows == 2 and 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
