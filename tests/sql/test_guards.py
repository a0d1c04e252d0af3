"""Nothing writes and nothing reads outside the sources, at either layer."""

import _thread
import threading

import duckdb
import pandas as pd
import pytest

from evo_jupyter import Evo, EvoError
from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.reading import Conventions
from kernel_tools.sql.query import prepare
from kernel_tools.sql.run import run

ESCAPES = [
    "DELETE FROM t",
    "DROP TABLE t",
    "UPDATE t SET n = 0",
    "INSERT INTO t VALUES (9)",
    "CREATE TABLE u AS SELECT 1",
    "SELECT * FROM t; DROP TABLE t",
    "SELECT * FROM t) AS a; DROP TABLE t; SELECT * FROM (SELECT 1",
    "SELECT * INTO u FROM t",
    "COPY t TO 'out.csv'",
    "WITH w AS (COPY t TO 'out.csv') SELECT * FROM t",
    "WITH w AS (DELETE FROM t RETURNING *) SELECT * FROM w",
    "ATTACH 'out.db' AS other",
    "VACUUM INTO 'out.db'",
    "PRAGMA user_version = 5",
    "SET enable_external_access = true",
    "INSTALL httpfs",
    "SELECT * FROM 'secret.csv'",
    "SELECT * FROM read_csv('secret.csv')",
    "SELECT * FROM t, LATERAL read_text('secret.csv')",
    "SELECT (SELECT content FROM read_text('secret.csv')) FROM t",
    "SELECT * FROM t, glob('*')",
    "SELECT load_extension('out') FROM t",
]
OUTSIDE_THE_CATALOG = [
    "SELECT * FROM t, sqlite_master",
    "SELECT * FROM t, information_schema.tables",
    "SELECT * FROM t, duckdb_settings()",
    "SELECT current_setting('home_directory') FROM t",
    "WITH a AS (SELECT * FROM sqlite_master), sqlite_master AS (SELECT 1) SELECT * FROM a, t",
    "SELECT repeat('x', 2000000000) FROM t",
    "SELECT 42",
]
ENDLESS = (
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT MAX(r.n) FROM r, t"
)


@pytest.fixture(params=["frame", "csv", "sqlite", "duckdb"])
def table(request, tmp_path, make_sqlite):
    (tmp_path / "secret.csv").write_text("marker\n1\n")
    script = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2)"
    source = pd.DataFrame({"n": [1, 2]})
    if request.param == "csv":
        source.to_csv(source := tmp_path / "t.csv", index=False)
    elif request.param == "sqlite":
        source = make_sqlite(script)
    elif request.param == "duckdb":
        with duckdb.connect(source := tmp_path / "data.duckdb") as connection:
            connection.execute(script)
    catalog = Catalog({}, timeout=30)
    catalog.connect(source, "t", Conventions())
    yield catalog.tables[0]
    catalog.release()


def total(table):
    return run(prepare("SELECT SUM(n) FROM t", [table]))[0][0].as_py()


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_guard_refuses(table):
    for sql in ESCAPES + OUTSIDE_THE_CATALOG:
        with pytest.raises(QueryError):
            prepare(sql, [table])


def test_the_engine_refuses_without_the_guard(table, tmp_path):
    before = files(tmp_path)

    for sql in ESCAPES:
        with pytest.raises(QueryError):
            table.engine.fetch(sql, {table: table.columns}, 10)

    assert files(tmp_path) == before
    assert total(table) == 3


def test_ordinary_queries_pass(table):
    sql = """
        -- a comment
        WITH big AS (SELECT n FROM t WHERE n > 1), t2 AS (SELECT * FROM big)
        SELECT a.n, 'DROP TABLE t;' AS text FROM t AS a JOIN t2 USING (n) ORDER BY 1;
    """
    assert run(prepare(sql, [table])).to_pylist() == [{"n": 2, "text": "DROP TABLE t;"}]


def test_a_runaway_query_times_out_and_the_next_one_works(table):
    query = prepare(ENDLESS, [table])
    table.engine.timeout = 0.2

    with pytest.raises(QueryTimeoutError, match="EVO_TIMEOUT"):
        run(query)

    table.engine.timeout = 30
    assert total(table) == 3


def test_the_stop_button_ends_a_query(table):
    query, threads = prepare(ENDLESS, [table]), set(threading.enumerate())
    threading.Timer(0.2, _thread.interrupt_main).start()

    with pytest.raises(KeyboardInterrupt):
        run(query)

    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()
    assert total(table) == 3


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon"])
def test_a_time_limit_must_be_above_zero(seconds, tmp_path, monkeypatch):
    monkeypatch.setenv("EVO_TIMEOUT", seconds)
    with pytest.raises(EvoError, match="EVO_TIMEOUT must be a number of seconds above zero"):
        Evo(tmp_path)


def test_the_engine_no_longer_sees_the_table_of_the_query_before():
    catalog = Catalog({"a": pd.DataFrame({"x": [1]}), "b": pd.DataFrame({"y": [2]})}, 60)
    catalog.refresh()
    run(prepare("SELECT x FROM a", catalog.tables))
    b = catalog.tables[1]
    with pytest.raises(QueryError, match="name a does not exist"):
        b.engine.fetch("SELECT * FROM a, b", {b: ["y"]}, 1)
