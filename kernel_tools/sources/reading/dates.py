"""Dates and times as people write them."""

import contextlib
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.cells import all_match, any_match, matches, null_where

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>[12]\d{3}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:T|,? +| at )(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?\pZ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_CLEAR_LAYOUTS = [
    r"(?P<y>\d{4})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?",
    rf"{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}",
    rf"{_NAME}[- /]{_DAY},?[- /]{_YEAR}",
    rf"{_NAME}[- ](?P<y>\d{{4}})(?P<d>)",
    r"(?P<y>(?:19|20)\d\d)-(?P<m>\d\d)(?P<d>)",
]
_ISO = r"\d{4}-\d\d-\d\d"


def read_iso_dates(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The fast path, for a column that Arrow can cast as it stands."""
    with contextlib.suppress(pa.ArrowInvalid):
        if all_match(cells[:100], _ISO):
            return cells.cast(pa.date32())
        if all_match(cells[:100], rf"{_ISO}[T ]\d\d:[\d:.]+"):
            return cells.cast(pa.timestamp("us"))
    return None


def read_dates(cells: pa.ChunkedArray, dayfirst: bool) -> pa.ChunkedArray:
    """Each cell as a date or a time, or null where it is not one."""
    first, second = "dm" if dayfirst else "md"
    numeric = rf"(?P<{first}>\d\d?)(?:[-/]|\. ?)(?P<{second}>\d\d?)(?:[-/]|\. ?){_YEAR}"
    moments = offsets = None
    for layout in [numeric, *_CLEAR_LAYOUTS]:
        pattern = f"(?i)^{_WEEKDAY}{layout}{_TIME}$"
        if pc.any(pc.match_substring_regex(cells, pattern)).as_py():
            moment, offset = _assemble(pc.extract_regex(cells, pattern))
            moments = moment if moments is None else pc.coalesce(moments, moment)
            offsets = offset if offsets is None else pc.coalesce(offsets, offset)
    if moments is None:
        return pa.nulls(len(cells), pa.date32())
    moments = null_where(matches(cells, r"(?:\d\.\d\d?|\d\d\.\d)\.\d\d"), moments)  # versions
    if not any_match(cells, ".*:.*"):
        return moments.cast(pa.date32())
    # Offsets within an hour are one place's summer and winter; others share no wall clock.
    if (pc.max(offsets).as_py() or 0) - (pc.min(offsets).as_py() or 0) > 60:
        return _shift(moments, pc.multiply(offsets, -60_000_000))
    return moments


def _assemble(parts: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """The wall-clock times, and their offsets from UTC in minutes."""

    def text(name: str) -> Any:
        return pc.struct_field(parts, name).cast(pa.string())

    def number(name: str) -> Any:
        return pc.utf8_lpad(text(name), 1, "0").cast(pa.int64())

    def sixties(large: Any, small: Any) -> Any:
        return pc.add(pc.multiply(large, 60), small)

    year, month, day = text("y"), text("m"), pc.utf8_lpad(text("d"), 1, "1")
    century = pc.if_else(matches(year, r"\d{4}"), "", pc.if_else(pc.less(year, "50"), "20", "19"))
    named = pc.index_in(pc.utf8_lower(pc.utf8_slice_codeunits(month, 0, 3)), pa.array(_MONTHS))
    month = pc.coalesce(pc.add(named, 1).cast(pa.string()), month)
    iso = pc.binary_join_element_wise(century, year, "-", month, "-", day, "")
    dates = pc.strptime(iso, "%Y-%m-%d", "us", error_is_null=True)
    # strptime rolls 31 February over into March.
    dates = null_where(pc.not_equal(pc.day(dates), day.cast(pa.int64())), dates)

    hour, half = number("hour"), pc.utf8_lower(text("half"))
    hour = pc.if_else(pc.and_(pc.equal(half, "am"), pc.equal(hour, 12)), 0, hour)
    hour = pc.if_else(pc.and_(pc.equal(half, "pm"), pc.less(hour, 12)), pc.add(hour, 12), hour)
    seconds = sixties(sixties(hour, number("minute")), number("second"))
    fraction = pc.utf8_rpad(text("fraction"), 6, "0").cast(pa.int64())
    offset = sixties(number("zone_hour"), number("zone_minute"))
    offset = pc.if_else(pc.equal(text("sign"), "-"), pc.negate(offset), offset)
    return _shift(dates, pc.add(pc.multiply(seconds, 1_000_000), fraction)), offset


def _shift(moments: pa.ChunkedArray, microseconds: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.add(moments, microseconds.cast(pa.duration("us")))
