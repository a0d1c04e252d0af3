import pandas as pd
import pytest

from evo_jupyter.charts.request import chart_request


@pytest.fixture
def read(make_evo):
    evo = make_evo(
        parcels=pd.DataFrame({"price": [1.5, 2], "weight": [3, 4], "depot": ["a", "b"]}),
        birds=pd.DataFrame({"wing_length_mm": [1, 2], "lifeExp": [3, 4]}),
        farms=pd.DataFrame({"plot_size": [1, 2]}),
    )
    with evo._toolbox() as box:
        yield lambda question: chart_request(question, box.tables)


@pytest.mark.parametrize(
    ("question", "rest", "kind"),
    [
        ("Plot price by month", "price by month", "any"),
        ("Can you visualise the price by depot?", "the price by depot?", "any"),
        ("Price by depot as a pie chart.", "Price by depot.", "pie"),
        ("Price by depot, as a line graph", "Price by depot", "line"),
        ("Show me a stacked bar chart of price by depot", "price by depot", "bar"),
        ("Pie chart of price by depot", "price by depot", "pie"),
        ("plot price by depot as bars", "price by depot", "bar"),
        ("price by depot (bar chart)", "price by depot", "bar"),
        ("Total price by depot, and plot it", "Total price by depot", "any"),
        ("A heatmap of price by depot", "price by depot", "other"),
        ("price by depot as a table", "price by depot", "none"),
        ("各仓库的价格，用饼图显示", "各仓库的价格", "pie"),
        ("Histogram of price", "list price of parcels", "histogram"),
        ("Plot the distribution of price", "list price of parcels", "histogram"),
        ("Plot price against weight", "list price and weight of parcels", "scatter"),
        (
            "Scatter of price vs weight by depot",
            "list price and weight and depot of parcels",
            "scatter",
        ),
        (
            "Plot wing length vs life expectancy",
            "list wing length and life expectancy of birds",
            "scatter",
        ),
        ("Plot price vs weight by depot", "price vs weight by depot", "any"),
        ("Plot price this month vs last month", "price this month vs last month", "any"),
        ("Plot the trend of price.", "price over time", "any"),
        ("Plot that", "", "any"),
        ("as a pie chart instead", "", "pie"),
        ("Show it as a bar chart", "", "bar"),
    ],
)
def test_words_that_ask_for_a_chart(read, question, rest, kind):
    left, request = read(question)
    assert (left, request.kind) == (rest, kind)


@pytest.mark.parametrize(
    "question",
    [
        "Plot size by farm",
        "Which songs are in the chart?",
        "How many bars are there?",
        "Revenue by product line",
        "How many apple pies were sold in a line of shops?",
        "Which team has the most draws?",
    ],
)
def test_words_that_do_not(read, question):
    assert read(question) == (question, None)
