import pandas as pd
import pytest

from tests.trade import flat

ROWS = flat()
FEBRUARY, MARCH = (ROWS[ROWS.month == month] for month in ("2025-02", "2025-03"))


def two_months(before, after, columns):
    days = [pd.Timestamp("2025-02-01")] * len(before) + [pd.Timestamp("2025-03-31")] * len(after)
    return pd.DataFrame([*before, *after], columns=columns).assign(sold_on=days)


def parts(answer):
    return {each.value: pytest.approx(each.delta) for each in answer.change.contributions}


@pytest.mark.parametrize(
    ("question", "measure"),
    [
        ("Why did cost rise last month?", lambda rows: rows.cost.sum()),
        ("Why did the average cost go up in March 2025?", lambda rows: rows.cost.mean()),
        ("What drove the drop in profit last month?", lambda r: (r.revenue - r.cost).sum()),
        ("Why is margin down last month?", lambda r: 100 * (1 - r.cost.sum() / r.revenue.sum())),
        ("Why did web cost rise last month?", lambda r: r[r.channel == "web"].cost.sum()),
        ("Why did cost change between February and March 2025?", lambda rows: rows.cost.sum()),
        ("Where did the rise in cost in March come from?", lambda rows: rows.cost.sum()),
        ("Why did cost increase?", lambda rows: rows.cost.sum()),
    ],
)
def test_it_finds_the_change_in_a_joined_table_and_every_split_adds_up(trade, question, measure):
    answer = trade.ask(question)
    change = answer.change
    assert (change.before, change.after) == pytest.approx((measure(FEBRUARY), measure(MARCH)))
    assert (change.contributions[0].dimension, change.contributions[0].value) == (
        "country",
        "Germany",
    )
    assert len(change.dimensions) > 3
    for each in change.dimensions:
        assert sum(part.delta for part in each.contributions) == pytest.approx(change.delta)
    assert answer.df.delta.abs().is_monotonic_decreasing
    assert "not what caused it" in answer.notes[-1]
    assert answer.freshness.as_of is not None
    assert "email" not in [each.dimension for each in change.dimensions]


def test_a_count_is_split_too(trade):
    change = trade.ask("Why were there more orders last month by segment?").change
    counts = [rows.segment.fillna("none").value_counts() for rows in (FEBRUARY, MARCH)]
    found = {each.value or "none": each.delta for each in change.contributions}
    assert found == (counts[1] - counts[0]).to_dict()


def test_it_says_so_when_the_measure_went_the_other_way(trade):
    assert trade.ask("Why did cost fall last month?").text.startswith(
        "Total cost did not fall: it rose"
    )


def test_a_period_that_is_not_over_is_set_beside_the_same_days(trade):
    text = trade.ask("Why did the number of orders drop this month?").text
    same_days = len(MARCH[MARCH.order_date <= "2025-03-14"])
    assert "April 2025 is incomplete" in text
    assert f"(2025-03-01 to 2025-03-14) it was {same_days}." in text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Why did cost rise in 2019?", "does not cover 2019"),
        ("Why did cost rise in 2023?", "does not cover 2022"),
        ("Why did churn rise last month?", "“churn”"),
        ("Why did cost rise last month in Atlantis?", "“Atlantis”"),
        ("Why is cost so high in the North?", "“Why”"),
    ],
)
def test_it_declines(trade, question, reason):
    answer = trade.ask(question)
    assert (answer.status, answer.change, answer.df) == ("unknown", None, None)
    assert reason in answer.reason


def test_a_median_is_compared_but_not_split(trade):
    change = trade.ask("Why did the median cost rise last month?").change
    assert (change.after, change.contributions) == (pytest.approx(MARCH.cost.median()), [])


def test_new_vanished_missing_and_untidy_values(make_evo):
    before = [("Kept", 5), ("Gone", 7), (None, 1)]
    after = [("Kept", 2), ("KEPT ", 4), ("New", 20), (None, 3)]
    answer = make_evo(sales=two_months(before, after, ["shop", "amount"])).ask(
        "Why did amount rise last month?"
    )
    assert list(parts(answer).items()) == [("New", 20), ("Gone", -7), (None, 2), ("KEPT", 1)]


def test_an_average_can_fall_by_mix_while_every_group_rises(make_evo):
    before = [("big", "a", 100), ("big", "b", 100)] * 4 + [("small", "a", 10), ("small", "b", 10)]
    after = [("big", "a", 101), ("big", "b", 101)] + [("small", "a", 11), ("small", "b", 11)] * 4
    sales = two_months(before, after, ["tier", "shop", "price"])
    change = make_evo(sales=sales).ask("Why did the average price fall last month?").change
    assert (change.before, change.after, change.contributions[0].dimension) == (82, 29, "tier")
    assert sum(each.mix for each in change.contributions) == pytest.approx(-54)
    assert sum(each.rate for each in change.contributions) == pytest.approx(1)


def test_with_the_same_weights_there_is_no_mix_to_speak_of(make_evo):
    before, after = ([("a", 0.1), ("b", 0.7), ("c", top)] for top in (1.3, 2.9))
    answer = make_evo(sales=two_months(before, after, ["shop", "price"])).ask(
        "Why did the average price rise last month?"
    )
    assert list(answer.df.mix) == [0, 0, 0] and "mix" not in answer.text


def test_a_month_in_another_time_zone_explains_nothing(make_evo):
    before, after = [("Feb", "a", 50), ("Feb", "b", 50)], [("Feb", "a", 1), ("Mar", "b", 200)]
    evo = make_evo(sales=two_months(before, after, ["local_month", "shop", "amount"]))
    change = evo.ask("Why did amount rise last month?").change
    assert [each.dimension for each in change.dimensions] == ["shop"]


def test_a_fine_grained_id_does_not_win(make_evo):
    """Each basket moves by more than the whole change, and one recurs, so that it is tried."""
    before = [(f"b{n}", "ab"[n % 2], 100) for n in range(40)] + [("b1", "b", 100)]
    after = [(f"b{n + 39}", "ab"[n % 2], 100 + 3 * (n % 2)) for n in range(40)] + [
        ("b40", "b", 100)
    ]
    sales = two_months(before, after, ["basket", "shop", "amount"])
    change = make_evo(sales=sales).ask("Why did amount rise last month?").change
    assert [each.dimension for each in change.dimensions] == ["shop", "basket"]
    assert change.dimensions[1].contributions[-1].others > 0


def test_a_distinct_count_is_split_only_where_it_adds_up(make_evo):
    before = [("u1", "EU", "web"), ("u1", "EU", "app"), ("u2", "US", "web")]
    after = [*before, ("u3", "EU", "web"), ("u3", "EU", "app")]
    evo = make_evo(visits=two_months(before, after, ["visitor", "zone", "device"]))
    answer = evo.ask("Why did the number of distinct visitors rise last month?")
    assert parts(answer) == {"EU": 1, "US": 0}
    assert "Left out, as their values overlap: device." in answer.notes


def test_a_defined_dimension_is_tried(make_evo):
    before, after = ([(1.5, 10), (2.5, 10), (9.5, top), (8.5, top)] for top in (10, 30))
    evo = make_evo(sales=two_months(before, after, ["weight", "amount"]))
    evo.define("bulk", "CASE WHEN weight > 5 THEN 'heavy' ELSE 'light' END", table="sales")
    assert parts(evo.ask("Why did amount rise last month?")) == {"heavy": 40, "light": 0}
