"""Names such as `sales_old` and `sales_v2` hint at a replacement. They never make an edge."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

_VERSIONED = re.compile(
    r"(?:(old|legacy|new)_)?(.+?)"
    r"(?:[-_ ](?:v(\d+)|(old|legacy|deprecated|backup|bak|new|latest)))?",
    re.IGNORECASE,
)


@lru_cache(maxsize=16)
def likely_replacements(names: tuple[str, ...]) -> dict[str, str]:
    """Each name that looks like an earlier version, with the one that looks the latest."""
    families: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for name in names:
        if match := _VERSIONED.fullmatch(name):
            families[match[2].lower()].append((_rank(match[3], match[1] or match[4]), name))
    return dict(pair for family in families.values() for pair in _pairs(sorted(family)))


def _rank(version: str | None, word: str | None) -> float:
    if word:
        return float("inf") if word.lower() in ("new", "latest") else -1
    # `sales` is later than `sales_v1`, and earlier than `sales_v2`.
    return int(version) if version else 1.5


def _pairs(family: list[tuple[float, str]]) -> Iterator[tuple[str, str]]:
    latest, newest = family[-1]
    return ((name, newest) for rank, name in family if rank < latest)
