import json

import pytest

from evo_jupyter.agent.calls import written_calls
from kernel_tools.tools.declarations import TOOLS
from tests.agent.shop import COUNT
from tests.scripted_model import Fail, answer, call, written

CTE = (
    "WITH a AS (\nSELECT ';' AS x, '{\"k\": 1}' AS y FROM t\n),\n\nb AS (SELECT 1)\nSELECT * FROM a"
)


def test_a_server_that_refuses_tools_is_asked_in_json_from_then_on(script, shop, wire):
    refusal = Fail(400, "this model does not support tools")
    model = script(
        refusal, written("execute_sql", sql=COUNT), written("answer", sql=COUNT), wire=wire
    )
    evo = shop(model)
    assert evo.ask("How many?").df.iat[0, 0] == 4
    assert model.told().startswith("Rows: 1.")
    assert evo.ask("How many again?").usage.model_calls == 1
    assert ["tools" in request for request in model.requests] == [True, False, False, False]


def test_a_server_that_refuses_a_schema_too_gets_plain_text(script, shop):
    model = script(
        Fail(500, "tools param requires --jinja"), Fail(400, "bad response_format"), COUNT
    )
    assert shop(model).ask("How many?").df.iat[0, 0] == 4
    assert ["response_format" in request for request in model.requests] == [False, True, False]


def test_a_model_that_ignores_tools_is_remembered(script, shop, wire):
    model = script("There are 977 orders.", written("answer", sql=COUNT), wire=wire)
    evo = shop(model)
    assert [evo.ask("How many?", fresh=True).text for _ in range(2)] == ["Orders: 4."] * 2
    assert ["tools" in request for request in model.requests] == [True, False, False]


def test_a_schema_bounds_prose_and_never_sql(script, shop):
    model = script("Hello.", written("answer", sql=COUNT))
    shop(model).ask("How many?")
    calls = model.requests[1]["response_format"]["json_schema"]["schema"]["anyOf"]
    arguments = calls[-2]["properties"]["arguments"]["properties"]
    assert {name: "maxLength" in arguments[name] for name in arguments} == {
        "sql": False,
        "text": True,
        "python": False,
    }
    assert model.requests[1]["max_tokens"] < model.requests[0]["max_tokens"]


def test_one_slip_into_prose_does_not_cost_a_model_its_tools(script, shop):
    model = script(call("execute_sql", sql=COUNT), "It is four.", answer(COUNT))
    assert shop(model).ask("How many?").status == "answered"
    assert all("tools" in request for request in model.requests)


def test_prose_is_never_an_answer(script, shop, wire):
    model = script("There are 977 orders.", wire=wire)
    result = shop(model).ask("How many?")
    assert (result.status, result.df) == ("unknown", None)
    assert "no query" in result.reason and "977" not in repr(result)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "text",
    [
        CTE,
        f"Here it is: {CTE}",
        f"Sure.\n```sql\n{CTE}\n```\nThis should select from a.",
        f"```\n{CTE}",
        f"<think>SELECT 1 FROM t?</think>{CTE}",
        written("answer", sql=CTE),
        written("answer", sql=f"```sql\n{CTE}```"),
        f"```json\n{written('answer', sql=CTE)}\n```",
        written("answer", sql=CTE).replace("\\n", "\n"),
        written("answer", sql=CTE) * 3,
        json.dumps({"sql": CTE}),
        json.dumps({"tool": "answer", "sql": CTE}),
        json.dumps({"answer": {"sql": CTE}}),
        f"<tool_call>{json.dumps({'name': 'answer', 'arguments': json.dumps({'sql': CTE})})}",
    ],
)
def test_a_query_is_read_whole(text):
    (found,) = written_calls(text, TOOLS)
    assert (found.name, found.checked(TOOLS).sql) == ("answer", CTE)


@pytest.mark.parametrize(
    "text",
    ["With this data I cannot select one from them.", written("execute_sql", sql=CTE)[:-1], "{}"],
)
def test_text_without_a_whole_call(text):
    assert written_calls(text, TOOLS) == []
