"""Keeping what a model is shown within a stated size."""

import re
from collections.abc import Sequence

_LINE_BREAKING = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
_ROOM_FOR_REMAINDER = 20


def clipped(text: str, limit: int) -> str:
    """On one line, so that text from the data cannot pass for a line of ours."""
    line = _LINE_BREAKING.sub(" ", text[: limit + 1])
    return line if len(line) <= limit else line[: limit - 1] + "…"


def fitting(
    items: Sequence[str], characters: int, separator: str = "\n", most: int | None = None
) -> str:
    """The items that fit, each of them whole, and a count of the others."""
    kept = []
    room = characters - _ROOM_FOR_REMAINDER
    for item in items[:most]:
        if len(item) <= room:
            kept.append(item)
            room -= len(item) + len(separator)
    left_out = len(items) - len(kept)
    return separator.join([*kept, f"… {left_out:,} more"] if left_out else kept)
