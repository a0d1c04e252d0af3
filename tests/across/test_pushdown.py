"""Whatever is pushed down, the result is that of one DuckDB which holds every table."""

import os
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import islice

import duckdb
import pytest

from kernel_tools.errors import QueryError
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.reading import Conventions
from kernel_tools.sql.across import staging, transfer
from kernel_tools.sql.query import prepare
from kernel_tools.sql.run import run
from tests.across.random_queries import Queries, literal, table

QUERIES = int(os.environ.get("TEST_ACROSS_QUERIES", "30"))
TABLES = {"here": table(1, rows=5), "one": table(2), "two": table(3, rows=30)}
# Each ignores case, and some also accents, trailing spaces or digits.
TYPES = {
    "sqlite": ("TEXT COLLATE NOCASE", "REAL", "TEXT"),
    "duckdb": ("TEXT COLLATE NOCASE.NOACCENT", "DOUBLE", "TIMESTAMP"),
    "postgres": ('TEXT COLLATE "und-x-icu"', "REAL", "TIMESTAMP"),
    "mariadb": ("VARCHAR(9) CHARACTER SET utf8mb4", "FLOAT", "DATETIME"),
}
# Mistakes that few random queries would show.
TRAPS = [
    "SELECT here.k, one.d FROM here LEFT JOIN one ON one.k = here.k WHERE one.s IS NULL",
    "SELECT two.k FROM here, two WHERE two.s = 'Zürich' OR two.s IN ('Zürich', 'none')",
    "SELECT k FROM here WHERE NOT k IN (SELECT k FROM one WHERE k IS NULL OR k > 9)",
    "SELECT one.k FROM here, one WHERE one.s <> 'a' AND one.f = 1.1",
]


def script(kind):
    text, fraction, moment = TYPES[kind]
    sql = ""
    for name in ["one", "two"]:
        rows = (", ".join(map(literal, row.values())) for row in TABLES[name].to_pylist())
        sql += f"CREATE TABLE {name} (k INT, s {text}, f {fraction}, d DATE, t {moment});"
        values = f"INSERT INTO {name} VALUES ({'), ('.join(rows)});"
        sql += unicodedata.normalize("NFD", values) if name == "two" else values
    return sql.replace("\\", "\\\\") if kind == "mariadb" else sql


@pytest.fixture(params=TYPES)
def database(request, make_sqlite):
    sql = script(request.param)
    if request.param == "duckdb":
        with duckdb.connect("data.duckdb") as connection:
            connection.sql(sql)
        return "data.duckdb"
    return request.getfixturevalue(f"make_{request.param}")(sql)


@pytest.fixture
def compared(database):
    """Checks a query's result, and gives what was fetched for it."""
    catalog, reference = Catalog({"here": TABLES["here"]}, 60), duckdb.connect()
    catalog.connect(database, None, Conventions())
    for name, rows in TABLES.items():
        reference.register(name, rows)

    def compare(sql):
        query = prepare(sql, catalog.tables, "duckdb")
        assert _counted(run(query)) == _counted(reference.sql(sql).to_arrow_table()), sql
        return "".join(query.engine.transfers)

    yield compare
    catalog.close()


def test_random_queries(compared, monkeypatch):
    monkeypatch.setattr(staging, "SMALL_ROWS", 0)
    generated = iter(Queries(QUERIES, list(TABLES)).query, None)
    across = (sql for sql in generated if " here " in sql and (" one " in sql or " two " in sql))
    fetched = map(compared, [*TRAPS, *islice(across, QUERIES)])
    assert sum("filtered" in each for each in fetched) > QUERIES / 2


def test_random_totals(compared, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 0)
    queries, summed = Queries(QUERIES, list(TABLES)), 0
    for sql in (queries.total() for _ in range(QUERIES)):
        with suppress(transfer.TransferRefusedError):
            summed += "subtotals" in compared(sql)
    assert summed > QUERIES / 2
    joined = "FROM here JOIN two ON here.k = two.k"
    compared(f"SELECT here.s, ROUND(SUM(two.f), 4) AS f {joined} GROUP BY 1 ORDER BY f")
    compared("SELECT k, (SELECT COUNT(*) FROM two WHERE two.s = here.s) AS n FROM here")
    compared(f"SELECT COUNT(*) FILTER (WHERE two.s IN (SELECT s FROM here)) AS n {joined}")
    compared(f"SELECT SUM(two.k > 1) AS n, SUM(two.k > 1 AND two.f > 0) AS m {joined}")
    refused = ("MEDIAN(two.f)", "AVG(two.t)", "two.f", "SUM(two.f * RANDOM())", "COUNT(*) OVER ()")
    for output in refused:
        with pytest.raises(QueryError, match="limit of 0 rows"):
            compared(f"SELECT {output} {joined}")


def _counted(result):
    return Counter(tuple(row.values()) for row in result.to_pylist())
