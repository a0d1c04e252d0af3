"""Formats a column's values together, so that their digits line up."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import pandas as pd
from inflection import underscore

from evo_jupyter.printable import printable_line

MAX_CELL_CHARACTERS = 200
MAX_PROSE_CHARACTERS = 1200
PROSE_WIDTH = 60
_MAX_DECIMALS = 6
_SIGNIFICANT_DIGITS = 3
_LARGEST_EXACT_FLOAT = 2**53
_YEARS = range(1800, 2101)
_LABEL_NAME = re.compile(
    r"(^|[ _])(id|key|code|sku|zip|zipcode|postcode|phone|no|number|year|yr)$|^id[ _]"
)
_QUANTITY_NAME = re.compile(r"(^|[ _])(count|sum|total|distinct|per|of)[ _]")


def is_numeric(values: Sequence[object]) -> bool:
    present = [value for value in values if not is_missing(value)]
    return bool(present) and all(map(_is_number, present))


def is_prose(values: Sequence[object]) -> bool:
    return any(map(_is_a_passage, values))


def format_cells(name: str, values: Sequence[object]) -> list[str | None]:
    present = [value for value in values if not is_missing(value)]
    write: Callable[[Any], str] = _text
    if is_numeric(present):
        write = _number_writer(name, present)
    elif all(isinstance(value, datetime) and value.time() == time() for value in present):
        write = _day
    return [None if is_missing(value) else write(value) for value in values]


def _is_a_passage(value: object) -> bool:
    """Words that run over several lines, or would. A long token or address is none."""
    if not isinstance(value, str) or " " not in value:
        return False
    return "\n" in value or len(value) > PROSE_WIDTH


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True


def _is_number(value: object) -> bool:
    return pd.api.types.is_number(value) and not isinstance(value, bool | complex)


def _number_writer(name: str, numbers: Sequence[Any]) -> Callable[[Any], str]:
    finite = [number for number in numbers if math.isfinite(number)]
    decimals = _decimals(finite)
    marks = "" if decimals == 0 and _are_labels(name, finite) else ","

    def write(number: Any) -> str:
        if isinstance(number, int):
            # Formatting an int as a float would round a long id.
            number = Decimal(number)
        elif isinstance(number, float) and abs(number) > _LARGEST_EXACT_FLOAT:
            return f"{number:.6g}"
        if 0 < abs(number) < 10**-decimals:
            return f"{number:.{_SIGNIFICANT_DIGITS}g}"
        return f"{number:z{marks}.{decimals}f}"

    return write


def _decimals(numbers: Sequence[Any]) -> int:
    """None for whole numbers; otherwise two, or more where most values are small."""
    fractions = [abs(float(number)) for number in numbers if number != int(number)]
    if not fractions:
        return 0
    usual = sorted(fractions)[(len(fractions) - 1) // 2]
    wanted = min(_SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(usual)), _MAX_DECIMALS)
    for decimals in range(2, wanted):
        if all(math.isclose(round(number, decimals), number) for number in fractions):
            return decimals
    return max(wanted, 2)


def _are_labels(name: str, numbers: Sequence[Any]) -> bool:
    """Years and ids are read digit by digit, so they take no thousands marks."""
    is_quantity = _QUANTITY_NAME.search(underscore(name))
    return names_labels(name) or (not is_quantity and all(int(n) in _YEARS for n in numbers))


def names_labels(name: str) -> bool:
    words = underscore(name)
    return bool(_LABEL_NAME.search(words)) and not _QUANTITY_NAME.search(words)


def _day(moment: datetime) -> str:
    return moment.date().isoformat()


def _text(value: Any) -> str:
    text = str(value.tolist() if hasattr(value, "tolist") else value)
    is_passage = _is_a_passage(value)
    limit = MAX_PROSE_CHARACTERS if is_passage else MAX_CELL_CHARACTERS
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return text.expandtabs(4) if is_passage else printable_line(text)
