"""Which result gets which chart, and what is said of anything left out."""

from datetime import date, datetime

import pandas as pd
import pytest

from evo_jupyter import Answer
from evo_jupyter.charts.choice import figure_of
from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.view import answer_view
from kernel_tools.change.results import Breakdown, Change, Contribution
from kernel_tools.signals.results import Freshness

MONTHS = ["2024-01", "2024-02", "2024-03", "2024-04"]
TEAMS = list("abcd")


def answer(kind=None, sql="SELECT 1 GROUP BY 1", more=None, **columns):
    request = kind and ChartRequest(kind=kind)
    fields = {"df": pd.DataFrame(columns), "sql": sql, "chart_request": request, **(more or {})}
    return Answer(question="q", status="answered", text="t", **fields)


def drawn(figure):
    return [(each.x, each.y) for each in figure.data]


@pytest.mark.parametrize(
    ("columns", "shape", "series"),
    [
        ({"month": MONTHS, "total": [1, 5, 2, 3]}, "line", ""),
        ({"quarter": ["2024-Q1", "2024-Q2", "2024-Q3"], "total": [1, 5, 2]}, "line", ""),
        ({"year": [2021, 2022, 2023], "total": [1, 5, 2]}, "line", ""),
        ({"year": [2021, 2022], "total": [1, 5]}, "column", ""),
        ({"month": MONTHS, "cost": [1, 5, 2, 3], "income": [2, 2, 3, 1]}, "line", "measure"),
        ({"month": MONTHS, "cost": [1, 5, 2, 3], "income": [2e3, 2, 3, 1]}, "line", ""),
        ({"month": MONTHS * 2, "team": list("aaaabbbb"), "total": range(8)}, "line", "team"),
        ({"month": ["2024-03", "2024-01", "2024-02"], "total": [9, 5, 2]}, "bar", ""),
        ({"team": TEAMS, "total": [9, 5, 2, 1]}, "bar", ""),
        ({"team_id": [4, 7, 9], "total": [9, 5, 2]}, "bar", ""),
        ({"team": list("aabb"), "site": list("xyxy"), "total": [1, 2, 3, 4]}, "bar", "site"),
        ({"floor": [1, 2, 3], "order_count": [5, 9, 2]}, "column", ""),
    ],
)
def test_the_chart_fits_the_result(columns, shape, series):
    figure = figure_of(answer(**columns))
    assert (figure.shape, figure.series) == (shape, series)


@pytest.mark.parametrize(
    "unhelpful",
    [
        answer(total=[3]),
        answer(team=["a"], total=[3]),
        answer(team=TEAMS, site=TEAMS),
        answer(team=TEAMS, team_id=[1, 2, 3, 4]),
        answer(team=TEAMS, total=[1, 1, 1, 1]),
        answer(team=TEAMS, total=[None] * 4),
        answer(sql="SELECT name, age FROM staff", name=TEAMS, age=[30, 50, 20, 40]),
        answer(sql="SELECT team, age FROM staff", team=list("aabb"), age=[1, 2, 3, 4]),
        answer("none", team=TEAMS, total=[9, 5, 2, 1]),
    ],
)
def test_no_chart_where_none_helps(unhelpful):
    view = answer_view(unhelpful)
    assert (view.chart, view.notes, unhelpful.chart) == (None, [], None)


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"total": [3]}, "a single value"),
        ({"team": TEAMS}, "no numbers"),
        ({"team": list("aabb"), "age": [1, 2, 3, 4]}, "the same label"),
    ],
)
def test_a_chart_that_was_asked_for_says_why_it_is_not_drawn(columns, reason):
    [[note]] = answer_view(answer("any", **columns)).notes
    assert note.text.startswith("No chart is drawn") and reason in note.text


def test_many_bars_are_cut_to_the_largest_and_say_so():
    totals = [(at * 37) % 100 for at in range(100)]
    figure = figure_of(answer(team=[f"t{at}" for at in range(100)], total=totals))
    assert [each.y for each in figure.data] == list(range(99, 79, -1))
    assert figure.remarks == ["The 20 largest of 100."]


def test_a_ranking_from_the_bottom_keeps_its_order():
    figure = figure_of(answer(team=[f"t{at}" for at in range(30)], total=range(30)))
    assert [each.y for each in figure.data] == list(range(20))
    assert figure.remarks == ["The first 20 of 30."]


def test_a_long_line_keeps_its_peak_and_its_ends():
    days, totals = pd.date_range("2000-01-01", periods=9000), [5.0] * 9000
    totals[4321], totals[77] = 99, -3
    figure = figure_of(answer("any", day=days, total=totals))
    assert len(figure.data) <= 1000 and "of 9,000 points" in figure.remarks[0]
    assert {(days[4321], 99), (days[77], -3), (days[0], 5), (days[-1], 5)} <= set(drawn(figure))


def test_a_missing_month_breaks_the_line():
    figure = figure_of(answer(month=[*MONTHS, "2024-06"], total=[1, 2, 3, 4, 6]))
    assert drawn(figure)[-2:] == [(datetime(2024, 5, 1), None), (datetime(2024, 6, 1), 6)]


@pytest.mark.parametrize(
    ("name", "as_of", "is_said"),
    [("total", 10, True), ("total", 30, False), ("total", 1, False), ("average", 10, False)],
)
def test_an_incomplete_last_month_is_said(name, as_of, is_said):
    more = {"freshness": Freshness(as_of=date(2024, 4, as_of))}
    figure = figure_of(answer(more=more, month=MONTHS, **{name: [5, 6, 5, 2]}))
    assert (
        figure.remarks == ["The last month is incomplete: the data ends on 2024-04-10."] * is_said
    )


def test_a_time_is_drawn_as_the_table_shows_it():
    times = pd.date_range("2024-03-01 23:00", periods=3, freq="h", tz="Asia/Tokyo")
    values = answer_view(answer(hour=times, total=[1, 3, 2])).chart.spec["data"]["values"]
    assert values[0] == {"hour": "2024-03-01T23:00:00", "total": 1}


def test_a_pie_keeps_its_whole():
    figure = figure_of(answer("pie", team=[f"t{at}" for at in range(30)], total=range(30)))
    assert sum(each.y for each in figure.data) == sum(range(30))
    assert figure.data[-1].x == "23 others"


def test_a_pie_of_the_top_rows_says_that_they_are_not_the_whole():
    figure = figure_of(answer("pie", sql="SELECT 1 LIMIT 4", team=TEAMS, total=[9, 5, 2, 1]))
    assert figure.remarks == ["The whole is only these rows, and not all of the data."]


@pytest.mark.parametrize("values", [{"total": [3, -1, 2, 1]}, {"average_age": [3, 1, 2, 1]}])
def test_a_pie_that_would_mislead_is_drawn_as_bars(values):
    figure = figure_of(answer("pie", team=TEAMS, **values))
    assert figure.shape == "bar" and "would mislead" in figure.remarks[0]


@pytest.mark.parametrize(("name", "stacked"), [("total", True), ("average_age", False)])
def test_only_sums_are_stacked(name, stacked):
    figure = figure_of(answer(team=list("aabb"), site=list("xyxy"), **{name: [1, 2, 3, 4]}))
    assert figure.stacked == stacked


def test_a_histogram_counts_every_row():
    figure = figure_of(answer("histogram", sql="", price=[0, 0.1, 0.3, 0.3, 2, None]))
    assert drawn(figure)[:4] == [("0", 1), ("0.1", 1), ("0.2", 0), ("0.3", 2)]
    assert sum(each.y for each in figure.data) == 5


def test_a_long_tail_does_not_squeeze_a_histogram_of_any_length():
    figure = figure_of(answer("histogram", sql="", wait=[*range(10)] * 30_000 + [9000]))
    assert drawn(figure) == [(str(wait), 30_000) for wait in range(10)]
    assert figure.remarks == [
        "1 of 300,001 rows lie beyond the bars: the values run from 0 to 9,000."
    ]


def test_a_scatter_plot_draws_the_columns_that_were_named(make_evo):
    fares = pd.DataFrame({"miles": [1.5, 2.5, 4], "fare": [7.5, 8.5, 9], "zone": list("aab")})
    figure = figure_of(make_evo(trips=fares).ask("scatter plot of fare against miles by zone"))
    assert [(d.x, d.y, d.series) for d in figure.data] == list(fares.itertuples(index=False))
    given = Answer(question="", status="answered", text="", df=fares)
    given.chart_request = ChartRequest(kind="scatter", measure="fare", against="miles")
    assert (figure_of(given).x, figure_of(given).y) == ("miles", "fare")


def test_the_last_quarter_of_monthly_figures_is_whole(make_evo):
    months = pd.DataFrame({"day": pd.date_range("2023-01-01", periods=12, freq="MS"), "amount": 1})
    for rows, remarks in ((12, []), (11, ["The last quarter is incomplete"])):
        made = make_evo(sales=months.head(rows)).ask("plot total amount by quarter")
        assert [remark.partition(":")[0] for remark in figure_of(made).remarks] == remarks


def changed(*parts):
    every = [Contribution(dimension="team", **part) for part in parts]
    other = Breakdown(dimension="site", table="costs", score=0.1, contributions=every)
    periods = {"before_period": "May", "after_period": "June", "before": 1, "after": 2}
    change = Change(measure="cost", contributions=every, dimensions=[other, other], **periods)
    return answer(more={"change": change}, team=TEAMS, before=range(4), after=range(4))


def test_a_change_is_drawn_as_its_contributions():
    explained = changed({"value": "a", "delta": 5}, {"value": None, "delta": -4})
    assert [(d.x, d.y, d.series) for d in figure_of(explained).data] == [
        ("a", 5, "rise"),
        ("(missing)", -4, "fall"),
    ]
    [fold] = [each for each in answer_view(explained).folds if each.id == "dimensions"]
    assert fold.entries[0].facts[0].text == "a +5; (missing) -4"


def test_mix_and_rate_are_drawn_apart():
    figure = figure_of(changed({"value": "a", "delta": 1, "mix": 3, "rate": -2}))
    assert [(d.y, d.series) for d in figure.data] == [(3, "mix"), (-2, "rate")]
