"""A driver's rows as Arrow."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa


def arrow_table(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.table([_array(values) for values in columns], names=list(names))


def _array(values: Sequence[Any]) -> pa.Array:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, datetime) and first.tzinfo:
        # As in a frame, a moment is read on the clock of its own time zone: here, the session's.
        values = [value and value.replace(tzinfo=None) for value in values]
    elif isinstance(first, UUID):
        values = [value and str(value) for value in values]
    elif isinstance(first, Decimal) and isinstance(exponent := first.as_tuple().exponent, int):
        # Most often all have one scale, and Arrow takes ten times as long to find that out.
        with suppress(pa.ArrowException, TypeError, ValueError):
            return pa.array(values, pa.decimal128(38, min(max(-exponent, 0), 38)))
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError, TypeError):
        if all(isinstance(value, Decimal | int | None) for value in values):
            # Arrow's own types hold neither NaN nor so many digits.
            return _array(list(map(_number, values)))
        # SQLite lets one column mix numbers and text.
        return pa.array([None if value is None else str(value) for value in values])


def _number(value: Decimal | int | None) -> Decimal | float | None:
    return None if value is None else Decimal(value) if isinstance(value, int) else float(value)
