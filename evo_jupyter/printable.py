"""Keeps other people's text from steering a terminal or reordering what stands around it."""

import re

# Controls, line separators, direction overrides, and surrogates, which UTF-8 cannot encode.
_UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_IN_LINES = re.compile(f"[{_UNPRINTABLE}]")
_IN_ONE_LINE = re.compile(f"[\t\n{_UNPRINTABLE}]")


def printable(text: str) -> str:
    """Spell out control characters as Python does, but keep line breaks and tabs."""
    return _IN_LINES.sub(_spelled_out, text.replace("\r\n", "\n"))


def printable_line(text: str) -> str:
    return _IN_ONE_LINE.sub(_spelled_out, text)


def _spelled_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()
