"""Limits that a user sets in the environment."""

import os

from kernel_tools.errors import EvoError


def count_in(variable: str) -> int | None:
    given = os.environ.get(variable, "").strip()
    if given and not (given.isdecimal() and int(given) > 0):
        raise EvoError(f"{variable} must be a whole number above zero.")
    return int(given) if given else None
