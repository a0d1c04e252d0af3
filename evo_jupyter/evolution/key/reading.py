"""Reads a key as people type it. Every fault is reported with its line.

The YAML is composed but never constructed, so `no`, `007` and `12:30` stay the text they are.
"""

import re
from collections.abc import Sequence
from typing import NoReturn

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evo_jupyter.evolution.key.entries import FORMAT, AnswerKeyError, Entry, Key, same_words
from kernel_tools.spelling import most_like

_MAX_DEPTH = 5
_CUT_BY_COMMENT = re.compile(r" +#\d")
_THOUSANDS = re.compile(r",\d{3}(?![\w-])")
_HINTS = {
    "string_type": "must be text; put it in quotes if it holds a colon or brackets",
    "list_type": "must be a list",
    "model_type": "must hold fields, such as `question:`",
    "missing": "is missing",
    "bool_parsing": "must be true or false",
    "date_from_datetime_parsing": "must be a date such as 2025-03-31",
    "date_from_datetime_inexact": "must be a date such as 2025-03-31",
}


class KeyText:
    """A key, and where its parts stand in its text."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.lines = text.splitlines(keepends=True)
        self._root = self._compose(text)
        self._refuse_other_formats()
        try:
            self.key = Key.model_validate(self._plain(self._root) or {})
        except ValidationError as error:
            # A misspelt field also makes the right one go missing.
            self._explain(min(error.errors(), key=lambda e: e["type"] != "extra_forbidden"))
        self._refuse_duplicates()

    def node(self, *path: str | int) -> yaml.Node | None:
        node = self._root
        for step in path:
            node = _child(node, step)
        return node

    def fail(self, line: int, problem: str) -> NoReturn:
        """`line` counts from 0."""
        raise AnswerKeyError(f"{self.name}, line {line + 1}: {problem}.")

    def _compose(self, text: str) -> yaml.Node | None:
        if control := yaml.reader.Reader.NON_PRINTABLE.search(text):
            self.fail(text.count("\n", 0, control.start()), f"{control[0]!r} is not allowed")
        try:
            root: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
        except yaml.MarkedYAMLError as error:
            at = error.problem_mark.line if error.problem_mark else 0
            start = error.context_mark.line if error.context_mark else at
            within = f" {error.context} from line {start + 1}" if start != at else ""
            advice = "Indent with spaces, and quote text that holds ': ', '?' or brackets"
            # As Python writes it, a tab or a no-break space can be seen.
            typed = "".join(self.lines[at : at + 1]).rstrip("\r\n")[:60]
            self.fail(at, f"{typed!r} is not valid YAML ({error.problem}{within}). {advice}")
        return root

    def _refuse_other_formats(self) -> None:
        node = self.node("format")
        if node is not None and node.value != str(FORMAT):
            is_newer = str(node.value).isdecimal() and int(node.value) > FORMAT
            newer = f"format {node.value} needs a newer evo-jupyter. Upgrade it"
            self.fail(node.start_mark.line, newer if is_newer else f"`format` must be {FORMAT}")

    def _plain(self, node: yaml.Node | None, depth: int = 0) -> object:
        if node is None or node.tag.endswith(":null"):
            return None
        if depth > _MAX_DEPTH:
            self.fail(node.start_mark.line, "this is nested too deeply")
        if isinstance(node, yaml.ScalarNode):
            self._refuse_cut_text(node)
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, depth + 1) for item in node.value]
        fields: dict[str, object] = {}
        for name, value in node.value:
            if str(name.value) in fields:
                self.fail(name.start_mark.line, f"`{name.value}` is given twice")
            fields[str(name.value)] = self._plain(value, depth + 1)
        return fields

    def _refuse_cut_text(self, node: yaml.ScalarNode) -> None:
        """YAML ends unquoted text within `order #5` and `[1,200]`, and says nothing."""
        if not node.tag.startswith("tag:yaml.org"):
            self.fail(node.start_mark.line, f"YAML reads {node.tag} as a tag. Put it in quotes")
        if node.style:
            return
        at, column = node.end_mark.line, node.end_mark.column
        if _CUT_BY_COMMENT.match(self.lines[at], column):
            self.fail(at, "YAML reads # as a comment. Put the text in quotes")
        is_short_number = re.fullmatch(r"-?\d{1,3}", node.value)
        if is_short_number and (rest := _THOUSANDS.match(self.lines[at], column)):
            advice = "Leave the comma out, or put a space after it"
            self.fail(at, f"{node.value}{rest[0]} may be one number or two. {advice}")

    def _explain(self, error: ErrorDetails) -> NoReturn:
        path = error["loc"]
        field = next((step for step in reversed(path) if isinstance(step, str)), "the file")
        if error["type"] == "extra_forbidden":
            known = list((Entry if len(path) > 1 else Key).model_fields)
            (nearest,) = most_like(field, known, 1)
            problem = f"there is no field `{field}`. The nearest is `{nearest}`"
        elif error["type"] == "value_error":
            problem = str(error["ctx"]["error"])
        else:
            hint = _HINTS.get(error["type"], f"is wrong: {error['msg'].lower()}")
            problem = f"`{field}` {'is empty' if error['input'] in (None, '') else hint}"
        self.fail(self._line_of(path), problem)

    def _line_of(self, path: Sequence[str | int]) -> int:
        if not path:
            return self._root.start_mark.line if self._root else 0
        parent = self.node(*path[:-1])
        names = parent.value if isinstance(parent, yaml.MappingNode) else ()
        node = next((name for name, _ in names if name.value == path[-1]), self.node(*path))
        return node.start_mark.line if node else self._line_of(path[:-1])

    def _refuse_duplicates(self) -> None:
        seen: dict[object, int] = {}
        for at, entry in enumerate(self.key.questions):
            tables = frozenset((name, frozenset(columns)) for name, columns in entry.tables.items())
            first = seen.setdefault((same_words(entry.question), tables), at)
            if first != at:
                earlier, line = (self._line_of(("questions", each)) for each in (first, at))
                self.fail(line, f"this question is already on line {earlier + 1}. Keep one")


def _child(node: yaml.Node | None, step: str | int) -> yaml.Node | None:
    if isinstance(node, yaml.MappingNode):
        return next((value for name, value in node.value if name.value == step), None)
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
        item: yaml.Node = node.value[step]
        return item
    return None
