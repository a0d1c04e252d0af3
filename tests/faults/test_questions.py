"""Mangled questions get an answer or a refusal, and so does any other text that is typed."""

import pytest

from evo_jupyter import EvoError
from tests.faults.questions import ask_and_show, mangled
from tests.trade import trade_frames


@pytest.fixture
def evo(make_evo):
    return make_evo(**trade_frames(100))


@pytest.mark.parametrize("question", ["什么", "去年各地区00的销售额", "地区大于3的销售额"])
def test_what_fuzzing_found(evo, question):
    assert ask_and_show(evo, question).status == "unknown"


def test_a_seeded_sample(evo):
    asked = [question for question in mangled(0, 60) if "\ud800" not in question]
    assert {ask_and_show(evo, question).status for question in asked} >= {"answered", "unknown"}


def test_a_broken_character_is_named_wherever_it_is_typed(evo):
    text, sql = "over \ud800", "SELECT COUNT(*) FROM orders WHERE region = '\ud800'"
    for attempt in (
        lambda: evo.ask(text),
        lambda: evo.explore(text),
        lambda: evo.build(text),
        lambda: evo.define(text, "SUM(cost)"),
        lambda: evo.define("odd", "region = '\ud800'"),
        lambda: evo.teach("How many?", sql),
        lambda: evo.supersede("orders", "customers", text),
    ):
        with pytest.raises(EvoError, match=r"broken character, '\\ud800'"):
            attempt()
