"""A model that says what a test tells it to, over real HTTP on the loopback interface.

>>> with ScriptedModel(answer("SELECT COUNT(*) FROM orders"), wire="anthropic") as model:
...     Evo(**model.options).ask("How many orders?")
...     model.received  # everything that reached the server

A reply is a call, a list of calls, plain text, a `Say`, a `Fail`, a `Raw`, or a function that
takes the request's body and returns one of those. The last reply repeats.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from uuid import uuid4

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20
_NAMES = {
    "openai": "openai/scripted",
    "anthropic": "anthropic/scripted",
    "ollama": "ollama_chat/scripted",
}


@dataclass
class Call:
    name: str
    arguments: dict | str
    """A string is sent as it is, so it may be broken JSON."""


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    cut_off: bool = False


@dataclass
class Raw:
    """The whole body of a reply, for what only one server sends."""

    body: dict


@dataclass
class Fail:
    status: int
    message: str = "Something went wrong"
    headers: dict = field(default_factory=dict)


def call(name, /, **arguments):
    return Call(name, arguments)


def answer(sql, text=""):
    return call("answer", sql=sql, text=text)


def written(name, **arguments):
    """A call as a model without tools writes it."""
    return json.dumps({"tool": name, "arguments": arguments})


class ScriptedModel:
    def __init__(self, *replies, wire="openai", name=None):
        self.replies, self.wire, self.name = list(replies), wire, name or _NAMES[wire]
        self.requests = []
        self.closing = Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.port = self._server.server_port
        # Ports are reused, and what Evo learns about a server is kept by address.
        self.api_base = f"http://127.0.0.1:{self.port}/{uuid4().hex[:8]}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def options(self):
        return {"model": self.name, "api_base": self.api_base}

    @property
    def received(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def told(self, index=-1):
        """The text of the last message of a request."""
        return _text(self.requests[index]["messages"][-1]["content"])

    def respond(self, body):
        self.requests.append(body)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            return reply.status, reply.headers, error
        if isinstance(reply, Raw):
            return 200, {}, reply.body
        if not isinstance(reply, Say):
            calls = [reply] if isinstance(reply, Call) else reply
            reply = Say(reply) if isinstance(reply, str) else Say(calls=calls)
        in_format = {"openai": _as_openai, "anthropic": _as_anthropic, "ollama": _as_ollama}[
            self.wire
        ]
        return 200, {}, {"id": "reply", "model": body["model"], **in_format(reply)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # LiteLLM also asks Ollama to describe its model.
        is_chat = "messages" in body
        status, headers, reply = self.server.model.respond(body) if is_chat else (200, {}, {})
        payload = json.dumps(reply).encode()
        sized = {"Content-Type": "application/json", "Content-Length": len(payload), **headers}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in sized.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(_text(block.get("text") or block.get("content", "")) for block in content)


def _as_openai(reply):
    message = {"role": "assistant", "content": reply.text or None}
    for each in reply.calls:
        given = each.arguments if isinstance(each.arguments, str) else json.dumps(each.arguments)
        function = {"name": each.name, "arguments": given}
        made = {"id": f"call_{uuid4().hex[:8]}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(made)
    finish = "length" if reply.cut_off else "tool_calls" if reply.calls else "stop"
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _as_anthropic(reply):
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{uuid4().hex[:8]}", "name": c.name, "input": c.arguments}
        for c in reply.calls
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": "max_tokens" if reply.cut_off else "tool_use" if reply.calls else "end_turn",
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _as_ollama(reply):
    calls = [{"function": {"name": c.name, "arguments": c.arguments}} for c in reply.calls]
    return {
        "message": {"role": "assistant", "content": reply.text, "tool_calls": calls or None},
        "done": True,
        "done_reason": "length" if reply.cut_off else "stop",
        "prompt_eval_count": INPUT_TOKENS,
        "eval_count": OUTPUT_TOKENS,
    }
