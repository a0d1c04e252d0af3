from contextlib import closing

import pytest

from evo_jupyter import Evo
from kernel_tools.tools.explain_change import ExplainChange
from tests.scripted_model import call
from tests.trade import trade_frames

QUESTION = "How come we spent more last month?"
MARCH = "order_date >= DATE '2025-03-01' AND order_date < DATE '2025-04-01'"
COST = f"SELECT SUM(cost) FROM orders WHERE {MARCH}"
WHY = call("explain_change", sql=COST, expected="rise", text="spending")


@pytest.fixture
def frames():
    return trade_frames()


@pytest.fixture
def kernel(make_evo, frames):
    return lambda model=None, **more: make_evo(
        options={"namespace": frames, **(model.options if model else {}), **more}
    )


def test_one_call_and_no_finding_goes_back(script, kernel):
    model = script(WHY)
    answer = kernel(model).ask(QUESTION)
    assert answer.text.startswith("Spending rose from")
    assert (answer.change.contributions[0].value, answer.usage.model_calls) == ("Germany", 1)
    assert "zqx" not in model.received.lower()


def test_with_no_title_the_figure_is_called_by_its_heading(script, kernel):
    why = call("explain_change", sql=COST.replace("SUM(cost)", "SUM(cost) AS all_costs"))
    assert kernel(script(why)).ask(QUESTION).text.startswith("All costs rose from")


def test_a_column_of_years_points_to_the_dates_beside_it(script, kernel, frames):
    frames["orders"]["year"] = frames["orders"].order_date.dt.year
    by_year = "SELECT SUM(cost) FROM orders WHERE year = 2025"
    model = script(call("explain_change", sql=by_year, before="2025-02"), WHY)
    kernel(model).ask(QUESTION)
    assert "Give the period by order_date instead." in model.told()


def test_a_replay_ranks_todays_data_with_no_model(script, kernel, frames):
    kernel(script(WHY)).ask(QUESTION)
    orders = frames["orders"]
    orders.loc[(orders.channel == "web") & (orders.order_date >= "2025-03-01"), "cost"] += 5000
    again = kernel().ask(QUESTION)
    assert (again.change.contributions[0].value, again.usage.model_calls) == ("web", 0)
    assert again.replayed is not None
    assert kernel(today="2025-05-02").ask(QUESTION).replayed is None


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        ({"sql": "SELECT SUM(cost) FROM orders"}, "one period"),
        (
            {"sql": f"SELECT region, SUM(cost) FROM orders WHERE {MARCH} GROUP BY 1"},
            "one aggregate",
        ),
        ({"sql": COST, "before": "the month before"}, "2024-Q1"),
        ({"sql": COST, "by": ["weather"]}, "cannot be split by weather"),
        ({"sql": f"{COST} AND channel = 'wbe'"}, "not accepted"),
    ],
)
def test_a_mistake_goes_back_for_repair(script, kernel, mistake, hint):
    model = script(call("explain_change", **mistake), WHY)
    assert kernel(model).ask(QUESTION).change is not None
    assert hint in model.told()


@pytest.mark.parametrize(
    "march",
    [
        "strftime(order_date, '%Y-%m') = '2025-03'",
        "YEAR(order_date) = 2025 AND MONTH(order_date) = 3",
        "order_date BETWEEN '2025-03-01' AND '2025-03-31'",
    ],
)
def test_as_a_look_up_it_masks_private_values(kernel, march):
    tool = ExplainChange(sql=f"SELECT SUM(cost) FROM orders WHERE {march}", before="2024-03")
    evo = kernel()
    with evo._toolbox() as box:
        box.build(None)
        text = tool.run(box)
    assert "in March 2024 to" in text
    assert "country: Germany +" in text
    assert "customer name (score" in text
    assert "zqx" not in text.lower()


def test_it_travels_with_the_notebook_after_a_follow_up(script, kernel, frames, tmp_path):
    questions = ["What did we pay out last month?", "why?"]
    author = kernel(script(call("answer", sql=COST), WHY))
    for question in questions:
        author.ask(question)
    with closing(Evo(tmp_path / "elsewhere", namespace=frames, today="2025-04-15")) as reader:
        reader.use_attachment(author.attachment().cell.removeprefix("%%evo_ontology"))
        _, answer = map(reader.ask, questions)
    assert (answer.replayed.attached, answer.change.contributions[0].value) == (True, "Germany")
