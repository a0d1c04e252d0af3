from datetime import date

import pandas as pd
import pytest

from tests.signals.tables import dated, shop

JOINED = "FROM orders o JOIN customers c ON c.customer_id = o.customer_id"
COUNTS = "SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY customer_id"
ANN_FIRST = [
    f"SELECT name, COUNT(*) AS n {JOINED} GROUP BY name ORDER BY n DESC LIMIT 1",
    f"SELECT name {JOINED} GROUP BY c.customer_id, name ORDER BY COUNT(order_id) DESC LIMIT 1",
    f"SELECT name, ROUND(SUM(amount), 2) {JOINED} GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    f"SELECT name {JOINED} GROUP BY name HAVING COUNT(*) > 400",
    f"WITH t AS ({COUNTS}) SELECT name, n FROM t JOIN customers USING (customer_id) "
    "WHERE n = (SELECT MAX(n) FROM t)",
    f"SELECT name FROM ({COUNTS} ORDER BY n DESC LIMIT 1) t JOIN customers USING (customer_id)",
    f"SELECT * FROM (SELECT name, RANK() OVER (ORDER BY COUNT(*) DESC) AS r {JOINED} "
    "GROUP BY name) WHERE r = 1",
    f"WITH j AS (SELECT name {JOINED}) SELECT name FROM j GROUP BY name "
    "ORDER BY COUNT(*) DESC LIMIT 1",
]
NO_ACTORS = [
    "SELECT status, COUNT(*) FROM orders GROUP BY 1 ORDER BY 2 DESC",
    "SELECT STRFTIME(order_date, '%Y-%m'), COUNT(*) FROM orders GROUP BY 1 ORDER BY 2 DESC",
    f"SELECT country, COUNT(*) {JOINED} GROUP BY 1 ORDER BY 2 DESC",
    f"SELECT name, AVG(amount) {JOINED} GROUP BY 1 ORDER BY 2 DESC",
    f"SELECT name, SUM(amount) / COUNT(*) {JOINED} GROUP BY 1 ORDER BY 2 DESC",
    f"SELECT name, YEAR(order_date), COUNT(*) {JOINED} GROUP BY 1, 2 ORDER BY 3 DESC",
    f"SELECT COUNT(*) FROM ({COUNTS} HAVING n > 5)",
    "SELECT order_id, SUM(quantity) FROM order_lines GROUP BY 1 ORDER BY 2 DESC",
    "SELECT name, COUNT(*) FROM customers GROUP BY 1 ORDER BY 2 DESC",
]


def facts(answer):
    return [(row.name, row.count, str(row.last_seen), row.stale) for row in answer.activity]


def test_every_way_to_rank_gives_the_same_facts(stored, signalled):
    evo = stored(**shop())
    for sql in ANN_FIRST:
        answer = signalled(evo, sql)
        assert len(answer.df) == 1
        assert facts(answer) == [
            ("Ann", 456, "2024-03-31", True),
            ("Cy", 45, "2025-04-14", False),
            ("Bob", 120, "2025-04-14", False),
        ], sql
    for sql in NO_ACTORS:
        assert signalled(evo, sql).activity == [], sql


def test_the_note_says_it_plainly(stored):
    answer = stored(**shop()).ask("Which customer has the most orders?")
    assert answer.notes == [
        "Ann has the most, but was last seen 2024-03-31; most active lately: Cy, Bob."
    ]


def test_a_rare_buyer_is_not_quiet_between_purchases(make_evo):
    answer = make_evo(**shop()).ask("top 4 customers by number of orders")
    assert {row.name: row.stale for row in answer.activity} == {
        "Ann": True,
        "Bob": False,
        "Cy": False,
        "Di": False,
    }


def test_a_period_limits_the_count_but_not_the_last_sighting(stored):
    answer = stored(**shop()).ask("top 2 customers by number of orders in 2023")
    assert facts(answer) == [
        ("Ann", 365, "2024-03-31", True),
        ("Bob", 52, "2025-04-14", False),
        ("Cy", 0, "2025-04-14", False),
    ]


def test_quiet_is_judged_by_the_filtered_data_and_not_by_today(make_evo):
    commits = pd.concat(
        [
            dated("2010-01-01", "2010-12-31", column="day", author="old", area="docs"),
            dated("2012-01-01", "2012-03-01", column="day", author="new", area="docs"),
            dated("2015-01-01", "2015-01-31", column="day", author="old", area="core"),
        ],
        ignore_index=True,
    )
    evo = make_evo(commits=commits)
    assert facts(evo.ask("Who has the most commits in docs?")) == [
        ("old", 365, "2010-12-31", True),
        ("new", 61, "2012-03-01", False),
    ]
    assert evo.ask("Who has the most commits?").notes == []


def test_lines_are_seen_when_their_order_was(stored):
    answer = stored(**shop()).ask("Which supplier has the highest total quantity?")
    assert [(row.name, row.last_seen, row.stale) for row in answer.activity] == [
        ("Oldco", date(2024, 3, 31), True),
        ("Newco", date(2025, 4, 14), False),
    ]


@pytest.mark.parametrize(
    "total", ["COUNT(*) FILTER (WHERE {})", "SUM(CASE WHEN {} THEN 1 ELSE 0 END)"]
)
def test_a_filter_inside_the_total_counts(make_evo, signalled, total):
    early = total.format("order_id <= 10")
    sql = f"SELECT name, {early} {JOINED} GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    assert facts(signalled(make_evo(**shop()), sql)) == [("Ann", 10, "2023-01-10", False)]


def test_namesakes_stay_apart(make_evo):
    tables = shop()
    tables["customers"]["name"] = ["Ann", "Ann", "Cy", "Di"]
    answer = make_evo(**tables).ask("top 2 customers by number of orders")
    assert [(row.name, row.stale) for row in answer.activity[:2]] == [
        ("Ann (1)", True),
        ("Ann (2)", False),
    ]


def test_nobody_is_seen_in_the_future(make_evo):
    answer = make_evo(options={"today": "2024-01-10"}, **shop()).ask("customer with most orders")
    assert facts(answer)[0] == ("Ann", 456, "2024-01-10", False)


def test_a_ranking_sees_an_edit_to_any_of_its_tables(make_evo):
    tables = shop()
    evo = make_evo(**tables)
    assert evo.ask("customer with most orders").activity[0].name == "Ann"
    tables["customers"].loc[0, "name"] = "Anna"
    assert evo.ask("customer with most orders").activity[0].name == "Anna"
    tables["orders"].loc[0, "order_date"] = pd.Timestamp("2025-04-01")
    assert not evo.ask("customer with most orders").activity[0].stale


def test_a_short_history_does_not_make_an_ordinary_gap_quiet(make_evo):
    days = ["11-13", "12-05", "11-14", "12-02", "12-28", "12-20"]
    hires = pd.DataFrame(
        {
            "rider": ["Ann", "Ann", "Bob", "Bob", "Bob", "Cy"],
            "start_date": pd.to_datetime([f"2024-{day}" for day in days]),
            "fare": [4.5, 6.6, 3.3, 3, 3.3, 1.65],
        }
    )
    answer = make_evo(hires=hires).ask("top 3 riders by total fare")
    assert {row.name: row.stale for row in answer.activity} == dict.fromkeys(hires.rider, False)
