"""Decide what a text column holds, and say so when that cannot be known."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.cells import (
    all_match,
    any_match,
    composed,
    highest_byte,
    null_where,
    trimmed,
    without_blanks,
)
from kernel_tools.sources.reading.dates import read_dates, read_iso_dates
from kernel_tools.sources.reading.numbers import (
    INTEGER,
    clashing_units,
    read_numbers,
    read_plain_numbers,
)


@dataclass(frozen=True)
class Conventions:
    """What the user said, to settle ambiguity."""

    dayfirst: bool | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise SourceError(f'decimal must be "." or ",", not {self.decimal!r}.')


@dataclass(frozen=True)
class Typed:
    """A column's values. With a doubt they are still text, and the doubt says why."""

    values: pa.ChunkedArray
    doubt: str | None = None
    meant: str = ""
    """What a doubted column is meant to hold: "number" or "date"."""


@dataclass(frozen=True)
class _Study:
    """A column, and its values under each convention that fits all of it, where that matters."""

    typed: Typed
    readings: dict[str, pa.ChunkedArray] = field(default_factory=dict)
    kind: str = ""


_READERS: dict[str, dict[str, Callable[[pa.ChunkedArray], pa.ChunkedArray]]] = {
    "number": {mark: partial(read_numbers, decimal=mark) for mark in ".,"},
    "date": {
        "day": partial(read_dates, dayfirst=True),
        "month": partial(read_dates, dayfirst=False),
    },
}
_FIXES = {
    "number": 'decimal="." or decimal="," (`%evo connect ... --decimal .` or `--decimal ,`)',
    "date": "dayfirst=True or dayfirst=False (`%evo connect ... --dayfirst` or `--monthfirst`)",
}
MARKERS = ["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "nil"]
MARKERS += ["\\n", "-", "--", "–", "—", "?", ".", "..", "0000-00-00", "0000-00-00 00:00:00"]
_BOOLEAN = "(?i:true|false)"
_SAMPLE_ROWS = 200
_NEARLY_ALL = 0.75
# One such value among numbers shows that they are all labels.
_LABEL = r"0\d[\d .-]*|-?\d{17,}|\d+(?:\.\d+){2,}|\d{4}-\d\d"
_LABELS_BY_NAME = {
    r"(tele)?phone|tel|mobile|fax": r"\+?[\d .]{7,}",
    r"version|ver|release": r"\d{1,3}(?:\.\d+)+",
    r"ip": r"\d+(?:\.\d+){3}",
    r"season|year|fy": r"\d{4}-\d\d",
}
_IDENTIFIER = r"id|no|nr|number|code|key|sku|ref|ticket|invoice|zip|postcode"


def type_text(name: str, values: pa.ChunkedArray, conventions: Conventions) -> Typed:
    """Numbers, dates or booleans if every value fits; otherwise the text, with blanks as null."""
    return _settle(name, _study(name, values), [_said(conventions), {"."}])


def type_table(
    columns: dict[str, pa.ChunkedArray], conventions: Conventions, english: bool
) -> dict[str, Typed]:
    """Type the columns of one file, where a clear column settles an ambiguous one."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        studies = dict(zip(columns, pool.map(_study, columns, columns.values()), strict=True))
    shown = {
        way for study in studies.values() if len(study.readings) == 1 for way in study.readings
    }
    hints = [_said(conventions), shown, {"."} if english else set()]
    return {name: _settle(name, study, hints) for name, study in studies.items()}


def is_marker(cell: str) -> bool:
    """Whether the cell is a way of writing that a value is missing."""
    return cell.lower() in MARKERS


def is_prose(text: pa.ChunkedArray) -> bool:
    """Whether the column plainly holds words."""
    return _is_prose(_sample(text))


def _said(conventions: Conventions) -> set[str]:
    return {
        conventions.decimal or "",
        {True: "day", False: "month", None: ""}[conventions.dayfirst],
    }


def _study(name: str, values: pa.ChunkedArray) -> _Study:
    if values.type not in (pa.string(), pa.large_string()):
        return _Study(Typed(values))
    values = composed(values)
    text = without_blanks(values)
    sample = _sample(text)
    if not len(sample) or _is_prose(sample) or _is_label(name, sample):
        return _Study(Typed(text))
    if (numbers := read_plain_numbers(text)) is not None:
        if numbers.type == pa.int64():
            return _Study(Typed(numbers))
        if read_numbers(sample, ",").null_count:
            return _Study(Typed(text), {".": numbers}, "number")
    if (plain := _read_plain(text)) is not None:
        return _Study(Typed(plain))
    cells = _tidy(text)
    sample = _sample(cells)
    if not len(sample) or _is_label(name, sample):
        return _Study(Typed(text))
    if (plain := _read_plain(cells)) is not None:
        return _Study(Typed(plain))
    return _study_written_forms(name, text, cells, sample) or _Study(Typed(text))


def _read_plain(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The values, if they are written in a form that no convention affects."""
    if all_match(cells[:100], _BOOLEAN) and all_match(pc.unique(cells), _BOOLEAN):
        return cells.cast(pa.bool_())
    if all_match(cells, INTEGER):
        return cells.cast(pa.int64())
    return read_iso_dates(cells)


def _sample(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    present = cells.drop_null()
    if len(present) <= _SAMPLE_ROWS:
        return present
    rows = range(0, len(present), len(present) // _SAMPLE_ROWS)
    return pa.chunked_array([pa.array([present[row] for row in rows], cells.type)])


def _tidy(values: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = trimmed(values)
    if highest_byte(cells) >= 0xEF:  # Chinese and Japanese keyboards type wide digits.
        is_wide = pc.match_substring_regex(cells, "[０-９]")
        cells = pc.if_else(is_wide, pc.utf8_normalize(cells, "NFKC"), cells)
    return null_where(pc.is_in(pc.ascii_lower(cells), pa.array(MARKERS)), cells)


def _is_prose(sample: pa.ChunkedArray) -> bool:
    cells = _tidy(sample)
    return cells.null_count < len(cells) and not any_match(cells, rf".*\d.*|{_BOOLEAN}")


def _is_named(name: str, words: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)
    return re.search(rf"\b({words})\b", spaced, re.IGNORECASE) is not None


def _is_label(name: str, sample: pa.ChunkedArray) -> bool:
    by_name = (pattern for words, pattern in _LABELS_BY_NAME.items() if _is_named(name, words))
    return any(all_match(sample, pattern) for pattern in [r"\+\d[\d ]{7,}", *by_name]) or (
        _is_named(name, "version") and any_match(sample, r"\d+\.\d+")
    )


def _study_written_forms(
    name: str, text: pa.ChunkedArray, cells: pa.ChunkedArray, sample: pa.ChunkedArray
) -> _Study | None:
    for kind, readers in _READERS.items():
        fits = {way: read(sample).is_valid() for way, read in readers.items()}
        if pc.mean(reduce(pc.or_, fits.values())).as_py() < _NEARLY_ALL:
            continue
        counts = {way: pc.sum(fit).as_py() for way, fit in fits.items()}
        tried = {way: readers[way](cells) for way in readers if counts[way] == max(counts.values())}
        whole = {way: got for way, got in tried.items() if got.null_count == cells.null_count}
        if not whole:
            closest = min(tried.values(), key=lambda got: got.null_count)
            doubt = _stray_doubt(name, kind, cells, closest)
            return _Study(Typed(text, doubt, kind if doubt else ""))
        if kind == "number" and (units := clashing_units(cells)):
            doubt = f"Column {name!r} mixes units, as in {units[0]!r} and {units[1]!r}."
            return _Study(
                Typed(text, f"{doubt} Convert it to one, or give the unit its own column.", kind)
            )
        return _Study(Typed(text), whole, kind)
    return None


def _stray_doubt(name: str, kind: str, cells: pa.ChunkedArray, got: pa.ChunkedArray) -> str | None:
    stray = pc.and_(cells.is_valid(), got.is_null())
    if kind == "number" and (
        _is_named(name, _IDENTIFIER) or any_match(cells.filter(stray), _LABEL)
    ):
        return None
    row, count = pc.index(stray, True).as_py(), pc.sum(stray).as_py()
    others = f" (and {count - 1:,} more)" if count > 1 else ""
    return (
        f"Column {name!r} holds {kind}s, but {cells[row].as_py()[:60]!r} in data row {row + 1:,}"
        f"{others} does not read as a {kind} like the rest. Correct or empty such cells."
    )


def _settle(name: str, study: _Study, hints: list[set[str]]) -> Typed:
    """Choose between readings by the first hint that names exactly one of them."""
    for hint in [set(study.readings), *hints]:
        if len(ways := [way for way in study.readings if way in hint]) == 1:
            return Typed(study.readings[ways[0]])
    if not study.readings:
        return study.typed
    one, other = study.readings.values()
    row = pc.index(pc.not_equal(one, other), True).as_py()
    if row < 0:
        return Typed(one)
    first, second = (
        f"{value.day} {value:%B %Y}" if study.kind == "date" else value
        for value in (one[row].as_py(), other[row].as_py())
    )
    return Typed(
        study.typed.values,
        f"Column {name!r} is ambiguous: {study.typed.values[row].as_py().strip()!r} can be "
        f"{first} or {second}. Say which: connect(...) with {_FIXES[study.kind]}.",
        study.kind,
    )
