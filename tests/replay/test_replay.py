import json
import subprocess
import sys

import pandas as pd
import pytest

from evo_jupyter.replay.saved import SavedQuery
from kernel_tools.errors import EvoError
from tests.scripted_model import answer, call

QUESTION = "What did we take in altogether?"
TOTAL = answer("SELECT SUM(amount) AS takings FROM orders", "Takings")


def saved(evo):
    kept = map(SavedQuery.model_validate_json, evo._ontology.journal.saved_queries().values())
    return [query for query in kept if query.sql]


def test_a_new_kernel_reruns_the_query_on_current_data(script, kernel, frames):
    model = script(TOTAL)
    assert kernel(model).ask(QUESTION).text == "Takings: 155."
    frames["orders"] = frames["orders"].iloc[:4]
    again = kernel(model).ask(QUESTION.lower().rstrip("?"))
    assert (again.text, again.usage.model_calls, len(model.requests)) == ("Takings: 75.", 0, 1)
    assert again.replayed.model == model.name
    assert [step.tool for step in again.trace] == ["replay", "execute_sql"]
    assert again.freshness.sources[0].changed
    assert str(again.freshness.as_of) == "2025-03-20"


def test_replay_needs_no_key_and_does_not_import_litellm(script, make_evo, make_sqlite):
    path = make_sqlite(
        "CREATE TABLE orders (day TEXT, amount TEXT);"
        "INSERT INTO orders VALUES ('2025-01-02', '1,200'), ('2025-02-03', '34.5');"
    )
    model = script(answer("SELECT SUM(amount) FROM orders WHERE strftime('%d', day) != 'x'"))
    first = make_evo(path, options=model.options).ask(QUESTION)
    code = (
        "import sys; from evo_jupyter import Evo\n"
        f"for options in ({{}}, {model.options!r}):\n"
        f"    evo = Evo(**options); evo.connect({path.name!r})\n"
        f"    print(evo.ask({QUESTION!r}).text, 'litellm' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [f"{first.text} False"] * 2


def test_a_fresh_answer_replaces_the_saved_query(script, kernel):
    evo = kernel(script(TOTAL, answer("SELECT MAX(amount) FROM orders")))
    evo.ask(QUESTION)
    assert evo.ask(QUESTION, fresh=True).usage.model_calls == 1
    again = evo.ask(QUESTION)
    assert (again.df.iat[0, 0], again.usage.model_calls) == (80, 0)


def test_a_fresh_refusal_drops_it_but_not_the_planners(script, kernel):
    evo = kernel(script(TOTAL, call("decline", reason="Not recorded.")))
    evo.ask(QUESTION)
    assert evo.ask(QUESTION, fresh=True, model="builtin").status == "unknown"
    assert evo.ask(QUESTION).replayed
    evo.ask(QUESTION, fresh=True)
    assert saved(evo) == []


def test_a_check_replays_nothing_saves_nothing_and_leaves_the_notice(script, kernel, frames):
    evo = kernel(script(TOTAL, answer("SELECT MAX(amount) FROM orders")))
    evo.ask(QUESTION)
    evo.teach(QUESTION)
    frames["orders"] = frames["orders"].iloc[:4]
    before = saved(evo)
    assert evo.check(runs=1).questions[0].model_calls == 1
    assert saved(evo) == before
    assert evo.ask(QUESTION).freshness.sources[0].changed


def test_a_wrong_mark_is_recorded_and_the_question_asked_afresh(script, kernel):
    evo = kernel(script(TOTAL))
    with pytest.raises(EvoError, match="Ask it first"):
        evo.mark_wrong(QUESTION)
    evo.ask(QUESTION)
    evo.ask("Anything else about the amount?")
    evo.mark_wrong(QUESTION)
    runs = map(json.loads, evo._ontology.journal.trajectories())
    assert [run["marked_wrong"] for run in runs] == [True, False]
    assert evo.ask(QUESTION).usage.model_calls == 1


def test_another_model_is_asked_and_no_model_replays_the_latest(script, kernel):
    kernel(script(TOTAL)).ask(QUESTION)
    other = script(answer("SELECT MAX(amount) FROM orders"), name="openai/other")
    assert kernel(other).ask(QUESTION).usage.model_calls == 1
    assert kernel().ask(QUESTION).replayed.model == "openai/other"


def test_each_on_has_its_own_query(script, kernel):
    evo = kernel(script(TOTAL))
    calls = [evo.ask(QUESTION, on=on).usage.model_calls for on in ((), "orders", (), "orders")]
    assert calls == [1, 1, 0, 0]


def test_another_notebooks_frame_of_the_same_name_is_other_data(script, kernel, frames):
    model = script(TOTAL)
    kernel(model).ask(QUESTION)
    ours, frames["orders"] = frames["orders"], pd.DataFrame({"amount": [1], "dish": ["soup"]})
    assert kernel(model).ask(QUESTION).usage.model_calls == 1
    frames["orders"] = ours
    assert kernel().ask(QUESTION).df.iat[0, 0] == 155


def _supersede(evo, frames):
    frames["bookings"] = pd.DataFrame({"booked": [1.0, 2.0]})
    evo.supersede("orders", by="bookings")


def _edit(change):
    return lambda evo, frames: frames.update(orders=change(frames["orders"]))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda evo, _: evo.define("haul", "MAX(amount)", "orders"), "the meaning of “haul”"),
        (_edit(lambda df: df.assign(haul=df.amount * 2)), "the meaning of “haul”"),
        (_edit(lambda df: df.rename(columns={"amount": "net"})), "no column amount"),
        (_edit(lambda df: df.assign(amount=list("abcde"))), "the column orders.amount"),
        (_edit(lambda df: df.assign(status="sent")), "fails a check"),
        (lambda _, frames: frames.update(raw=frames["orders"].head(3)), "may now be about raw"),
        (_supersede, "which bookings replaces"),
    ],
)
def test_it_is_asked_afresh_when_its_grounds_change(script, kernel, frames, change, why):
    sql = "SELECT SUM(amount) FROM orders WHERE status = 'SHIPPED'"
    evo = kernel(script(answer(sql), call("decline", reason="Not recorded.")))
    evo.ask("What was our haul?")
    assert evo.ask("What was our haul?").replayed
    change(evo, frames)
    again = evo.ask("What was our haul?")
    assert (again.replayed, again.usage.model_calls) == (None, 1)
    assert why in " ".join(again.notes)


def test_a_changed_definition_is_not_replayed(script, kernel):
    evo = kernel(script(TOTAL, answer("SELECT MAX(amount) FROM orders")))
    evo.define("haul", "SUM(amount)", "orders")
    evo.ask("What was our haul?")
    evo.define("haul", "MAX(amount)", "orders")
    assert evo.ask("What was our haul?").df.iat[0, 0] == 80


def test_unrelated_changes_keep_it(script, kernel, frames):
    evo = kernel(script(TOTAL))
    evo.ask(QUESTION)
    evo.define("biggest", "MAX(amount)", "orders")
    frames["pets"] = pd.DataFrame({"pet": ["cat"]})
    frames["orders"] = frames["orders"].assign(tax=1, amount=[1, 2, 3, 4, 5])
    assert evo.ask(QUESTION).text == "Takings: 15."
    assert evo.last_answer.replayed


def test_a_result_in_the_models_words_is_not_saved(script, kernel, frames):
    sql = "SELECT country FROM orders GROUP BY 1 ORDER BY SUM(amount) DESC LIMIT 1"
    evo = kernel(script(call("execute_sql", sql=sql), answer(sql, "Germany leads")))
    evo.ask("Who leads?")
    assert "Germany" not in saved(evo)[0].model_dump_json()
    frames["orders"] = frames["orders"].iloc[:4]
    assert evo.ask("Who leads?").text == "Country: Norway."


@pytest.mark.parametrize(
    ("preview", "test", "calls"),
    [
        ("SELECT order_id FROM orders ORDER BY amount DESC LIMIT 1", "order_id = 15", 1),
        ("SELECT AVG(amount) FROM orders", "amount > 31", 1),
        ("SELECT country FROM orders ORDER BY amount DESC LIMIT 1", "country = 'Germany'", 1),
        ("SELECT DISTINCT status FROM orders", "status = 'SHIPPED'", 0),
        ("SELECT AVG(amount) FROM orders", "amount > (SELECT AVG(amount) FROM orders)", 0),
    ],
)
def test_a_value_read_off_a_preview_is_not_replayed(script, kernel, preview, test, calls):
    final = answer(f"SELECT COUNT(*) FROM orders WHERE {test}")
    evo = kernel(script(call("execute_sql", sql=preview), final))
    evo.ask("How many stand out?")
    assert evo.ask("How many stand out?").usage.model_calls == calls


def test_keys_from_a_traversal_are_not_replayed(script, kernel, frames):
    frames["employees"] = pd.DataFrame(
        {"employee_id": [1, 2, 3], "name": ["Ada", "Bo", "Cy"], "manager_id": [None, 1, 2]}
    )
    walk = call("traverse", start="Ada", edge="employees.manager_id", reverse=True, repeat=True)
    evo = kernel(script(walk, answer("SELECT name FROM employees WHERE employee_id IN (2, 3)")))
    first = evo.ask("Which employees sit under Ada?")
    assert "traverse" in [step.tool for step in first.trace]
    assert (first.status, saved(evo)) == ("answered", [])


def test_the_planner_saves_nothing(kernel):
    evo = kernel()
    assert evo.ask("total amount").df.iat[0, 0] == 155
    assert saved(evo) == []


def test_superseded_rows_are_left_out_anew_on_each_replay(script, kernel, frames):
    rules = {"rule_id": [1, 2, 3], "title": ["Leave 1", "Leave 2", "Leave 3"], "topic": "leave"}
    frames["rules"] = pd.DataFrame(rules | {"superseded_by": [2, None, None]})
    evo = kernel(script(answer("SELECT rule_id FROM rules WHERE topic = 'leave'")))
    assert list(evo.ask("Which rules cover leave?").df.rule_id) == [2, 3]
    frames["rules"] = pd.DataFrame(rules | {"superseded_by": [None, 3, None]})
    again = evo.ask("Which rules cover leave?")
    assert (list(again.df.rule_id), again.usage.model_calls) == ([1, 3], 0)
