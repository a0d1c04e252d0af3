"""One question on a DataFrame, a file and a database table."""

from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from evo_jupyter.builder import joins
from kernel_tools.errors import QueryError, SourceError
from kernel_tools.sql.across import staging, transfer
from tests.scripted_model import ScriptedModel, answer

ORDERS = [
    (1, 1, "A-1", "2024-01-10", 10),
    (2, 1, "A-1", "2024-02-10", 20),
    (3, 1, "B-2", "2024-03-10", 30),
    (4, 1, "B-2", "2024-03-20", 40),
    (5, 2, "A-1", "2025-03-01", 500),
    (6, 3, "B-2", "2025-04-10", 600),
]
SCRIPT = f"""
CREATE TABLE orders (
  order_id INT PRIMARY KEY, customer_id INT, sku VARCHAR(9), order_date DATE, amount INT);
INSERT INTO orders VALUES {", ".join(map(str, ORDERS))};
"""
CUSTOMERS = pd.DataFrame(
    {
        "customer_id": [1, 2, 3, 4],
        "name": ["Ann", "Bo", "Cy", "Di"],
        "segment": ["Retail", "Trade", "Trade", "Retail"],
    }
)


@pytest.fixture
def shop(make_evo):
    def make(database, **options):
        Path("products.csv").write_text("sku;category\nA-1;Tools\nB-2;Toys\n")
        namespace = {"customers": CUSTOMERS.copy()}
        return make_evo(database, "products.csv", options={"namespace": namespace, **options})

    return make


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb", "spark"])
def database(request):
    if request.param == "spark":
        spark = request.getfixturevalue("spark")
        values = ", ".join(f"({a}, {b}, '{c}', DATE '{d}', {e})" for a, b, c, d, e in ORDERS)
        names = "order_id, customer_id, sku, order_date, amount"
        spark.sql(f"CREATE TEMP VIEW orders AS VALUES {values} AS t({names})")
        request.addfinalizer(lambda: spark.catalog.dropTempView("orders"))
        return spark
    if request.param == "duckdb":
        with duckdb.connect("shop.duckdb") as connection:
            connection.sql(SCRIPT)
        return "shop.duckdb"
    return request.getfixturevalue(f"make_{request.param}")(SCRIPT)


def rows(answer):
    assert answer.status == "answered", answer
    return sorted(map(tuple, answer.df.to_numpy().tolist()))


def fetched(answer):
    return [step.output for step in answer.trace if step.tool == "execute_sql"][-1]


def test_a_frame_a_file_and_a_table_with_their_signals(shop, database):
    evo = shop(database)

    split = evo.ask("total amount of orders by segment and category in 2025")
    assert rows(split) == [("Trade", "Tools", 500), ("Trade", "Toys", 600)]
    assert "2 × 4 of orders" in fetched(split) and "filtered there on order_date" in fetched(split)
    assert split.freshness.as_of == date(2025, 4, 10)

    top = evo.ask("Which customer has the most orders?").activity[0]
    assert (top.name, top.count, top.stale) == ("Ann", 4, True)


def test_only_the_rows_of_wanted_keys_are_fetched_and_too_many_are_summed_or_refused(
    shop, make_sqlite, monkeypatch
):
    monkeypatch.setattr(staging, "SMALL_ROWS", 0)
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    monkeypatch.setattr(joins, "MAX_KEYS", 3)
    monkeypatch.setattr(joins, "_MAX_ROWS_FETCHED", 3)
    evo = shop(make_sqlite(SCRIPT))

    trade = evo.ask("total amount of orders for the Trade segment")
    assert rows(trade) == [(1100,)] and "2 × 2 of orders" in fetched(trade)
    split = evo.ask("average amount of orders by segment")
    assert rows(split) == [("Retail", 25), ("Trade", 550)] and "subtotals" in fetched(split)
    with pytest.raises(QueryError, match="limit of 3 rows of orders"):
        evo.ask("median amount of orders by segment")


def test_a_short_list_joins_a_table_too_large_to_fetch(make_evo, make_sqlite, monkeypatch):
    monkeypatch.setattr(staging, "SMALL_ROWS", 0)
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    monkeypatch.setattr(joins, "MAX_KEYS", 3)
    monkeypatch.setattr(joins, "_MAX_ROWS_FETCHED", 3)
    evo = make_evo(make_sqlite(SCRIPT), customers=CUSTOMERS[2:])

    assert rows(evo.ask("total amount of orders by segment")) == [("Trade", 600)]


def test_another_source_takes_no_join_from_a_database(make_evo, make_sqlite):
    own = "CREATE TABLE customers (customer_id INT, city TEXT);"
    own += "INSERT INTO customers VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Lima');"
    tiers = pd.DataFrame({"customer_id": [1, 2], "tier": ["Gold", "Plain"]})
    evo = make_evo(make_sqlite(SCRIPT + own), loyalty=tiers)

    assert rows(evo.ask("total amount by city")) == [("Lima", 1100), ("Oslo", 100)]
    assert rows(evo.ask("total amount by tier")) == [("Gold", 100), ("Plain", 500)]


def test_text_in_a_database_has_its_true_type_here_too(make_evo, make_sqlite):
    path = make_sqlite("""
        CREATE TABLE orders (customer_id TEXT, amount TEXT, fee, placed_at TEXT);
        INSERT INTO orders VALUES ('1', '3000000000', 1, '2025-03-31T23:30:00+02:00'),
          ('1', 'n/a', 2, '2025-03-02'), ('2', '5', 3, '2025-04-01 00:00:00');
        INSERT INTO orders SELECT '4', '0', value, NULL FROM json_each('[4,5,6,7,8,9,"free"]');
    """)
    evo = make_evo(path, customers=CUSTOMERS)

    assert rows(evo.ask("total amount by segment in March 2025")) == [("Retail", 3_000_000_000)]
    with pytest.raises(SourceError, match="'free'"):
        evo.ask("total fee by segment")


def test_a_value_that_a_strict_server_cannot_compare(make_evo, make_postgres, monkeypatch):
    monkeypatch.setattr(staging, "SMALL_ROWS", 0)
    key = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    url = make_postgres(
        f"CREATE TABLE orders (customer_id UUID, amount INT);INSERT INTO orders VALUES ('{key}', 7)"
    )
    frame = pd.DataFrame({"customer_id": [key, "walk-in"], "segment": ["Trade", "Retail"]})

    assert rows(make_evo(url, customers=frame).ask("total amount by segment")) == [("Trade", 7)]


def test_a_model_writes_duckdb_is_checked_and_is_replayed(shop, make_sqlite):
    joined = "FROM orders o JOIN customers c USING (customer_id)"
    doubled = f"SELECT SUM(o.amount) {joined} JOIN customers d ON d.segment = c.segment"
    right = f"SELECT SUM(amount) // 100 {joined} WHERE YEAR(order_date) = 2025 AND segment = '{{}}'"
    replies = map(answer, [doubled, right.format("Trades"), right.format("Trade")])
    with ScriptedModel(*replies) as model:
        evo = shop(make_sqlite(SCRIPT), **model.options)
        question = "Trade takings of 2025, in units of 100"

        assert rows(evo.ask(question)) == [(11,)]
        for told in ["Write such a query in the duckdb dialect", "repeats rows", "does not hold"]:
            assert told in str(model.received)
        again = evo.ask(question)
        assert (rows(again), again.usage.model_calls) == ([(11,)], 0)


def test_a_flag_and_its_negation_are_pushed_down(make_evo):
    with duckdb.connect("shop.duckdb") as connection:
        connection.sql(
            SCRIPT + "ALTER TABLE orders ADD paid BOOL; UPDATE orders SET paid = amount < 99"
        )
    evo = make_evo("shop.duckdb", customers=CUSTOMERS)

    unpaid = evo.ask("total amount of orders that are not paid by segment")

    assert rows(unpaid) == [("Trade", 1100)] and "Fetched 2 ×" in fetched(unpaid)


def test_no_subtotal_hides_the_values_beside_a_nan(make_evo, make_postgres, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    evo = make_evo(
        make_postgres("""CREATE TABLE orders AS SELECT 1 AS customer_id,
            CASE WHEN n = 50009 THEN 'NaN'::float8 ELSE 1 END AS amount
            FROM generate_series(1, 50010) AS n"""),
        customers=CUSTOMERS,
    )

    with pytest.raises(QueryError, match="limit of 3 rows"):
        evo.teach("Sum", "SELECT SUM(amount) FROM orders JOIN customers USING (customer_id)")


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx"])
def test_an_accent_joins_however_it_is_stored(make_evo, suffix):
    whole, apart = "Malm\u00f6", "Malmo\u0308"
    for in_file, in_frame in ((whole, apart), (apart, whole)):
        towns = pd.DataFrame({"town": [in_file, "Lima"], "country": ["Sweden", "Peru"]})
        write = getattr(towns, "to_excel" if suffix == "xlsx" else f"to_{suffix}")
        write(f"towns.{suffix}", **({} if suffix == "json" else {"index": False}))
        sales = pd.DataFrame({"town": [in_frame, in_frame, "Lima"], "amount": [1, 2, 4]})
        evo = make_evo(f"towns.{suffix}", sales=sales.astype({"town": "category"}))

        assert rows(evo.ask("total amount by country")) == [("Peru", 4), ("Sweden", 3)]


def test_a_ranking_says_when_its_activity_would_take_too_many_rows(shop, make_sqlite, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    monkeypatch.setattr(transfer, "MAX_SUBTOTALS", 3)
    evo = shop(make_sqlite(SCRIPT))
    evo.teach(
        "Top?",
        "SELECT name, COUNT(*) AS n FROM orders JOIN customers USING (customer_id) "
        "GROUP BY name ORDER BY n DESC LIMIT 1",
    )

    top = evo.ask("Top?")

    assert (rows(top), top.activity) == ([("Ann", 4)], [])
    assert "gone quiet was not checked" in " ".join(top.notes)


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mariadb"])
def test_subtotals_are_by_the_day_where_the_hour_is_of_no_account(
    make_evo, request, monkeypatch, kind
):
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    monkeypatch.setattr(transfer, "MAX_SUBTOTALS", 3)
    moments = [f"'{day} {hour}:30:00'" for day in ("2024-12-31", "2025-01-01") for hour in (10, 23)]
    values = ", ".join(f"(1, {moment}, {2**at})" for at, moment in enumerate(moments))
    script = "CREATE TABLE orders (customer_id INT, ordered_at TIMESTAMP, amount INT);"
    database = request.getfixturevalue(f"make_{kind}")(
        f"{script} INSERT INTO orders VALUES {values}"
    )
    evo = make_evo(database, customers=CUSTOMERS)
    total = "SELECT SUM(amount) FROM orders JOIN customers USING (customer_id) WHERE ordered_at "

    evo.teach("Before?", total + "< '2025-01-01'")

    assert rows(evo.ask("Before?")) == [(3,)]
    with pytest.raises(QueryError, match="limit of 3 rows"):
        evo.teach("Until noon?", total + "< '2025-01-01 12:00:00'")
