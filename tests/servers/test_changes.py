"""Why-questions, comparisons and growth on every kind of source."""

import pytest

from tests.servers.test_same_answers import AT, ORDERS, SALES, evo

__all__ = ["evo"]

MONTHS = ORDERS.groupby(AT.dt.strftime("%Y-%m"))


@pytest.mark.parametrize(("words", "function"), [("total", "sum"), ("average", "mean")])
def test_why(evo, words, function):
    change = evo.ask(f"Why did the {words} quantity change last month?").change
    levels = MONTHS.quantity.agg(function)

    assert (change.before, change.after) == pytest.approx(tuple(levels["2025-02":"2025-03"]))
    by_name = {each.dimension: each.contributions for each in change.dimensions}
    assert by_name.keys() >= {"status", "group", "is_gift", "region", "seller name"}
    march = SALES[SALES.ordered_at.dt.month == 3].groupby("region").quantity.agg(function)
    assert {each.value: each.after for each in by_name["region"]} == pytest.approx(march.to_dict())


def test_two_periods_by_group(evo):
    frame = evo.ask("total quantity by status last month vs the month before").df

    assert frame.change.sum() == MONTHS.quantity.sum().diff()["2025-03"]


@pytest.mark.parametrize(("unit", "frequency"), [("month", "M"), ("week", "W-SUN")])
def test_growth(evo, unit, frequency):
    frame = evo.ask(f"total quantity {unit} over {unit}").df
    totals = ORDERS.groupby(AT.dt.to_period(frequency)).quantity.sum()

    assert list(frame.change[1:]) == list(totals.diff()[1:])
