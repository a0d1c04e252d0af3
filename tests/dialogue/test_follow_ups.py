from pathlib import Path

import pandas as pd
import pytest

from tests.trade import flat, trade_frames

LINES = (Path(__file__).parent / "rewritten.txt").read_text("utf-8").splitlines()
ROWS = flat()


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_it_comes_to_the_whole_question(trade, line):
    conversation, whole = line.split(" => ")
    *_, answer = map(trade.ask, conversation.split(" | "))
    assert answer.status == "answered", answer.text
    trade.ask("How many customers are there?")
    pd.testing.assert_frame_equal(answer.df, trade.ask(whole).df, check_dtype=False)


def test_the_answer_shows_the_whole_question(trade):
    trade.ask("What is the revenue by region?")
    answer = trade.ask("And only for Germany?")
    assert answer.question == "What is the revenue by region for Germany?"
    assert answer.follows == "What is the revenue by region?"
    assert answer.question in str(answer)


def test_those_are_the_rows_that_were_shown(trade):
    top = ROWS.groupby(["name", "country"]).revenue.sum().nlargest(10).reset_index()
    trade.ask("Top 10 customers by revenue")
    answer = trade.ask("Which of those are in Germany?")
    assert 0 < len(answer.df) < 10
    assert set(answer.df.name) == set(top[top.country == "Germany"].name)


def test_a_figure_of_the_frame(trade):
    earlier = trade.ask("revenue by country in 2024")
    answer = trade.ask("What is the average of those?")
    assert answer.df.iloc[0, 0] == pytest.approx(earlier.df.total_revenue.mean())
    assert answer.freshness == earlier.freshness


@pytest.mark.parametrize(
    ("earlier", "follow_up"),
    [
        ("Which region has the highest revenue?", "why?"),
        ("revenue in 2023 vs 2024", "what about March?"),
        ("revenue and cost by region", "what about quantity?"),
        ("total revenue", "top 3 only"),
        ("profit by zone", "and for Germany?"),
    ],
)
def test_it_declines_where_there_is_no_one_reading(trade, earlier, follow_up):
    trade.ask("total cost")
    trade.ask(earlier)
    assert trade.ask(follow_up).status == "unknown"


def test_with_nothing_before_it_says_so(make_evo):
    answer = make_evo(**trade_frames()).ask("And only for Germany?")
    assert (answer.status, answer.reason[:33]) == ("unknown", "This follows an earlier question,")


def test_a_year_after_a_month_is_settled_by_the_user(make_evo):
    evo = make_evo(**trade_frames())
    evo.ask("revenue in March 2024")
    options = evo.ask("what about 2023?").options
    assert options == ["revenue in March 2023", "revenue in 2023"]
    assert evo.settle("what about 2023?", options[0]).question == options[0]


def test_the_worst_of_a_cost_may_be_either_end(make_evo):
    evo = make_evo(**trade_frames())
    evo.ask("cost by country")
    options = evo.ask("just the worst 1").options
    assert options == ["Top 1 country by cost", "Bottom 1 country by cost"]
    dearest = ROWS.groupby("country").cost.sum().idxmax()
    assert list(evo.settle("just the worst 1", options[0]).df.country) == [dearest]


def test_a_flag_narrows_and_an_aggregate_changes_where_table_and_column_share_a_name(make_evo):
    fares = pd.DataFrame({"fare": [1.5, 2, 9, 70], "member": ["Yes", "Yes", "Yes", "No"]})
    evo = make_evo(fares=fares)
    evo.ask("average fare")
    evo.ask("only members")
    assert evo.ask("and the median?").df.iloc[0, 0] == 2


def test_the_chart_that_was_asked_for_stays(trade):
    trade.ask("cost by region")
    *_, answer = map(trade.ask, ["as a pie chart", "in 2024", "only Spain"])
    assert answer.chart_request.kind == "pie"
    assert trade.ask("Which of those is the lowest?").chart_request is None


def test_it_keeps_the_sources_of_its_question(make_evo):
    old = pd.DataFrame({"shop": ["Oslo", "Rome"], "amount": [1, 2]})
    evo = make_evo(old=old, new=old.assign(amount=[10, 20]))
    evo.ask("total amount", on="new")
    assert evo.ask("only Rome").df.iloc[0, 0] == 20


def test_teaching_takes_the_whole_question_and_a_check_has_no_conversation(make_evo):
    evo = make_evo(**trade_frames())
    evo.ask("total revenue")
    evo.ask("and for Spain?")
    assert evo.teach("and for Spain?").entry.question == "total revenue for Spain"
    evo.ask("total cost")
    evo.check()
    assert evo.ask("and for Norway?").question == "total cost for Norway"
