"""Reading a model's tool calls, whether it made them natively or wrote them as text."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from evo_jupyter.agent.provider import Message
from evo_jupyter.printable import printable_line
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.declarations import GiveAnswer
from kernel_tools.tools.tool import Tool

_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_FENCE = re.compile(r"```(?:(?:sql\w*|duckdb)\b|\w*\n)?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_QUERY_START = re.compile(
    r"(?i:\bWITH\s+(RECURSIVE\s+)?(\"[^\"]+\"|\w+)\s*(\([^()]*\)\s*)?AS\s*[A-Z ]*\()"
    r"|\bSELECT\b|^\s*select\b",
    re.MULTILINE,
)
_FROM = re.compile(r"\bFROM\b", re.IGNORECASE)
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str
    """JSON, as the model wrote it."""
    id: str = ""

    def __post_init__(self) -> None:
        # It goes into the trace, whether or not there is such a tool.
        object.__setattr__(self, "name", printable_line(self.name))

    def checked(self, tools: Sequence[type[Tool]]) -> Tool | str:
        """The call as its tool, or else what to tell the model about it."""
        tool = next((each for each in tools if each.tool_name == self.name), None)
        if tool is None:
            names = ", ".join(each.tool_name for each in tools)
            return f"There is no tool {clipped(self.name, 40)}. The tools are {names}."
        try:
            given = _DECODER.decode(self.arguments or "{}")
            # JSON can spell half a character, which no database, journal or page would take.
            json.dumps(given, ensure_ascii=False).encode()
            return tool.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return f"The arguments of {self.name} are not valid. {'; '.join(faults)}"
        except (ValueError, RecursionError):
            return f"The arguments of {self.name} are not valid JSON."


def native_calls(message: Message) -> list[Call]:
    return [
        Call(call["function"].get("name", ""), call["function"].get("arguments", ""), call["id"])
        for call in message.get("tool_calls", ())
    ]


def written_calls(text: str, tools: Sequence[type[Tool]]) -> list[Call]:
    """Calls written as JSON. Failing those, a query is taken as the model's answer."""
    text = _THINKING.sub("", text)
    calls = [call for each in _json_objects(text) if (call := _as_call(each, tools))]
    if not calls and GiveAnswer in tools:
        calls = [Call(GiveAnswer.tool_name, json.dumps({"sql": sql})) for sql in _queries(text)]
    return list(dict.fromkeys(calls))


def _json_objects(text: str) -> Iterator[dict[str, Any]]:
    end = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            try:
                found, end = _DECODER.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                # What lies inside a broken call would be read without its tool's name.
                return
            yield found


def _as_call(written: dict[str, Any], tools: Sequence[type[Tool]]) -> Call | None:
    names = [tool.tool_name for tool in tools]
    name = written.get("tool") or written.get("action") or written.get("name")
    if name in names or "tool" in written:
        keys = ("arguments", "parameters", "args")
        arguments = next((written[key] for key in keys if key in written), written)
    elif name := next((each for each in names if isinstance(written.get(each), dict)), None):
        arguments = written[name]
    else:
        # Bare arguments are meant for the last tool that they fit, which is one that ends the turn.
        fits = (t.tool_name for t in reversed(tools) if next(iter(t.model_fields)) in written)
        name, arguments = next(fits, None), written
    if name is None:
        return None
    return Call(str(name), arguments if isinstance(arguments, str) else json.dumps(arguments))


def _queries(text: str) -> list[str]:
    """Whole fenced blocks, or else everything from where a query starts. None is ever cut."""
    if '"tool"' in text:
        return []
    blocks = [block for block in _FENCE.findall(text) if _QUERY_START.search(block)]
    if not blocks and (start := _QUERY_START.search(text)):
        blocks = [text[start.start() :]]
    return [block.strip() for block in blocks if _FROM.search(block)]
