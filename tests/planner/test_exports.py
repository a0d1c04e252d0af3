"""Frames as business tools export them, where a word read loosely gives a wrong figure."""

import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.ontology.records import Amendment

DAYS = pd.to_datetime(["2024-03-01", "2024-03-01", "2025-03-01", "2025-03-01"])


@pytest.fixture
def evo(tmp_path):
    evo = Evo(tmp_path, model="builtin", today="2025-06-15")
    yield evo
    evo.close()


def rows(evo, question):
    answer = evo.ask(question)
    assert answer.status == "answered", answer
    return answer.df.to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "columns", "question", "expected"),
    [
        ("peaks", {"name": ["A", "B"], "lat": [9, 1], "alt": [1, 9]}, "highest altitude", [[9]]),
        ("buses", {"bus": [7, 7, 9], "depot": list("aab")}, "how many buses", [[3]]),
        ("visits", {"hour": [9, 9, 14]}, "visits per hour", [[9, 2], [14, 1]]),
        ("tips", {"tip": [1.5], "bill": [9.0], "table": ["a"]}, "list tip and bill", [[1.5, 9]]),
        ("plans", {"churn_pct": [0.05, 0.2]}, "how many plans have churn above 10%", [[1]]),
        ("staff", {"Bonus %": [5, 20]}, "how many staff have a bonus over 10%", [[1]]),
        ("calls", {"dur_sec": [60, 2000]}, "how many calls lasted over half an hour", [[1]]),
        ("calls", {"wait_ms": [500, 1500]}, "average wait time in seconds", [[1]]),
        ("users", {"country": ["DE", "FR", "DE"]}, "how many users are in Germany", [[2]]),
        ("leads", {"converted": [True, False]}, "conversion rate", [[50]]),
        (
            "trips",
            {"line": list("ab"), "delay": [1, 9]},
            "which line has the worst average delay",
            [["b", 9]],
        ),
        ("staff", {"sex": list("MMF")}, "male to female ratio", [[2]]),
        ("cars", {"doors": [3, 5] * 5}, "how many 3 door cars", [[5]]),
        ("cars", {"price": [5, 9], "cost": [4, 6]}, "average gap between price and cost", [[2]]),
        ("cars", {"kw": [1, 2, 3], "price": [6, 4, 2]}, "correlation of kw and price", [[-1]]),
        ("cars", {"weight_lbs": [3, 5, 6]}, "how many cars weigh over 4 lbs", [[2]]),
        ("deals", {"discount": [0.2, 0.5]}, "how many deals have a 20% discount", [[1]]),
        (
            "staff",
            {"name": list("abcd"), "team": list("xxyy"), "salary": [1, 2, 8, 8]},
            "who earns more than their team's average",
            [["b"]],
        ),
        ("bugs", {"outcome": ["Duplicate", "Fixed"]}, "how many duplicate bugs", [[1]]),
    ],
)
def test_one_frame(evo, name, columns, question, expected):
    evo.connect(pd.DataFrame(columns), name)

    assert rows(evo, question) == [pytest.approx(row) for row in expected]


@pytest.mark.parametrize(
    ("columns", "question", "reason"),
    [
        ({"amount": ["12x", "3"]}, "total amount", "holds text"),
        ({"depth": [1, 2]}, "total value of rows", ""),
        ({"delay": [70, 5], "hour": [9, 14]}, "rows with a delay over an hour", "measured in"),
    ],
)
def test_declines(evo, columns, question, reason):
    evo.connect(pd.DataFrame(columns), "log")

    assert reason in evo.ask(question).reason


def test_to_leave_is_not_to_take_leave(evo):
    staff = {"emp_id": [1, 2, 3], "name": list("abc"), "term_date": [DAYS[0], None, None]}
    evo.connect(pd.DataFrame(staff), "employees")
    evo.connect(pd.DataFrame({"emp_id": [2, 3, 3, 2], "start_date": DAYS}), "leave")

    assert rows(evo, "How many employees left in 2024?") == [[1]]
    assert rows(evo, "Which employees never took leave?") == [["a"]]


def test_a_level_is_not_added_up_over_time_unasked(evo):
    evo.connect(pd.DataFrame({"shop": list("abab"), "date": DAYS, "stock": [1, 2, 4, 8]}), "counts")

    offered = evo.ask("total stock")
    latest = next(option for option in offered.options if "latest" in option)

    assert evo.settle("total stock", latest).df.iloc[0, 0] == 12
    assert rows(evo, "total stock in 2024") == [[3]]


def test_a_month_with_no_year_may_be_that_of_every_year(evo):
    evo.connect(pd.DataFrame({"date": DAYS, "amount": [1, 2, 4, 8]}), "gifts")

    offered = evo.ask("total amount in March")

    assert evo.settle("total amount in March", offered.options[-1]).df.iloc[0, 0] == 15


def test_a_trend_of_yearly_dates_goes_by_year(evo):
    years = pd.to_datetime(["2023-01-01", "2024-01-01"])
    evo.connect(pd.DataFrame({"date": years, "amount": [1, 2]}), "gifts")

    assert rows(evo, "amount over time") == [[2023, 1], [2024, 2]]


def test_definitions_count_and_add_up_in_every_group(evo):
    evo.connect(pd.DataFrame({"team": list("aab"), "size": list("LLS"), "pts": [8, 5, 1]}), "cards")
    evo.define("epic", "size = 'L'")
    evo.define("heavy work", "SUM(pts) FILTER (WHERE size = 'L')")

    assert rows(evo, "Which team has the most epics?") == [["a", 2]]
    assert rows(evo, "Which team has the lowest heavy work?") == [["b", 0]]


def test_days_of_leave_are_added_up_for_each_person(evo):
    evo.connect(pd.DataFrame({"emp_id": [1, 2, 3], "name": list("abc")}), "employees")
    evo.connect(pd.DataFrame({"emp_id": [2, 3, 3, 2], "days": [1, 3, 3, 2]}), "leave")

    assert rows(evo, "What is the average number of days per employee?") == [[3]]
    assert rows(evo, "Which employees have more than 5 days of leave?") == [["c", 6]]


def test_buyers_are_counted_and_not_what_they_bought(evo):
    evo.connect(pd.DataFrame({"customer_id": [1, 2, 3], "name": list("abc")}), "customers")
    evo.connect(pd.DataFrame({"customer_id": [1, 1, 2], "quantity": [3, 3, 4]}), "orders")

    assert rows(evo, "How many customers bought more than 5 units?") == [[1]]


def test_a_share_of_users_counts_each_once(evo):
    evo.connect(pd.DataFrame({"user_id": [1, 1, 1, 2], "converted": [1, 1, 1, 0]}), "visits")

    assert rows(evo, "What percent of users converted?") == [[50]]


def test_a_row_is_not_dated_by_when_its_owner_signed_up(evo):
    users = {"user_id": [1, 2, 3, 4], "name": list("abcd"), "signup_date": DAYS}
    evo.connect(pd.DataFrame(users), "users")
    evo.connect(pd.DataFrame({"user_id": [1, 1, 2, 4], "stars": [1, 2, 3, 4]}), "reviews")

    assert "no date to go by" in evo.ask("How many reviews were there in 2024?").reason


def test_the_sentence_uses_a_learnt_alias_and_the_reading_the_stored_name(evo):
    evo.connect(pd.DataFrame({"g_val": [1.0, 3.0]}), "till")
    evo.build()
    term = evo._ontology.column_term("till", "g_val")
    learnt = Amendment(
        id=f"{term.id}/alias",
        origin="evolution",
        binding=term.binding,
        term=term.id,
        aliases=("basket",),
    )
    evo._ontology.commit({learnt.id: learnt}, "evolution", "Learn an alias")

    answer = evo.ask("What is the average basket?")

    assert (answer.text, answer.reading) == ("Average basket: 2.", "average g value, from till")


def test_days_are_counted_where_each_has_a_row(evo):
    days = pd.date_range("2024-12-29", periods=6)
    evo.connect(pd.DataFrame({"date": days, "rain": [0, 12, 15, 0, 30, 1]}), "readings")
    evo.define("wet", "rain > 10")

    assert rows(evo, "How many wet days by year?") == [[2024, 2], [2025, 1]]
