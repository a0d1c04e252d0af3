import os
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from evo_jupyter.agent import provider
from tests.agent.shop import shop_frames
from tests.scripted_model import ScriptedModel


@pytest.fixture(autouse=True)
def own_ports(monkeypatch):
    """The only places a test may connect to. Any other attempt is stopped, and fails the test."""
    ports, strays, look_up = set(), [], socket.getaddrinfo

    def guarded(host, port, *rest, **options):
        if host != "127.0.0.1" or port not in ports:
            strays.append((host, port))
            raise OSError("Not this test's server")
        return look_up(host, port, *rest, **options)

    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield ports
    assert strays == []


@pytest.fixture(params=["openai", "anthropic"])
def wire(request):
    return request.param


@pytest.fixture
def script(own_ports):
    with ExitStack() as stack:

        def start(*replies, **options):
            model = stack.enter_context(ScriptedModel(*replies, **options))
            own_ports.add(model.port)
            return model

        yield start


@pytest.fixture
def waits(monkeypatch):
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=provider.time.monotonic)
    monkeypatch.setattr(provider, "time", clock)
    return slept


@pytest.fixture
def shop(make_evo):
    """`shop(model)`: an Evo on a small shop, asking that model."""
    return lambda model, **options: make_evo(options=model.options | options, **shop_frames())
