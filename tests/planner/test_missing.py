"""A fact that is not recorded is unknown. Having none of something is an answer."""

import pandas as pd
import pytest

from tests.scripted_model import ScriptedModel, answer

FRAMES = {
    "people": pd.DataFrame(
        {"id": [1, 2], "name": ["Uma", "Vic"], "manager_id": [None, 1], "desk": ["D4", None]}
    ),
    "tools": pd.DataFrame({"id": [1, 2], "name": ["lathe", "drill"], "owner_id": [1, None]}),
    "repairs": pd.DataFrame(
        {"id": [1, 2], "tool_id": [1, 1], "technician": ["Wen", "Wen"], "cost": [5, 7]}
    ),
}


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Who owns the drill?", "No owner is recorded for drill."),
        ("Who is the manager of Uma?", "No manager is recorded for Uma."),
        ("What is the desk of Vic?", "No desk is recorded for Vic."),
        ("Who is the technician of the drill?", "No technician is recorded for drill."),
    ],
)
def test_a_missing_fact_is_named(make_evo, question, reason):
    result = make_evo(**FRAMES).ask(question)

    assert (result.status, result.reason, result.df) == ("unknown", reason, None)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Who reports to Vic?", []),
        ("List the repairs of the drill", []),
        ("Which tools does Vic own?", []),
        ("How many repairs did the drill have?", [[0]]),
        ("What is the total cost of repairs for the drill?", [[0]]),
    ],
)
def test_none_is_an_answer(make_evo, question, rows):
    result = make_evo(**FRAMES).ask(question)

    assert result.status == "answered", result
    assert result.df.to_numpy().tolist() == rows


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN"])
def test_a_models_query_is_judged_the_same_way(make_evo, join):
    sql = f"SELECT p.name FROM tools t {join} people p ON p.id = t.owner_id WHERE t.name = 'drill'"
    with ScriptedModel(answer(sql)) as model:
        result = make_evo(options=model.options, **FRAMES).ask("Who owns the drill?")

    assert result.reason == "No owner is recorded for drill."
