"""Dates that a spreadsheet saved as its own count of days, as it does for an unformatted cell."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.text import Typed
from kernel_tools.words import name_words

_DATE_NAME = re.compile(
    r"(?!.*\bto date)(.*\b(date|dt|datum|fecha|timestamp)|.*ed (at|on)|date (of .*|.*ed)|day|month)"
)
_FIRST_OF_1970, _FIRST_OF_2050 = 25_569, 54_789


def with_serial_dates(columns: dict[str, Typed], notes: list[str]) -> dict[str, Typed]:
    """Only under a name that says date, and only if every value is a day from 1970 to 2049."""
    found = {}
    for name, column in columns.items():
        days = column.values
        is_number = days.type in (pa.int64(), pa.float64()) and days.null_count < len(days)
        if is_number and not column.doubt and _DATE_NAME.fullmatch(" ".join(name_words(name))):
            low, high = (end.as_py() for end in pc.min_max(days).values())
            if low >= _FIRST_OF_1970 and high < _FIRST_OF_2050:
                found[name] = Typed(_moments(days))
                first = pc.min(found[name].values)
                notes.append(f"Read {name!r} as a spreadsheet's day numbers: {low} is {first}.")
    return columns | found


def _moments(days: pa.ChunkedArray) -> pa.ChunkedArray:
    seconds = pc.round(pc.multiply(pc.subtract(days, _FIRST_OF_1970), 86_400.0))
    moments = seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.timestamp("us"))
    return moments.cast(pa.date32()) if days.type == pa.int64() else moments
