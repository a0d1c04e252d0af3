import json

import pandas as pd
import pytest

from kernel_tools.errors import EvoError, ModelError
from tests.agent.shop import COUNT
from tests.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, Call, answer, call


def test_a_plain_question_costs_one_call(script, shop, wire):
    sql = (
        "SELECT SUM(amount) FROM orders o JOIN customers c ON c.customer_id = o.customer_id "
        "WHERE country = 'Norway'"
    )
    model, progress = script(answer(sql, "Total amount in Norway"), wire=wire), []
    result = shop(model, progress=progress.append).ask("What is the total amount in norway?")
    assert (result.status, result.text) == ("answered", "Total amount in Norway: 60.50.")
    assert (result.usage.model_calls, result.usage.tokens) == (1, INPUT_TOKENS + OUTPUT_TOKENS)
    assert result.usage.cost is None
    assert [(r.term, r.values) for r in result.resolved] == [
        ("amount", []),
        ("country", ["Norway"]),
    ]
    assert list(map(str, result.path)) == ["orders —association→ customers"]
    assert f"Asking {model.name} (turn 1)" in progress


@pytest.mark.parametrize(
    ("joins", "hops"),
    [
        ("JOIN customers USING (customer_id)", ["orders —association→ customers"]),
        (", products p WHERE p.product_id = o.product_id", ["orders —association→ products"]),
        ("JOIN customers c ON c.customer_id = o.order_id", ["orders —unproven join→ customers"]),
        (
            "JOIN customers USING (customer_id) JOIN products p ON o.product_id = p.product_id",
            ["orders —association→ customers", "orders —association→ products"],
        ),
    ],
)
def test_each_join_is_a_hop(script, shop, joins, hops):
    model = script(answer(f"SELECT COUNT(*) FROM orders o {joins}"))
    assert list(map(str, shop(model).ask("How many?").path)) == hops


def test_ollama(script, shop):
    model = script(call("execute_sql", sql=COUNT), answer(COUNT), wire="ollama")
    assert shop(model).ask("How many?").df.iat[0, 0] == 4
    assert model.told().startswith("Rows: 1.")


def test_a_known_model_has_a_cost(script, shop):
    assert shop(script(answer(COUNT), name="gpt-4o-mini")).ask("How many?").usage.cost > 0


def test_several_calls_in_one_reply_are_all_answered(script, shop, wire):
    lookups = [
        call("browse", text="status"),
        call("resolve", mentions=["teapot", "products", "unicorn"]),
        call("execute_sql", sql="SELECT MAX(amount) * 101 FROM orders"),
    ]
    model = script(lookups, answer(COUNT), wire=wire)
    result = shop(model).ask("How many?")
    outputs = json.dumps(model.requests[1]["messages"][2:])
    for expected in ("'SHIPPED'", "products.name: 'Teapot'", "Table products", "no term", "4040"):
        assert expected in outputs
    tools = "resolve model browse resolve execute_sql model execute_sql"
    assert " ".join(step.tool for step in result.trace) == tools


def test_the_trace_holds_what_was_sent(script, shop):
    model = script(call("execute_sql", sql=COUNT), answer(COUNT))
    first, second = (s.sent for s in shop(model).ask("How many?").trace if s.tool == "model")
    system, task, _, output = (message.get("content") for message in model.requests[1]["messages"])
    assert system in first and task in first and task not in second
    assert json.loads(first.partition("\n")[0]) == model.requests[0]["tools"]
    assert output in second


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        (answer("SELECT amont FROM orders"), "amont"),
        (answer("DROP TABLE orders"), "read-only"),
        (answer("SELECT 42"), "reads no table"),
        (call("answer", text="Four"), "sql: Field required"),
        (call("python", code="1"), "There is no tool python"),
        (Call("answer", '{"sql": "SELECT'), "not valid"),
        ([answer(COUNT), answer("SELECT * FROM products")], "exactly one"),
    ],
)
def test_a_mistake_is_sent_back_for_repair(script, shop, wire, mistake, hint):
    model = script(mistake, answer(COUNT), wire=wire)
    assert shop(model).ask("How many?").text == "Orders: 4."
    assert hint in model.told()


def test_the_user_gets_every_row_and_the_model_a_preview(script, shop):
    sql = "SELECT n, REPLACE(note, 'a', note || note) AS t FROM orders, range(500) AS r(n)"
    model = script(call("execute_sql", sql=sql), answer(sql, "Notes"))
    result = shop(model).ask("List the notes")
    assert (result.text[:17], len(result.df)) == ("Notes: 2,000 rows", 2000)
    assert model.told().startswith("Rows: 2,000.")
    assert model.told().count("\n") == 21


@pytest.mark.parametrize(
    ("arguments", "status", "reason", "options"),
    [
        ({"reason": "No costs are held."}, "unknown", "No costs are held.", []),
        (
            {"reason": "Which?", "options": ["net", "gross"]},
            "ambiguous",
            "Which?",
            ["net", "gross"],
        ),
        ({"reason": "It is about 12%.", "options": None}, "unknown", "The model found no way", []),
    ],
)
def test_declining(script, shop, wire, arguments, status, reason, options):
    result = shop(script(Call("decline", arguments), wire=wire)).ask("What is the margin?")
    assert (result.status, result.options, result.df) == (status, options, None)
    assert result.text.startswith(reason)


@pytest.mark.parametrize("limits", [(1, 1, 1), (1, 2, 3)])
def test_a_model_that_repeats_a_call_or_a_mistake_is_stopped(script, shop, limits):
    model = script(*(answer(f"SELECT amont FROM orders LIMIT {limit}") for limit in limits))
    with pytest.raises(ModelError, match=r"repeating.*amont"):
        shop(model).ask("How many?")
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("variable", "value", "calls"), [("EVO_MAX_TURNS", "3", 3), ("EVO_MAX_TOKENS", "200", 0)]
)
def test_an_exhausted_budget_is_an_error(script, shop, monkeypatch, variable, value, calls):
    monkeypatch.setenv(variable, value)
    model = script(lambda body: call("browse", text=str(len(body["messages"]))))
    with pytest.raises(ModelError, match=f"budget.*{variable}"):
        shop(model).ask("How many?")
    assert len(model.requests) == calls


def test_a_budget_must_be_a_number(script, shop, monkeypatch):
    monkeypatch.setenv("EVO_MAX_TURNS", "many")
    with pytest.raises(EvoError, match="EVO_MAX_TURNS must be"):
        shop(script(answer(COUNT))).ask("How many?")


def test_a_model_cannot_pick_between_copies_of_a_frame(script, make_evo):
    frame = pd.DataFrame({"region": ["East", "West"], "amount": [1, 2]})
    model = script(*[answer("SELECT SUM(amount) FROM raw")] * 2)
    evo = make_evo(options=model.options, raw=frame, df_clean=frame.head(1))

    assert evo.ask("What is the total amount?").options == ["df_clean", "raw"]
    assert evo.ask("What is the total amount in raw?").df.iat[0, 0] == 3
