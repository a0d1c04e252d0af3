"""The sentence that states a result. Code writes it from the result, whichever backbone ran."""

import math
from datetime import datetime
from itertools import pairwise
from numbers import Integral, Real

import numpy as np
import pandas as pd

from evo_jupyter.builder.naming import is_id
from kernel_tools.abbreviations import readable

_MAX_SPELLED_OUT = 5
_MAX_VALUE_CHARACTERS = 200


def describe_result(subject: str, frame: pd.DataFrame) -> str:
    """`subject` says what was looked for: "total amount by region"."""
    subject = subject.strip().rstrip(".:?") or "result"
    opening = subject[0].upper() + subject[1:]
    rows, frame = len(frame), _with_whole_names(frame.head(_MAX_SPELLED_OUT))
    width = len(frame.columns)
    if rows == 0:
        return f"{opening}: none."
    if width == 1 and rows <= _MAX_SPELLED_OUT:
        return f"{opening}: {', '.join(map(spell, frame.iloc[:, 0])).removesuffix('.')}."
    count = f"{rows:,} {'row' if rows == 1 else 'rows'}"
    if not 1 < width <= _MAX_SPELLED_OUT:
        return f"{opening}: {count}."
    if width == 2 and 1 < rows <= _MAX_SPELLED_OUT and _is_labels_and_figures(frame):
        pairs = (f"{spell(label)} ({spell(figure)})" for label, figure in frame.itertuples(False))
        return f"{opening}: {', '.join(pairs)}."
    first = ", ".join(
        _cell(name, value)
        for name, value in zip(frame.columns, next(frame.itertuples(index=False)), strict=True)
    )
    return f"{opening}: {first}." if rows == 1 else f"{opening}: {count}, starting with {first}."


def _is_labels_and_figures(frame: pd.DataFrame) -> bool:
    labels, figures = frame.iloc[:, 0], frame.iloc[:, 1]
    is_a_figure = figures.dtype.kind in "iuf" and not is_id(str(frame.columns[1]))
    return is_a_figure and all(isinstance(label, str) for label in labels)


def _with_whole_names(frame: pd.DataFrame) -> pd.DataFrame:
    for first, last in pairwise(frame.columns):
        if (readable(first)[-2:], readable(last)[-2:]) == (("first", "name"), ("last", "name")):
            parts = zip(frame[first], frame[last], strict=True)
            names = [" ".join(part for part in pair if isinstance(part, str)) for pair in parts]
            return frame.assign(**{first: names}).drop(columns=last)
    return frame


def _cell(column: str, value: object) -> str:
    if isinstance(value, str):
        return spell(value)
    is_identifier = is_id(column) and isinstance(value, Integral)
    name = column.replace("count_star()", "count").replace("_", " ")
    return f"{name} {value if is_identifier else spell(value)}"


def spell(value: object) -> str:
    """A value as it reads in a sentence. A whole 2024 takes no comma, as it may be a year."""
    if value is None or value is pd.NA or value is pd.NaT:
        return "no value"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}" if abs(int(value)) >= 10_000 else str(value)
    if isinstance(value, Real):
        return _spell_number(float(value))
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    text = str(value)
    return text if len(text) <= _MAX_VALUE_CHARACTERS else text[:_MAX_VALUE_CHARACTERS] + "…"


def _spell_number(number: float) -> str:
    if math.isnan(number):
        return "no value"
    if abs(number) >= 1e15:
        return f"{number:.15g}"
    if number.is_integer():
        return spell(int(number))
    if abs(number) < 10:
        return f"{number:.5g}"
    return f"{number:,.2f}"
