"""Database URLs as they are typed, and the environment variables that stand in for secrets."""

import os
import re
from urllib.parse import quote

from kernel_tools.errors import SourceError

_URL = re.compile(r"\s*[A-Za-z][\w+]*://")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*))")
# A $ inside a password is just a character, so a reference must be a whole part of the URL.
_VARIABLE_AS_PART = re.compile(r"(?<=[/:@=])\$([A-Za-z_]\w*)(?=[/:@?&]|$)|\$\{(\w+)\}")


def is_address(text: str) -> bool:
    """A database URL, or the name of an environment variable that holds a source."""
    return is_url(text) or bool(_VARIABLE.fullmatch(text))


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def expanded(text: str) -> str:
    if whole := _VARIABLE.fullmatch(text):
        return _environment(whole[1] or whole[2]).strip()

    def part(match: re.Match[str]) -> str:
        name, is_password = match[1] or match[2], text.startswith("@", match.end())
        if is_password and match[1] and name not in os.environ:
            raise SourceError(
                "The password names an environment variable that is not set. "
                "If it really starts with $, write that as %24."
            )
        return quote(_environment(name), safe="" if is_password else ":/")

    return _VARIABLE_AS_PART.sub(part, text)


def _environment(name: str) -> str:
    if not os.environ.get(name):
        raise SourceError(f"The environment variable {name} is not set.")
    return os.environ[name]
