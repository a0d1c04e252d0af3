"""Model-written replies on the demo world, played back and graded by its answer key."""

import json
import runpy
from pathlib import Path

import pytest

from evo_jupyter.evolution.cases import case_of
from evo_jupyter.evolution.grading.verdict import grade
from evo_jupyter.evolution.key.file import read_key
from tests.scripted_model import Call, call

DEMO = Path(__file__).parents[2] / "notebooks/larkspur"
EXCHANGES = json.loads(Path(__file__).with_name("exchanges.json").read_text())["exchanges"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("larkspur")
    runpy.run_path(str(DEMO / "world.py"))["World"](seed=7).write(folder)
    return folder


@pytest.mark.parametrize("question", EXCHANGES)
def test_a_real_exchange_ends_in_the_keys_answer(make_evo, script, world, question):
    turns = [[Call(**each) for each in turn] for turn in EXCHANGES[question]]
    key = read_key(DEMO / "key.yaml")
    entry = next(each for each in key.questions if each.asks(question))
    evo = make_evo(world, options={**script(*turns).options, "today": key.today})
    answer = evo.ask(question)
    with evo._toolbox() as box:
        verdict = grade(answer, case_of(entry, key, box).expected, entry.quiet, entry.superseded)
    assert verdict.outcome.passes, verdict
    assert answer.usage.model_calls == len(turns)


def test_a_model_is_told_the_whole_chain_of_replacements(make_evo, script, world):
    model = script(call("decline", reason="No."))
    make_evo(world, options=model.options).ask('What replaced the decision "Settle weekly"?')
    assert "'Settle daily' -> 'Settle every hour'. Only the last is in force." in model.told()
