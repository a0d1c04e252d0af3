"""Files, folders and database files as sources."""

import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.errors import SourceError

ORDERS = pd.DataFrame({"order_id": [1, 2, 3], "customer_id": [1, 1, 2], "amount": [5, 10, 20]})
CUSTOMERS = pd.DataFrame({"customer_id": [1, 2], "country": ["Peru", "Chile"]})


def value(evo, question, **options):
    answer = evo.ask(question, **options)
    assert answer.status == "answered", answer
    return answer.df.iat[0, -1]


def test_a_folder_joins_its_files_and_a_frame(make_evo, tmp_path):
    (tmp_path / "shop/deep").mkdir(parents=True)
    ORDERS.to_parquet(tmp_path / "shop/deep/orders.parquet")
    (tmp_path / "shop/broken.csv").write_bytes(b"")
    evo = make_evo(customers=CUSTOMERS)

    connected = evo.connect(tmp_path / "shop")

    assert connected.tables == ["orders"]
    assert "broken.csv" in connected.notes[0]
    assert value(evo, "total amount in Peru") == 15


def test_parquet_written_in_parts_is_one_table(make_evo, tmp_path):
    ORDERS.to_parquet(tmp_path / "orders", partition_cols=["customer_id"])
    evo = make_evo(tmp_path / "orders")

    assert value(evo, "total amount") == 35
    assert value(evo, "total amount where customer id is 2") == 20


def test_a_changed_file_is_read_again_and_a_missing_one_is_an_error(make_evo, tmp_path):
    path = tmp_path / "orders.csv"
    ORDERS.to_csv(path, index=False)
    evo = make_evo(path)
    assert value(evo, "total amount") == 35

    ORDERS.head(2).to_csv(path, index=False)
    assert value(evo, "total amount") == 15

    path.unlink()
    with pytest.raises(SourceError, match=r"orders\.csv"):
        evo.ask("total amount")


def test_an_ambiguous_column_stops_only_the_questions_that_use_it(make_evo, tmp_path):
    (tmp_path / "visits.csv").write_text("day,amount\n01/02/2025,1\n03/02/2025,20\n")
    evo = make_evo(tmp_path / "visits.csv")

    assert value(evo, "total amount") == 21
    for question in ("total amount in February 2025", "latest day", "total amount by month"):
        with pytest.raises(SourceError, match="dayfirst"):
            evo.ask(question)

    evo.connect(tmp_path / "visits.csv", dayfirst=True)
    assert value(evo, "total amount in February 2025") == 21


def test_rows_set_aside_are_noted_with_the_answer(make_evo, tmp_path):
    (tmp_path / "costs.csv").write_text("item,cost\npens,2\nink,5\nTotal,7\n")

    answer = make_evo(tmp_path / "costs.csv").ask("total cost")

    assert answer.df.iat[0, 0] == 7
    assert "total row" in answer.notes[0]


def test_sqlite_writes_by_others_are_seen(make_evo, make_sqlite):
    path = make_sqlite("PRAGMA journal_mode = WAL; CREATE TABLE pets (kind TEXT)")
    evo = make_evo(path)
    assert value(evo, "how many pets") == 0

    with closing(sqlite3.connect(path)) as writer:
        writer.execute("INSERT INTO pets VALUES ('cat')")
        writer.commit()
        assert value(evo, "how many pets are cats") == 1


def test_duckdb_schemas_comments_and_keys(make_evo, tmp_path):
    with duckdb.connect(path := tmp_path / "warehouse.duckdb") as connection:
        connection.execute("""
            CREATE TABLE sites (id INTEGER PRIMARY KEY, town TEXT);
            CREATE TABLE meters (at_site INTEGER REFERENCES sites (id), x1 DECIMAL(9, 2));
            COMMENT ON COLUMN meters.x1 IS 'Energy used';
            CREATE SCHEMA old; CREATE TABLE old.meters (reading INTEGER);
            INSERT INTO sites VALUES (1, 'Bath'); INSERT INTO meters VALUES (1, 1.10), (1, 2.25);
            INSERT INTO old.meters VALUES (7);
        """)
    evo = make_evo(path)

    assert value(evo, "total energy used in Bath") == 3.35
    assert value(evo, "total reading", on="old.meters") == 7
    with duckdb.connect(path) as owner:
        assert owner.execute("DELETE FROM old.meters").fetchone() == (1,)


def test_a_frame_and_a_table_with_one_name_are_told_apart(make_evo, make_sqlite):
    path = make_sqlite("CREATE TABLE orders (amount INTEGER); INSERT INTO orders VALUES (99)")
    evo = make_evo(path, options={"namespace": {"orders": ORDERS}})

    assert evo.ask("total amount of orders").status == "ambiguous"
    assert value(evo, "total amount", on="data") == 99
    assert value(evo, "total amount", on="orders") == 35


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "database_description/t.csv",
            "original_column_name,column_description\nv7,Boiler pressure\n",
        ),
        ("data_dictionary.csv", "table,column,description\nt,v7,Boiler pressure\n"),
        ("notes.json", '{"t": [{"column_name": "v7", "description": "Boiler pressure"}]}'),
    ],
)
def test_description_files_name_cryptic_columns(make_evo, make_sqlite, tmp_path, name, content):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    evo = make_evo(make_sqlite("CREATE TABLE t (v7 REAL); INSERT INTO t VALUES (1), (3)"))
    if name == "notes.json":
        assert evo.ask("average boiler pressure").status == "unknown"
        evo.connect(tmp_path / name)

    assert value(evo, "average boiler pressure") == 2


def test_comments_in_a_sqlite_schema_are_taken_in(make_evo, make_sqlite):
    path = make_sqlite("CREATE TABLE t (\n v7 REAL -- Boiler pressure\n); INSERT INTO t VALUES (4)")

    assert value(make_evo(path), "average boiler pressure") == 4


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.csv", "no file or folder"),
        ("notes.bin", "not a kind of file"),
        ("cut.sqlite", r"Cannot read cut\.sqlite"),
        (42, "Cannot connect"),
        ("dbname=shop user=me password=hunter2", "that address"),
    ],
)
def test_bad_sources_get_a_clear_error(make_evo, tmp_path, source, message):
    (tmp_path / "notes.bin").write_bytes(b"\x00\x01")
    (tmp_path / "cut.sqlite").write_bytes(b"SQLite format 3\0" + b"\xff" * 200)

    with pytest.raises(SourceError, match=message) as raised:
        make_evo(source)

    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "path", ["a\0.csv", "\ud800.csv", "a" * 5_000, "~nobody-at-all/a.csv"], ids=range(4)
)
def test_an_impossible_path_is_a_source_error(path, tmp_path):
    with pytest.raises(SourceError, match="That path"):
        Evo(tmp_path).connect(path)
