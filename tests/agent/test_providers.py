"""What single providers do differently, and what LiteLLM makes of it."""

import json
import re

import pytest

from evo_jupyter.evolution.edits.content import CONTENT_EDITS
from evo_jupyter.evolution.edits.schema import SCHEMA_EDITS
from evo_jupyter.evolution.edits.tool import TOOL_EDITS
from kernel_tools.errors import ModelError
from kernel_tools.tools.declarations import TOOLS
from tests.agent.shop import COUNT
from tests.scripted_model import Fail, Raw, Say, answer, written

QUOTA = "You exceeded your current quota, please check your plan and billing details."
HALF_A_QUERY = f"{COUNT} WHERE amount > 1"


def chat(finish_reason, **message):
    choice = {"index": 0, "message": {"role": "assistant", **message}}
    return Raw({"id": "r", "model": "m", "choices": [choice | {"finish_reason": finish_reason}]})


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Raw({"id": "r", "model": "m", "choices": []}), "empty"),
        (chat("error", content=HALF_A_QUERY), "cut off by its server"),
        (chat("insufficient_system_resource", content=HALF_A_QUERY), "cut off by its server"),
        (chat("stop", content=[{"type": "text"}]), r"Invalid response object\. Try"),
        (Fail(403, "Your project has no access to this model"), "no access to this model"),
        (Fail(429, "Request too large on tokens per min: Limit 10, Requested 40"), "--on SOURCE"),
        (Fail(400, "The input token count (9) exceeds the maximum (8)"), "--on SOURCE"),
        (Fail(429, f"{QUOTA} Please retry in 41.2s."), "Wait 41 seconds"),
        (Fail(429, f"{QUOTA} limit: 0. Please retry in 3s."), "no credit"),
    ],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_failure_is_told_from_those_that_it_looks_like(script, shop, reply, advice):
    model = script(reply)
    with pytest.raises(ModelError, match=advice):
        shop(model).ask("How many?")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("failure", "wait"),
    [
        (Fail(429, f"{QUOTA} Please retry in 10.5s."), 10.5),
        (Fail(500, "The server had an error while processing your request."), 0.5),
    ],
)
def test_a_passing_failure_is_waited_out(script, shop, waits, failure, wait):
    assert shop(script(failure, answer(COUNT))).ask("How many?").status == "answered"
    assert waits == [wait]


def test_a_call_that_the_server_cannot_read_is_asked_for_as_text(script, shop):
    model = script(Fail(400, "Failed to call a function."), written("answer", sql=COUNT))
    assert shop(model).ask("How many?").status == "answered"


def test_only_the_default_reply_limit_gives_way_to_a_small_context(script, shop, monkeypatch):
    no_room = Fail(400, "'max_tokens' is too large: this model's maximum context length is 4096")
    model = script(lambda body: no_room if "max_tokens" in body else answer(COUNT))
    evo = shop(model)
    assert evo.ask("How many?").status == "answered"
    monkeypatch.setenv("EVO_MAX_REPLY_TOKENS", "4000")
    with pytest.raises(ModelError, match="context window"):
        evo.ask("How many?", fresh=True)


def test_signed_reasoning_goes_back_where_it_came(script, shop):
    signed = [{"type": "reasoning.encrypted", "data": "sealed"}]
    function = {"name": "browse", "arguments": json.dumps({"text": "orders"})}
    calls = [{"id": "a", "type": "function", "function": function}]
    reply = chat("tool_calls", tool_calls=calls, reasoning_details=signed, refusal=None)
    model = script(reply, answer(COUNT), name="openrouter/any/model")
    shop(model).ask("How many?")
    sent_back = {"role": "assistant", "tool_calls": calls, "reasoning_details": signed}
    assert model.requests[1]["messages"][2] == sent_back


def test_thinking_blocks_go_back_with_parallel_calls(script, shop):
    blocks = [
        {"type": "thinking", "thinking": "Look first.", "signature": "sealed"},
        {"type": "redacted_thinking", "data": "hidden"},
        *({"type": "tool_use", "id": n, "name": "browse", "input": {"text": n}} for n in "ab"),
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    reply = Raw({"model": "m", "content": blocks, "stop_reason": "tool_use", "usage": usage})
    model = script(reply, answer(COUNT), wire="anthropic")
    shop(model).ask("How many?")
    _, said, told = model.requests[1]["messages"]
    assert said["content"] == blocks
    assert [result["tool_use_id"] for result in told["content"]] == ["a", "b"]


@pytest.mark.parametrize(("reply_tokens", "context"), [("4096", 16_384), ("20000", 32_768)])
def test_ollama_is_given_a_context_that_fits(script, shop, monkeypatch, reply_tokens, context):
    monkeypatch.setenv("EVO_MAX_REPLY_TOKENS", reply_tokens)
    model = script(answer(COUNT), wire="ollama")
    shop(model).ask("How many?")
    assert model.requests[0]["options"]["num_ctx"] == context


def test_a_cut_reply_is_noticed_under_either_name_for_ollama(script, shop):
    model = script(Say(HALF_A_QUERY, cut_off=True), wire="ollama", name="ollama/scripted")
    with pytest.raises(ModelError, match="cut off"):
        shop(model).ask("How many?")


def test_every_tool_is_declared_as_the_strictest_provider_allows(make_evo):
    def check(schema):
        assert set(schema) <= {"type", "enum", "required", "items", "properties"}
        if schema["type"] == "array":
            check(schema["items"])
        if schema["type"] == "object":
            assert schema["properties"].keys() >= set(schema.get("required", ()))
            assert schema["properties"]
            for name, part in schema["properties"].items():
                assert re.fullmatch(r"[a-z]\w{0,63}", name)
                check(part)

    ontology = make_evo()._ontology
    for tool in (*TOOLS, *CONTENT_EDITS, *TOOL_EDITS, *SCHEMA_EDITS):
        declared = tool.declaration(ontology)
        assert re.fullmatch(r"[a-z]\w{0,63}", declared["name"])
        assert 0 < len(declared["description"]) <= 1024
        check(declared["parameters"])
