"""How a conversation is put to a model: with native tools, or with calls written as JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from evo_jupyter.agent.calls import Call
from evo_jupyter.agent.provider import Message

Route = Literal["tools", "schema", "text"]
"""`schema` is `text` on a server that can hold the reply to a JSON schema."""

_MAX_TEXT_CHARACTERS = 300
_MAX_ITEMS = 20
_CODE = ("sql", "python")
_JSON_INSTRUCTIONS = (
    'Reply with one JSON object and nothing else: {"tool": NAME, "arguments": {...}}. The tools:'
)


@dataclass
class Turn:
    """A model's reply, and what it was told about each call or about making none."""

    message: Message
    calls: list[Call]
    outputs: list[str] = field(default_factory=list)


def request(
    route: Route, system: str, task: str, turns: Sequence[Turn], tools: Sequence[dict[str, Any]]
) -> tuple[list[Message], dict[str, Any]]:
    """The messages, and the options that go with them."""
    options: dict[str, Any] = {}
    if route == "tools":
        options["tools"] = [{"type": "function", "function": tool} for tool in tools]
    else:
        listing = (f"{t['name']} {_sketch(t['parameters'])}: {t['description']}" for t in tools)
        system = "\n".join([system, _JSON_INSTRUCTIONS, *listing])
    if route == "schema":
        schema = {"name": "call", "schema": {"anyOf": [_call_schema(tool) for tool in tools]}}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    messages = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    for turn in turns:
        is_native = route == "tools" and turn.message.get("tool_calls")
        messages += _native(turn) if is_native else _written(turn)
    return messages, options


def _native(turn: Turn) -> list[Message]:
    made = [
        {**call, "function": {**call["function"], "arguments": _as_object(read.arguments)}}
        for call, read in zip(turn.message["tool_calls"], turn.calls, strict=True)
    ]
    outputs = zip(turn.calls, turn.outputs, strict=True)
    return [
        {**turn.message, "tool_calls": made},
        *({"role": "tool", "tool_call_id": call.id, "content": text} for call, text in outputs),
    ]


def _written(turn: Turn) -> list[Message]:
    said = turn.message.get("content", "")
    if turn.message.get("tool_calls"):
        said = "\n".join(f'{{"tool": "{c.name}", "arguments": {c.arguments}}}' for c in turn.calls)
    told = "\n\n".join(turn.outputs)
    return [{"role": "assistant", "content": said}, {"role": "user", "content": told}]


def _as_object(arguments: str) -> str:
    """Providers refuse a history that holds broken arguments, even their own."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except ValueError:
        return "{}"


def _sketch(schema: dict[str, Any]) -> str:
    if "properties" in schema:
        return (
            "{" + ", ".join(f'"{k}": {_sketch(v)}' for k, v in schema["properties"].items()) + "}"
        )
    return f"[{_sketch(schema['items'])}]" if "items" in schema else str(schema["type"])


def _call_schema(tool: dict[str, Any]) -> dict[str, Any]:
    properties = {"tool": {"enum": [tool["name"]]}, "arguments": _bounded(tool["parameters"])}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _bounded(schema: dict[str, Any]) -> dict[str, Any]:
    """A small model rambles inside a string. Code is left open, since cut code may still run."""
    if "properties" in schema:
        fields = schema["properties"].items()
        return schema | {"properties": {k: v if k in _CODE else _bounded(v) for k, v in fields}}
    if "items" in schema:
        return schema | {"items": _bounded(schema["items"]), "maxItems": _MAX_ITEMS}
    return schema | {"maxLength": _MAX_TEXT_CHARACTERS} if schema["type"] == "string" else schema
