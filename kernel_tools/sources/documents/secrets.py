"""Keeping what looks like a credential or an address out of a passage that is passed on."""

import re

_SECRET = re.compile(
    r"[\w.+-]+@[\w-]+\.[\w.]+|(?<=://)[^\s/:]+:[^\s@]+(?=@)"
    r"|\b(?:sk|pk|ghp|xox\w)[-_]\S{8,}|\bAKIA\w{12,}|\beyJ\S{16,}"
)
_ASSIGNED = re.compile(
    r"((?:password|passwd|pwd|secret|token|(?:api|access|private)[ _-]?key|密码)[*`\"']*"
    r"\s*(?:[:=：]|is\b)[*\s]*)\S+",
    re.IGNORECASE,
)


def without_secrets(text: str) -> str:
    return _SECRET.sub("<private>", _ASSIGNED.sub(r"\1<private>", text))
