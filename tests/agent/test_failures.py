import _thread
import os
import socket
import subprocess
import sys
import traceback
from types import SimpleNamespace

import pytest

from evo_jupyter.agent.redaction import redacted
from evo_jupyter.agent.settings import ModelSettings
from kernel_tools.errors import ModelError
from tests.agent.shop import COUNT
from tests.scripted_model import Fail, Say, answer


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Fail(401, "Incorrect API key"), "Set a valid .*_API_KEY"),
        (Fail(404, "model not found"), "has no model .*scripted"),
        (Fail(429, "Slow down", {"Retry-After": 600}), "rate limit. Wait 600 seconds"),
        (Fail(429, "insufficient_quota"), "no credit"),
        (Fail(400, "prompt is too long: 9 tokens > 8 maximum"), "context window"),
        (Fail(400, "the request exceeds the available context size"), "context window"),
        (Fail(500, "Out of memory" + "!" * 5000), "failed: Out of memory"),
        (Say(), "empty"),
        (Say(f"{COUNT} WHERE amount > 1", cut_off=True), "cut off"),
        (Say(calls=[answer(COUNT)], cut_off=True), "cut off"),
    ],
)
def test_a_failure_says_what_to_do(script, shop, wire, reply, advice, capfd):
    model = script(reply, wire=wire)
    with pytest.raises(ModelError, match=advice) as failure:
        shop(model).ask("How many?")
    assert len(str(failure.value)) < 320
    assert len(model.requests) == 1
    assert capfd.readouterr() == ("", "")


def test_a_rate_limit_is_retried_when_the_server_says(script, shop, wire, waits):
    model = script(Fail(429, headers={"Retry-After": 7}), Fail(503), answer(COUNT), wire=wire)
    assert shop(model).ask("How many?").status == "answered"
    assert waits == [7, 1]


def test_retries_end(script, shop, waits):
    with pytest.raises(ModelError, match="rate limit"):
        shop(script(Fail(429))).ask("How many?")
    assert waits == [0.5, 1, 2]


def test_a_silent_server_times_out(script, shop, wire):
    model = script(lambda _: model.closing.wait() and "late", wire=wire)
    with pytest.raises(ModelError, match="EVO_MODEL_TIMEOUT"):
        shop(model, model_timeout=0.2).ask("How many?")


def test_the_stop_button_ends_the_wait(script, shop):
    def stop_and_hang(_):
        _thread.interrupt_main()
        return model.closing.wait() and "late"

    model = script(stop_and_hang, answer(COUNT))
    evo = shop(model)
    with pytest.raises(KeyboardInterrupt):
        evo.ask("How many?")
    assert evo.ask("How many?").status == "answered"


@pytest.mark.parametrize("name", ["openai/m", "anthropic/m", "ollama_chat/m"])
def test_an_unreachable_server(shop, own_ports, name):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        own_ports.add(port := deaf.getsockname()[1])
        options = {"model": name, "api_base": f"http://me:hunter2@127.0.0.1:{port}/v1"}
        with pytest.raises(ModelError, match=f"Cannot reach http://127.0.0.1:{port} "):
            shop(SimpleNamespace(options=options)).ask("How many?")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("gpt-4o", "Set OPENAI_API_KEY"),
        ("anthropic/any", "Set ANTHROPIC_API_KEY"),
        ("nonesuch", "provider/model"),
    ],
)
def test_a_model_that_cannot_be_asked_is_sent_nothing(shop, name, advice):
    with pytest.raises(ModelError, match=advice):
        shop(SimpleNamespace(options={"model": name})).ask("How many?")


def test_a_bare_name_on_the_users_server_is_openai_compatible(script, shop):
    model = script(answer(COUNT), name="my-model")
    assert shop(model).ask("How many?").status == "answered"
    assert model.requests[0]["model"] == "my-model"


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_no_secret_reaches_an_error_or_the_journal(script, shop, wire, monkeypatch, status, capfd):
    monkeypatch.setenv(f"{wire.upper()}_API_KEY", "zqx-key-1")
    model = script(Fail(status, "No: zqx-key-1, zqx@pass, sk-zqx12345, Bearer zqx45678"), wire=wire)
    evo = shop(model, api_base=model.api_base.replace("//", "//me:zqx%40pass@"))
    with pytest.raises(ModelError) as failure:
        evo.ask("How many?")
    assert model.requests
    assert "zqx" not in "".join([*traceback.format_exception(failure.value), *capfd.readouterr()])
    assert not any(b"zqx-key" in file.read_bytes() for file in evo.workspace.iterdir())


@pytest.mark.parametrize(
    "address",
    ["me:zqx1@host/v1", "https://me:a/zqx@host", "https://zqx1@host", "https://host/v1?key=zqx1"],
)
def test_an_address_loses_its_secrets(address):
    shown = redacted(f"Cannot post to {address}", address)
    assert "host" in shown and "zqx" not in shown


@pytest.mark.parametrize(
    ("current", "named", "keeps_server"),
    [
        ("openai/a", None, True),
        ("openai/a", "openai/b", True),
        ("openai/a", "gpt-4o", True),
        ("ollama/a", "ollama_chat/b", True),
        ("mine", "my-other", True),
        ("builtin", "anthropic/b", True),
        ("openai/a", "anthropic/b", False),
        ("ollama_chat/a", "gpt-4o", False),
    ],
)
def test_a_server_stays_with_its_provider(current, named, keeps_server):
    settings = ModelSettings(current, "http://server").named(named)
    assert (settings.name, bool(settings.api_base)) == (named or current, keeps_server)


def test_litellm_loads_late_and_quietly(script, tmp_path):
    model = script(answer("SELECT COUNT(*) FROM t"))
    (tmp_path / ".env").write_text("FROM_DOTENV=1")
    program = f"""
import os, sys, pandas, evo_jupyter.agent.loop
from evo_jupyter import Evo
strays = []
def watch(event, arguments):
    if event == "socket.getaddrinfo" and arguments[:2] != ("127.0.0.1", {model.port}):
        strays.append(arguments)
        raise OSError
sys.addaudithook(watch)
evo = Evo(**{model.options!r}, namespace=dict(t=pandas.DataFrame(dict(a=[1]))))
early = "litellm" in sys.modules
print(early, evo.ask("How many?").status, os.environ.get("FROM_DOTENV"), strays)
"""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LITELLM")}
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment
    )
    assert (ran.stdout, ran.stderr) == ("False answered None []\n", "")
