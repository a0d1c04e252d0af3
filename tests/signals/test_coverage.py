import pandas as pd
import pytest

from tests.scripted_model import ScriptedModel, answer
from tests.signals.tables import dated, shop

OUTSIDE = {
    "order_date >= '2019-01-01' AND order_date < '2020-01-01'": "2019",
    "order_date BETWEEN '2019-03-01' AND '2019-03-31'": "March 2019",
    "YEAR(order_date) = 2019": "2019",
    "2019 = EXTRACT(year FROM order_date) AND MONTH(order_date) = 3": "March 2019",
    "YEAR(order_date) IN (2018, 2019)": "2018 or 2019",
    "STRFTIME(order_date, '%Y-%m') = '2025-06'": "June 2025",
    "CAST(order_date AS TEXT) LIKE '2019-%'": "2019",
    "SUBSTR(CAST(order_date AS TEXT), 1, 4) = '2019'": "2019",
    "DATE_TRUNC('month', order_date) = DATE '2019-03-01'": "March 2019",
    "CAST(order_date AS DATE) > '2025-04-14'": "the time from 2025-04-15 on",
    "order_date < '2023-01-01'": "the time before 2023-01-01",
}
NO_REFUSAL = [
    "YEAR(order_date) = 2024",
    "YEAR(order_date) = 2019 OR amount > 5",
    "NOT YEAR(order_date) = 2019",
    "YEAR(order_date) <> 2019",
    "MONTH(order_date) = 3",
    "due_date > '2030-01-01'",
    "order_date >= '2024-06-01'",
    "customer_id IN (SELECT customer_id FROM customers WHERE YEAR(birth_date) > 2020)",
    "customer_id IN (SELECT customer_id FROM customers WHERE YEAR(signup_date) = 2019)",
]


def test_periods_are_read_from_the_sql(stored, signalled):
    evo = stored(**shop())
    for condition, period in OUTSIDE.items():
        given = signalled(evo, f"SELECT COUNT(*) FROM orders WHERE {condition}")
        reason = f"The data does not cover {period}: orders runs from 2023-01-01 to 2025-04-14."
        assert (given.status, given.reason, given.df) == ("unknown", reason, None), condition
    for condition in NO_REFUSAL:
        given = signalled(evo, f"SELECT COUNT(*) FROM orders WHERE {condition}")
        assert (given.status, given.notes) == ("answered", []), condition


def test_a_model_is_held_to_it_through_a_cte_and_a_computed_bound(make_evo):
    sql = (
        "WITH o AS (SELECT * FROM orders) SELECT SUM(amount) FROM o "
        "WHERE order_date < DATE '2020-01-01' - INTERVAL 1 YEAR"
    )
    with ScriptedModel(answer(sql)) as model:
        given = make_evo(options=model.options, **shop()).ask("What did we sell long ago?")
    assert given.reason.startswith("The data does not cover the time before 2019-01-01")


def test_a_gap_inside_the_data_is_a_true_zero(make_evo):
    orders = pd.concat([dated("2024-01-01", "2024-02-29"), dated("2024-04-01", "2024-05-31")])
    given = make_evo(orders=orders.reset_index(drop=True)).ask("How many orders in March 2024?")
    assert (given.df.iloc[0, 0], given.notes) == (0, [])


@pytest.mark.parametrize(
    ("first", "last", "every", "period", "is_partial"),
    [
        ("2024-01-01", "2024-03-14", "D", "in March 2024", True),
        ("2024-06-01", "2025-03-14", "D", "in 2024", True),
        ("2024-01-01", "2024-09-01", "MS", "in 2024", True),
        ("2024-01-01", "2024-09-01", "D", "since March 2024", True),
        ("2024-01-01", "2024-03-29", "B", "in March 2024", False),
        ("2024-01-01", "2024-12-01", "MS", "in 2024", False),
        ("2024-01-31", "2024-12-31", "ME", "in January 2024", False),
        ("2024-01-01", "2024-12-25", "W-WED", "in 2024", False),
        ("2020-01-01", "2024-01-01", "YS", "in 2024", False),
    ],
)
def test_a_period_that_is_partly_covered(make_evo, first, last, every, period, is_partial):
    given = make_evo(orders=dated(first, last, every)).ask(f"total amount {period}")
    assert given.status == "answered"
    assert ["covers only part" in note for note in given.notes] == [True] * is_partial


def test_columns_of_years_and_of_months(stored, signalled):
    evo = stored(
        harvests=pd.DataFrame({"year": range(2015, 2025), "tons": 1}),
        rents=pd.DataFrame({"month": [f"2024-{n:02}" for n in range(1, 13)], "paid": 1}),
    )
    assert evo.ask("total tons in 2024").notes == []
    assert "runs from 2015-01-01 to 2024-12-31" in evo.ask("total tons in 2010").reason
    assert (
        signalled(evo, "SELECT SUM(paid) FROM rents WHERE month >= '2025-02-01'").status
        == "unknown"
    )


def test_a_comparison_says_which_side_has_no_data(make_evo, signalled):
    sums = (f"SUM(CASE WHEN YEAR(order_date) = {year} THEN amount END)" for year in (2019, 2024))
    given = signalled(make_evo(**shop()), f"SELECT {', '.join(sums)} FROM orders")
    assert given.notes == ["There is no data for 2019: orders runs from 2023-01-01 to 2025-04-14."]


def test_a_period_outside_a_lookup_tables_dates_is_not_zero(make_evo):
    given = make_evo(**shop()).ask("How many customers signed up in 2010?")
    reason = "The data does not cover 2010: customers runs from 2019-01-01 to 2019-01-04."
    assert (given.status, given.reason) == ("unknown", reason)


def test_a_period_on_an_empty_table_is_not_zero(make_evo, make_sqlite, signalled):
    empty = dated("2024-01-01", "2024-01-05").head(0)
    stored = make_sqlite("CREATE TABLE refunds (amount REAL, refund_date DATE);")
    evo = make_evo(stored, orders=empty)
    counted = signalled(evo, "SELECT COUNT(*) FROM orders WHERE YEAR(order_date) = 2024")
    assert "no rows in orders" in counted.reason
    assert evo.ask("How many orders with order date in 2024?").status == "unknown"
    assert "orders has no rows" in evo.ask("How many orders in 2024?").reason
    assert evo.ask("How many refunds in 2024?").status == "unknown"
    assert evo.ask("How many orders are there?").df.iat[0, 0] == 0


def test_a_year_with_a_fraction_is_not_read_as_a_whole_year(make_evo):
    months = pd.DataFrame({"year": [2007, 2008, 2008], "date": [2007.5, 2008, 2008.5]})
    answer = make_evo(housing=months.assign(sales=[1, 2, 4])).ask("total sales in 2008")
    assert answer.df.to_numpy().tolist() == [[6]]
