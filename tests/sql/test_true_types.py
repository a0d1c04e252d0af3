"""Numbers and dates that a database stores as text, or beside blanks."""

import duckdb
import pytest

from kernel_tools.errors import QueryError, SourceError
from kernel_tools.sources import database, profile
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.reading import Conventions
from kernel_tools.sql.query import prepare
from kernel_tools.sql.run import run

SCRIPT = """
CREATE TABLE t (score TEXT, zip TEXT, seen TEXT);
INSERT INTO t VALUES ('8', '01234', '2025-02-01'), ('10', '20001', ''), ('', '00777', '2025-01-05'),
    ('N/A', '20001', NULL), ('6', NULL, '2025-03-09');
"""


def query(source, sql):
    catalog = Catalog({}, timeout=30)
    catalog.connect(source, None, Conventions())
    try:
        return [list(row.values()) for row in run(prepare(sql, catalog.tables)).to_pylist()]
    finally:
        catalog.release()


@pytest.fixture(params=["sqlite", "duckdb"])
def source(request, tmp_path, make_sqlite):
    if request.param == "sqlite":
        return make_sqlite(SCRIPT)
    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        connection.execute(SCRIPT)
    return tmp_path / "data.duckdb"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT AVG(score), MAX(score), COUNT(score) FROM t", [[8, 10, 3]]),
        ("SELECT COUNT(*) FROM t WHERE score > 7", [[2]]),
        ("SELECT score FROM t WHERE score > 0 ORDER BY score", [["6"], ["8"], ["10"]]),
        ("SELECT score AS s FROM t WHERE score > 0 ORDER BY s", [[6], [8], [10]]),
        ("SELECT score FROM t WHERE score > 0 ORDER BY 1 DESC", [[10], [8], [6]]),
        ("WITH a AS (SELECT score AS s FROM t) SELECT AVG(s) FROM a", [[8]]),
        ("SELECT AVG(score) FROM (SELECT * FROM t)", [[8]]),
        ("SELECT CAST(MIN(seen) AS TEXT) FROM t", [["2025-01-05"]]),
        ("SELECT MIN(zip) FROM t", [["00777"]]),
    ],
)
def test_any_query_reads_the_true_type(source, sql, expected):
    assert query(source, sql) == expected


def test_a_stray_word_among_numbers_is_named_even_beyond_the_sample(make_sqlite, monkeypatch):
    for module in (database, profile):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 2)
    source = make_sqlite("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2), (3), ('ten')")

    with pytest.raises(SourceError, match=r"t\.n holds 'ten'"):
        query(source, "SELECT SUM(n) FROM t")


def test_sqlite_does_not_turn_a_misspelt_column_into_text(make_sqlite):
    source = make_sqlite(SCRIPT)

    assert query(source, 'SELECT COUNT(*) FROM t WHERE zip = "20001"') == [[2]]
    with pytest.raises(QueryError, match="no column scroe"):
        query(source, 'SELECT "scroe" FROM t')
