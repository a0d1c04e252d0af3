import base64
import re
import subprocess
import sys
from html import escape
from io import BytesIO

import pandas as pd
import pytest
from PIL import Image

from evo_jupyter.view import answer_bundle
from tests.charts.samples import AWKWARD, every_shape


@pytest.fixture
def evo(make_evo):
    days = pd.date_range("2024-01-01", periods=120)
    costs = pd.DataFrame({"day": days, "team": list("abc") * 40, "cost": range(120)})
    return make_evo(costs=costs)


@pytest.mark.parametrize("answer", every_shape(), ids=lambda answer: answer.text)
def test_names_and_values_stay_text_in_the_chart_and_in_its_fallback(answer):
    saved = BytesIO()
    answer.chart.save(saved, format="png")
    assert len(Image.open(saved).getcolors(10**6)) > 10
    fields = re.findall(r"'field': '(.*?)'", str(answer.chart.to_dict()["encoding"]))
    assert fields and all(re.fullmatch(r"\w+", field) for field in fields)

    html = answer_bundle(answer)["text/html"]
    assert f"{escape(AWKWARD)}</b>" in html or f"{escape(AWKWARD)} by" in html
    assert "<img src=x" not in html and "<svg" not in html


def test_the_fallback_draws_the_values(evo):
    html = answer_bundle(evo.ask("Plot cost by team"))["text/html"]
    widths = re.findall(r"width:([\d.]+)px;height:16px;background-color:#", html)
    assert [round(float(width) / 340 * 2420, -1) for width in widths] == [2420, 2380, 2340]

    html = answer_bundle(evo.ask("Cost by team as a pie chart"))["text/html"]
    png = Image.open(BytesIO(base64.b64decode(re.search(r'base64,(.*?)"', html)[1])))
    areas = [count for count, ink in png.getcolors() if ink]
    assert [area / sum(areas) for area in areas] == pytest.approx([0.339, 0.333, 0.328], abs=0.005)


def test_the_chart_is_edited_and_saved(evo, tmp_path):
    answer = evo.ask("Plot cost by month")
    assert answer.question == "Plot cost by month"
    assert answer.chart.data["total_cost"].tolist() == answer.df["total_cost"].tolist()

    answer.chart.title = "Spending"
    answer.chart.mark_bar().encode(color="total_cost").save(tmp_path / "cost.svg")
    picture = (tmp_path / "cost.svg").read_text()
    assert ">Spending<" in picture and ">Feb 2024<" in picture and "mark-rect" in picture
    assert "text/html" not in answer.chart._repr_mimebundle_()


@pytest.mark.parametrize(
    ("question", "mark", "rows"),
    [("Cost by month as a bar chart", "bar", 4), ("Histogram of cost", "bar", 12)],
)
def test_the_planner_answers_a_request(evo, question, mark, rows):
    chart = evo.ask(question).chart
    assert (chart.to_dict()["mark"]["type"], len(chart.data)) == (mark, rows)


def test_showing_an_answer_loads_no_chart_library():
    program = """
import sys
from tests.charts.samples import every_shape
assert all("<b>" in answer._repr_mimebundle_()["text/html"] for answer in every_shape())
assert not {"altair", "vl_convert"} & sys.modules.keys()
"""
    root = __file__.rpartition("tests")[0]
    subprocess.run([sys.executable, "-c", program], cwd=root, check=True)
