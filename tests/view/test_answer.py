import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from evo_jupyter.answer import Answer
from evo_jupyter.view import ANSWER_MIME_TYPE, answer_bundle, answer_text, answer_view, model
from evo_jupyter.view.model import FORMAT
from kernel_tools.tools.results import Step
from tests.view.mirror import extension_source, interfaces_in, models_in
from tests.view.samples import MARKUP, answered, filled_with


def page(answer):
    return BeautifulSoup(answer_bundle(answer)["text/html"], "html.parser")


def test_text_lines_up_numbers_and_wide_characters():
    assert answer_text(answered(reading="sum of revenue by region")).splitlines() == [
        "Revenue for 3 regions.",
        "Read as: sum of revenue by region",
        "",
        "region       revenue",
        "---------  ---------",
        "North       1,234.50",
        "東京            7.00",
        "(missing)  (missing)",
        "3 rows",
        "",
        "SQL:",
        "  SELECT region, sum(revenue)",
        "  FROM orders",
        "  GROUP BY region",
        "",
        "builtin · <1 ms",
    ]


@pytest.mark.parametrize("frame", [pd.DataFrame({"n": [7]}), pd.DataFrame({"a": [], "b": []})])
def test_a_single_value_or_no_rows_has_no_table(frame):
    assert answer_view(answered(df=frame)).table is None


def test_a_large_result_is_cut_and_says_so():
    table = answer_view(answered(df=pd.DataFrame(0, range(12345), ["same"] * 40))).table
    assert (len(table.rows), len(table.columns)) == (20, 30)
    assert table.caption == "First 20 of 12,345 rows, first 30 of 40 columns"


@pytest.mark.parametrize("text", ["I don't know.", "I don't know: nothing is called profit."])
def test_the_reason_is_given_once(text):
    refusal = Answer(question="?", status="unknown", text=text, reason="Nothing is called profit.")
    assert answer_text(refusal).lower().count("nothing is called profit") == 1


def test_commands_become_code():
    refusal = Answer(question="?", status="unknown", text="No.", next_steps=["Try `%evo a<b` or `"])
    step = page(refusal).li
    assert (step.code.text, step.text) == ("%evo a<b", "Try %evo a<b or `")


def test_html_folds_the_ways_to_check():
    folds = page(filled_with("x")).find_all("details")
    assert [fold.summary.text for fold in folds] == ["SQL", "Terms", "Freshness", "Path", "Trace"]
    assert not any(fold.has_attr("open") for fold in folds)
    assert all(word in folds[1].text for word in ("Mapping", "Constraints", "Evidence"))
    assert "Sent to model" in folds[4].text


def test_usage_of_a_model():
    assert answer_view(filled_with("m")).usage == "m · 1 call · 1,234 tokens · $0.0021 · 1.5 s"


def test_a_long_prompt_is_cut_and_says_so():
    answer = answered(trace=[Step(tool="model", sent="x" * 21_000)])
    assert "1,000 more characters" in answer_text(answer, unfolded=True)


def test_markup_stays_text():
    drawn = page(filled_with(MARKUP))
    assert drawn.img is None
    assert "<img src=x" in drawn.td.text


def test_control_characters_are_spelled_out():
    answer = filled_with("a\x1b[2J\r\x9b\u202e\x00")
    for drawn in (answer_text(answer, unfolded=True), answer_bundle(answer)["text/html"]):
        assert drawn.replace("\n", "").isprintable()
        assert r"a\x1b[2J\r\x9b\u202e\x00" in drawn


def test_a_cell_stays_on_its_row_and_can_be_saved():
    frame = pd.DataFrame({"note": ["a\nb", "\ud800"]}, dtype=object)
    saved = json.dumps(answer_bundle(answered(df=frame)), ensure_ascii=False).encode()
    assert json.loads(saved)[ANSWER_MIME_TYPE]["table"]["rows"] == [[r"a\nb"], [r"\ud800"]]


def test_the_extension_declares_the_same_view():
    source = extension_source("model.ts")
    assert interfaces_in(source) == models_in(model)
    assert f"FORMAT = {FORMAT};" in source
    assert f"'{ANSWER_MIME_TYPE}'" in source
