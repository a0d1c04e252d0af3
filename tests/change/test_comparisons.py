import pandas as pd
import pytest

from tests.trade import flat

ROWS = flat()
MONTHS = ROWS.groupby("month").revenue.sum()
QUARTERS = ROWS.groupby(["year", "quarter"]).revenue.sum()


@pytest.mark.parametrize(
    ("question", "before", "after"),
    [
        ("revenue this month vs last month", MONTHS["2025-03"], MONTHS["2025-04"]),
        ("compare Q1 and Q2 2024", QUARTERS[2024, 1], QUARTERS[2024, 2]),
        ("Compare revenue in Q1 and Q3 in 2023", QUARTERS[2023, 1], QUARTERS[2023, 3]),
        ("Was revenue higher in 2024 than 2023?", QUARTERS[2023].sum(), QUARTERS[2024].sum()),
        ("revenue growth last quarter", QUARTERS[2024, 4], QUARTERS[2025, 1]),
        ("Did revenue go up last month?", MONTHS["2025-02"], MONTHS["2025-03"]),
        ("revenue last month year over year", MONTHS["2024-03"], MONTHS["2025-03"]),
        ("revenue last month compared to last year", MONTHS["2024-03"], MONTHS["2025-03"]),
        ("How did revenue change from December to January 2025?", *MONTHS["2024-12":"2025-01"]),
        ("How many orders in 2024 vs the year before?", *ROWS.year.value_counts()[[2023, 2024]]),
    ],
)
def test_two_periods(trade, question, before, after):
    (row,) = trade.ask(question).df.to_numpy().tolist()
    assert row == pytest.approx([before, after, after - before, 100 * (after / before - 1)])


def test_growth_month_by_month(trade):
    answer = trade.ask("month-over-month revenue growth")
    assert list(answer.df.month) == list(MONTHS.index)
    assert list(answer.df.change_percent[1:]) == pytest.approx(list(100 * MONTHS.pct_change()[1:]))
    assert "April 2025 is incomplete" in answer.text


def test_growth_by_group_reaches_back_before_the_period_asked(trade):
    frame = trade.ask("monthly cost year on year by region in 2024").df
    costs = ROWS.groupby(["month", "region"]).cost.sum()
    assert list(frame.change) == pytest.approx(
        list(costs["2024-01":"2024-12"].to_numpy() - costs[:"2023-12"].to_numpy())
    )


def test_the_biggest_drop_is_not_the_month_that_has_only_begun(trade):
    frame = trade.ask("Which month had the biggest drop in revenue?").df
    assert list(frame.month) == [MONTHS[:-1].diff().idxmin()]


def test_the_group_that_grew_most(trade):
    assert list(trade.ask("Which country grew the most in cost last month?").df.country) == [
        "Germany"
    ]


def test_a_gap_is_not_stepped_over_and_a_vanished_group_is_zero(make_evo):
    days = pd.to_datetime(["2024-01-05", "2024-01-09", "2024-02-07", "2024-04-20"])
    sales = pd.DataFrame({"day": days, "shop": list("abaa"), "amount": [1, 2, 4, 8]})
    frame = make_evo(sales=sales).ask("amount by shop month over month").df
    assert frame[["month", "shop", "change"]].fillna(99).to_numpy().tolist() == [
        ["2024-01", "a", 99],
        ["2024-01", "b", 99],
        ["2024-02", "a", 3],
        ["2024-02", "b", -2],
        ["2024-04", "a", 99],
    ]


def test_two_years_month_by_month(trade):
    frame = trade.ask("revenue by month in 2024 vs 2023").df
    assert list(frame.total_revenue) == pytest.approx(list(MONTHS["2024-01":"2024-12"]))
    assert list(frame.previous) == pytest.approx(list(MONTHS[:"2023-12"]))
    assert "not month by month" in trade.ask("revenue by month in 2025 vs 2023").reason


def test_a_year_with_no_census_is_not_zero(make_evo):
    evo = make_evo(towns=pd.DataFrame({"year": [2000, 2005, 2010], "votes": [10, 15, 12]}))
    change = evo.ask("Why did votes fall in 2010?").change
    assert (change.before_period, change.before, change.after) == ("2005", 15, 12)
    assert evo.ask("votes in 2009 vs 2010").reason == "towns has no records for 2009."
    assert evo.ask("votes year over year").status == "unknown"


def test_a_level_is_compared_on_each_periods_last_day(make_evo):
    days = pd.date_range("2023-01-01", periods=24, freq="MS").repeat(2)
    evo = make_evo(shops=pd.DataFrame({"day": days, "shop": ["a", "b"] * 24, "stock": range(48)}))
    assert list(evo.ask("total stock in May 2024 vs June 2024").df.iloc[0, :2]) == [65, 69]
    assert list(evo.ask("total stock month over month").df.change[1:]) == [4] * 23
    assert "does not add up over a year" in evo.ask("total stock year over year").reason
    question = "total stock in 2023 vs 2024"
    [at_the_end] = [option for option in evo.ask(question).options if "latest" in option]
    assert list(evo.settle(question, at_the_end).df.iloc[0, :2]) == [22 + 23, 46 + 47]


def test_months_are_taken_from_the_dates_beside_a_column_of_years(make_evo):
    evo = make_evo(orders=ROWS[["year", "order_date", "revenue"]])
    assert list(evo.ask("revenue month over month").df.month) == list(MONTHS.index)


def test_what_grew_is_asked_where_nothing_adds_up(make_evo):
    prices = ROWS[["order_date", "region"]].assign(price=ROWS.cost)
    answer = make_evo(quotes=prices).ask("Which region grew the most from 2023 to 2024?")
    assert answer.options == ["number of quotes", "average price"]


def test_whole_years(make_evo):
    sales = pd.DataFrame({"year": [2021, 2022, 2023], "amount": [10, 15, 12]})
    for question in ("amount year over year", "amount growth over time"):
        assert list(make_evo(sales=sales).ask(question).df.change[1:]) == [5, -3]


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("compare Q1 and Q2", "ambiguous"),
        ("revenue growth by region", "ambiguous"),
        ("revenue in 2019 vs 2024", "unknown"),
        ("average monthly revenue growth", "unknown"),
        ("How many customers changed in 2024?", "unknown"),
    ],
)
def test_what_is_not_answered(trade, question, status):
    trade.ask("total revenue")
    assert trade.ask(question).status == status


def test_an_unsaid_step_can_be_settled(make_evo):
    evo = make_evo(orders=ROWS[["order_date", "revenue"]])
    assert len(evo.ask("month-over-month growth").df) == len(MONTHS)
    evo.ask("revenue growth")
    assert list(evo.settle("revenue growth", "year over year").df.year) == [2023, 2024, 2025]
