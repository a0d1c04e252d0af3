"""Numbers as people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.cells import all_match, any_match, layouts, matches, null_where

INTEGER = r"0|-?[1-9]\d{0,17}"
_PLAIN = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d\d?)?|[-+]?(?i:inf(?:inity)?)"
_SHORT = 15  # characters, all of which a float keeps
_SPACE = "[ \u00a0\u202f\u2009]"
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|SGD|HKD|KRW"
_SYMBOL = r"[A-Z]{0,2}\p{Sc}"
_WORD = rf"{_CODES}|kr\.?|zł|Kč|元|円"
_UNIT = f"{_SYMBOL}|{_WORD}|%"


def _pattern(decimal: str) -> str:
    mark = "," if decimal == "." else r"\."
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{mark}|{_SPACE}|['’])\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:0|[1-9]\d*|{grouped}{lakhs})"
    body = rf"(?:{whole}(?:[{decimal}]\d+)?|[{decimal}]\d+)(?:[eE][-+]?\d{{1,3}})?"
    before = f"(?:(?:{_SYMBOL}){_SPACE}*|(?:{_WORD}){_SPACE}+)"
    after = f"(?:{_SPACE}?(?:{_UNIT}))"
    amount = f"(?:{before}{body}|{body}{after}?)"
    return rf"[-−–+]?{amount}|{amount}-|\({amount}\){after}?|{before}(?:[-−–]{body}|\({body}\))"


def read_numbers(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Each cell as a number with this decimal mark, or null where it is not one."""
    if decimal == "." and all_match(cells, _PLAIN):
        return cells.cast(pa.int64() if all_match(cells, INTEGER) else pa.float64())
    cells = null_where(pc.invert(matches(cells, _pattern(decimal))), cells)
    negative = matches(cells, "[^0-9]*[-−–(].*|.*-")
    digits = pc.replace_substring_regex(cells, rf"{_UNIT}|{_SPACE}|['’()]", "")
    digits = pc.replace_substring(digits, "," if decimal == "." else ".", "")
    digits = pc.replace_substring(pc.utf8_trim(digits, "-−–+"), ",", ".")
    if any_match(digits, ".*[.eE].*"):
        # A whole number with more digits that count would lose the last of them as a float.
        numbers = null_where(matches(digits, r"\d{16,}[1-9]0*"), digits).cast(pa.float64())
    else:
        too_big = pc.greater(pc.utf8_lpad(digits, 19, "0"), str(2**63 - 1))
        numbers = null_where(pc.or_(too_big, matches(digits, r"\d{20,}")), digits).cast(pa.int64())
    return pc.if_else(negative, pc.negate(numbers), numbers)


def read_plain_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The fast path, for cells like 12 and -0.5. It reads bytes, since a pattern costs far more."""
    has_point = False
    for offsets, data in layouts(cells):
        lengths = np.diff(offsets)
        if not len(data):
            continue
        if data.min() < ord("-") or data.max() > ord("9") or lengths.max() > _SHORT:
            return None
        ends = (offsets[1:] - offsets[0])[lengths > 0]
        starts = ends - lengths[lengths > 0]
        starts += data[starts] == ord("-")
        first, second = (data.take(at, mode="clip") for at in (starts, starts + 1))
        is_padded = (first == ord("0")) & (second != ord(".")) & (starts + 1 < ends)
        if min(first.min(), data[ends - 1].min()) < ord("0") or is_padded.any():
            return None
        has_point |= bool((data == ord(".")).any())
    try:
        return cells.cast(pa.float64() if has_point else pa.int64())
    except pa.ArrowInvalid:
        return None


def clashing_units(cells: pa.ChunkedArray) -> list[str]:
    """One example for each unit, when the cells cannot be added up as they are."""
    if all_match(cells, r"[-\d.,]*"):
        return []
    cells = cells.filter(matches(cells, ".*[1-9].*"))  # zero needs no unit
    units = pc.struct_field(pc.extract_regex(cells, f"(?P<unit>{_UNIT})"), "unit").fill_null("")
    found = pc.unique(units).to_pylist()
    # A bare 5 among dollars is 5 dollars, but 0.12 among percentages may be 12%.
    found = [unit for unit in found if unit or "%" in found]
    return [cells[pc.index(units, unit).as_py()].as_py() for unit in found] if found[1:] else []
