"""A model says where to look. What is found is up to the same tests."""

import pytest

from tests.agent.conftest import own_ports, script
from tests.exploration.tickets import tickets
from tests.scripted_model import call

__all__ = ["own_ports", "script"]

WEEKEND = {"role": "dimension", "name": "weekend", "sql": "DAYOFWEEK(opened_at) IN (0, 6)"}


def look_at(*angles):
    return call("look_at", angles=list(angles))


@pytest.fixture
def frame():
    frame = tickets()
    return frame.assign(cost=frame["cost"] + 30 * (frame["opened_at"].dt.day_of_week > 4))


def test_it_finds_what_code_alone_does_not_and_a_rerun_calls_no_model(make_evo, script, frame):
    assert make_evo(tickets=frame).explore().findings == []
    idle = {"role": "measure", "name": "double parts", "sql": "parts * 2"}
    model = script(look_at(WEEKEND, idle), look_at())
    first, again = (make_evo(options=model.options, tickets=frame).explore() for _ in range(2))

    [finding] = first.findings
    assert "for weekend True" in finding.text and finding.text in model.told()
    assert [each.text for each in again.findings] == [finding.text]
    assert (first.usage.model_calls, again.usage.model_calls, len(model.requests)) == (2, 0, 2)
    assert make_evo(options=model.options, tickets=frame).explore(fresh=True).findings == []


@pytest.mark.parametrize(
    "sql", ["SUM(cost)", "(SELECT 1 FROM tickets)", "no_such", "1); DROP TABLE t"]
)
def test_a_bad_angle_is_sent_back(make_evo, script, frame, sql):
    model = script(look_at({"role": "measure", "name": "bad", "sql": sql}), look_at(WEEKEND))
    assert len(make_evo(options=model.options, tickets=frame).explore().findings) == 1
    assert model.told().startswith("bad: ")


def test_no_private_value_reaches_the_model(make_evo, script, frame):
    people = frame["ticket_id"].map(lambda at: f"Zqx {max(at % 8 - 4, 0)}")
    cast = {"role": "measure", "name": "cast", "sql": "CAST(assigned_to AS INT)"}
    initial = {"role": "dimension", "name": "shouted", "sql": "UPPER(assigned_to) || site"}
    model = script(look_at(cast, initial), look_at())
    made = make_evo(options=model.options, tickets=frame.assign(assigned_to=people)).explore()

    assert any("Zqx 0" in finding.text for finding in made.findings)
    assert len(model.requests) == 2 and "zqx" not in model.received.lower()


def test_a_model_that_only_talks_costs_no_finding(make_evo, script):
    frame = tickets().assign(queue=["a", "a", "a", "b", "c"] * 300)
    made = make_evo(options=script("Costs are up 900%!").options, tickets=frame).explore()
    assert [finding.kind for finding in made.findings] == ["imbalance"]
    assert "900" not in "".join([*made.notes, made.text]) and "added nothing" in made.notes[0]
