"""Takes the options out of a magic's line, and leaves the rest exactly as it was typed.

A shell-style splitter will not do: the rest is a question or SQL, whose quotes and lone
apostrophes must survive.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kernel_tools.errors import EvoError

# An apostrophe inside a word opens no quotation.
QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
_FLAG = r"--[A-Za-z][\w-]*|-[A-Za-z]"
_QUOTED_OR_FLAG = re.compile(rf"{QUOTED}|(?<!\S)(?P<flag>{_FLAG})(?![^\s=])")
# With one space before it, it may be a word, as in "order # 5".
_COMMENT = r"\s\s#\s"
_VALUE = re.compile(rf"(?:=|\s+)(?!(?:{_FLAG})(?!\S))({QUOTED}|\S+)")


class UsageError(EvoError):
    """A magic's line cannot be understood."""


@dataclass(frozen=True)
class Option:
    flag: str
    value: str = ""
    """What its value is called in help. A switch has none."""
    repeats: bool = False

    def __str__(self) -> str:
        return f"[{self.flag} {self.value}".rstrip() + ("]..." if self.repeats else "]")


@dataclass
class Arguments:
    text: str = ""
    given: dict[Option, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def __contains__(self, option: Option) -> bool:
        return option in self.given

    def values(self, option: Option) -> list[str]:
        return self.given.get(option, [])

    def value(self, option: Option) -> str | None:
        return next(iter(self.values(option)), None)

    def numbers(self, *options: Option) -> dict[str, int]:
        """Those that are given, as keyword arguments: `--model-calls 9` is `model_calls=9`."""
        given = {option.flag: text for option in options for text in self.values(option)}
        for flag, text in given.items():
            if not text.isdecimal():
                raise UsageError(f"{flag} needs a whole number.")
        return {flag[2:].replace("-", "_"): int(text) for flag, text in given.items()}


def parse(line: str, options: Sequence[Option]) -> Arguments:
    """Options may stand before or after the text. Problems are collected, not raised."""
    line = cut(line, _COMMENT, at_most=1)[0]
    known = {option.flag: option for option in options}
    arguments = Arguments()
    pieces = []
    piece_start = at = 0
    while match := _QUOTED_OR_FLAG.search(line, at):
        at, flag = match.end(), match["flag"]
        # Within the text, `-x` is a minus sign.
        if flag is None or (flag not in known and len(flag) == 2 and match.start() > 0):
            continue
        pieces.append(line[piece_start : match.start()].strip())
        if flag in known:
            at = _take(known[flag], line, at, arguments)
        else:
            arguments.problems.append(f"There is no option {flag}.")
        piece_start = at
    arguments.text, *strays = [*filter(None, [*pieces, line[piece_start:].strip()])] or [""]
    arguments.problems += [
        f"“{stray}” belongs to no option. Put a value that has spaces in quotes."
        for stray in strays
    ]
    return arguments


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def split(text: str, separators: str) -> list[str]:
    """Split at any of `separators`, except within quotes."""
    items = re.findall(rf"(?:{QUOTED}|[^{separators}])+", text)
    return [unquoted(item.strip()) for item in items if item.strip()]


def cut(text: str, separator: str, at_most: int | None = None) -> list[str]:
    """Cut where the pattern matches outside quotes. The pieces keep their quotes."""
    matches = re.finditer(rf"{QUOTED}|(?P<separator>{separator})", text)
    cuts = [match.span() for match in matches if match["separator"]][:at_most]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _take(option: Option, line: str, at: int, arguments: Arguments) -> int:
    """Record the option whose flag ends at `at`, and return where its value ends."""
    if option in arguments and not option.repeats:
        arguments.problems.append(f"Give {option.flag} only once.")
    values = arguments.given.setdefault(option, [])
    if not option.value:
        return at
    value = _VALUE.match(line, at)
    if value is None:
        arguments.problems.append(f"{option.flag} needs a value.")
        return at
    values.append(unquoted(value[1]))
    return value.end()
