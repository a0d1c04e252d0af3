"""Change in a table that has a column of years and one of months, and no date."""

import pandas as pd
import pytest

from evo_jupyter import Evo

MONTHS = pd.period_range("2023-01", "2024-04", freq="M")


@pytest.fixture(scope="module", params=["%m", "%b"])
def evo(request, tmp_path_factory):
    rows = [
        (month.year, month.strftime(request.param), region, 10)
        for month in MONTHS
        for region in ("North", "South", "West")
    ]
    sales = pd.DataFrame(rows, columns=["year", "month", "region", "revenue"])
    sales.loc[12 * 3 + 2, "revenue"] = 4
    sales = sales.astype({"month": int}) if request.param == "%m" else sales
    evo = Evo(tmp_path_factory.mktemp("months"), model="builtin", today="2025-06-15")
    evo.connect(sales, "sales")
    yield evo
    evo.close()


def test_january_is_held_against_the_december_before(evo):
    change = evo.ask("Why did revenue drop in January 2024?").change

    assert (change.before, change.after) == (30, 24)
    assert (change.contributions[0].value, change.contributions[0].delta) == ("West", -6)


def test_a_series_steps_over_the_new_year(evo):
    series = evo.ask("Revenue month over month in 2024").df

    assert series["change"].tolist() == [-6, 6, 0, 0]


def test_a_year_that_has_only_begun_is_flagged(evo):
    assert "2024 is incomplete" in evo.ask("Revenue in 2024 vs 2023").text


def test_months_of_different_years_are_kept_apart(evo):
    assert evo.ask("Which month had the lowest revenue?").df.to_numpy().tolist() == [
        ["2024-01", 24]
    ]
