"""A short name for a state of affairs, by which the journal knows it again."""

from hashlib import sha256


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
