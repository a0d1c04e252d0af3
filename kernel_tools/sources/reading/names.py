"""Column names that SQL can tell apart."""

import math
import unicodedata
from collections.abc import Iterable


def distinct_names(labels: Iterable[object]) -> list[str]:
    """Text names that differ by more than case; the first of two alike keeps its name."""
    names = [_text(label) or f"column_{number}" for number, label in enumerate(labels, 1)]
    reserved = {name.casefold() for name in names}
    seen: set[str] = set()
    for position, name in enumerate(names):
        if name.casefold() in seen:
            number = 2
            while f"{name}_{number}".casefold() in reserved:
                number += 1
            names[position] = f"{name}_{number}"
            reserved.add(names[position].casefold())
        seen.add(name.casefold())
    return names


def _text(label: object) -> str:
    if isinstance(label, tuple):
        return "_".join(filter(None, map(_text, label)))
    if label is None or (isinstance(label, float) and math.isnan(label)):
        return ""
    return unicodedata.normalize("NFC", " ".join(str(label).removesuffix(" 00:00:00").split()))
