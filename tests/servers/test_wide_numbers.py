"""Whole numbers keep every digit, whatever type holds them."""

from decimal import Decimal

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from kernel_tools.errors import SourceError
from tests.servers.asking import rows, value


@pytest.fixture
def make_duckdb():
    return lambda script: duckdb.connect().execute(script)


@pytest.mark.parametrize(
    ("engine", "kind", "large"),
    [
        ("duckdb", "UHUGEINT", 2**128 - 5),
        ("duckdb", "UHUGEINT", 2**60 + 1),
        ("duckdb", "HUGEINT", 2**127 - 5),
        ("duckdb", "BIGNUM", 10**50 + 1),
        ("postgres", "NUMERIC", 10**50 + 1),
        ("postgres", "BIGINT", 2**63 - 1),
        ("mariadb", "BIGINT UNSIGNED", 2**64 - 1),
        ("mariadb", "DECIMAL(65, 0)", 10**60 + 1),
        ("mariadb", "BIT(64)", 2**64 - 1),
    ],
)
def test_in_a_database(make_evo, request, engine, kind, large):
    written = f"'{large}'" if engine == "duckdb" else large
    script = f"CREATE TABLE loans (amount {kind}); INSERT INTO loans VALUES (3), (NULL);"
    script += f"INSERT INTO loans VALUES ({written})"
    evo = make_evo(request.getfixturevalue(f"make_{engine}")(script))

    assert value(evo, "highest amount") == large
    assert value(evo, "total amount") == large + 3


def test_in_arrow(make_evo):
    amounts = pa.array([Decimal(2**60 + 1), Decimal(2)], pa.decimal256(50, 0))

    assert value(make_evo(loans=pa.table({"amount": amounts})), "total amount") == 2**60 + 3


def test_across_sources(make_evo, make_duckdb):
    loans = make_duckdb(f"""CREATE TABLE loans AS
        SELECT 1 AS shop_id, {2**70 + 1}::UHUGEINT AS amount, '{2**128 - 5}'::UHUGEINT AS fee""")
    evo = make_evo(loans, shops=pd.DataFrame({"shop_id": [1, 2], "city": ["Oslo", "Lima"]}))

    assert rows(evo, "total amount by city") == {("Oslo", 2**70 + 1)}
    with pytest.raises(SourceError, match="more than 38 digits"):
        evo.ask("highest fee by city")


def test_a_product_of_narrow_columns(make_evo, make_postgres, spark):
    sales = "SELECT CAST(300 AS SMALLINT) AS quantity, CAST(20000000 AS INT) AS price"
    session = spark.newSession()
    # It would then wrap round without a word.
    session.conf.set("spark.sql.ansi.enabled", "false")
    session.sql(sales).createTempView("sales")
    for source in (make_postgres(f"CREATE TABLE sales AS {sales}"), session):
        evo = make_evo(source)
        evo.define("takings", "SUM(quantity * price)")

        assert value(evo, "takings") == 6_000_000_000
