"""A column of Python values that need not share a type, as JSON and workbooks give them."""

import contextlib
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

from kernel_tools.sources.profile import value_type
from kernel_tools.sources.reading.frames import frame_column
from kernel_tools.sources.reading.text import Conventions, type_text


def loose_column(name: str, values: Sequence[object]) -> pa.ChunkedArray:
    """One type's values as they are. Beside text they become text, to be typed with it."""
    types = set(map(type, values)) - {type(None)}
    if str in types:
        values = [v.strip() or None if type(v) is str else v for v in values]
    if len(types) == 1 and types < {str, int, float, bool}:
        with contextlib.suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.chunked_array([pa.array(values, from_pandas=True)])
    if str not in types or float not in types:
        return _column(values)
    neutral = _column([_neutral(v) if type(v) is float else written(v) for v in values])
    if value_type(type_text(name, neutral, Conventions(decimal=".")).values.type) != "text":
        return neutral
    return _column([written(value) for value in values])


def written(value: object) -> str | None:
    """As a CSV file would hold it."""
    if value is None or isinstance(value, str):
        return value
    return str(int(value)) if isinstance(value, float) and is_whole(value) else str(value)


def is_whole(number: float) -> bool:
    return number.is_integer() and abs(number) < 2**53


def _neutral(number: float) -> str | None:
    """1.234 as 1234e-3, which is the same number whichever decimal mark the text beside it has."""
    sign, digits, exponent = Decimal(repr(number)).as_tuple()
    if is_whole(number) or not isinstance(exponent, int):
        return written(number)
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def _column(values: Sequence[Any]) -> pa.ChunkedArray:
    return frame_column(pd.Series(values, dtype=object).to_frame(), 0)
