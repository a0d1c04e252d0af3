"""When two values are the same, for whole columns at a time."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
from pandas.api import types

Codes = npt.NDArray[np.intp]
"""One whole number from 0 up for each value. Values that are the same share one."""

# Wide enough for sums taken in another order, and narrow enough to see a cent in ten million.
RELATIVE_TOLERANCE = 1e-10
ABSOLUTE_TOLERANCE = 1e-12

_ROUNDING_ERROR = 1e-15
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ].+)?"


class Values:
    """A column, in each form that all of its values can take."""

    def __init__(self, column: pd.Series) -> None:
        self._column = column.reset_index(drop=True).infer_objects()
        if isinstance(self._column.dtype, pd.CategoricalDtype):
            self._column = self._column.astype(object).infer_objects()
        self.missing = int(self._column.isna().sum())
        self.is_number = types.is_numeric_dtype(self._column)
        self.is_moment = types.is_datetime64_any_dtype(self._column)
        self.is_truth = types.is_bool_dtype(self._column) or (
            self._column.dtype == object and types.infer_dtype(self._column) == "boolean"
        )

    @cached_property
    def texts(self) -> pd.Series:
        return _texts(self._column)

    @cached_property
    def numbers(self) -> pd.Series | None:
        if self.is_number and self._column.dtype != "float32":
            return self._column
        return self._all_read(_numbers)

    @cached_property
    def truths(self) -> pd.Series | None:
        return self._all_read(lambda texts: _numbers(texts.str.lower().replace(_TRUTH)))

    @cached_property
    def moments(self) -> pd.Series | None:
        if self.is_moment:
            return pd.to_datetime(self._column, utc=True).dt.as_unit("us")
        return None if self.is_number else self._all_read(_moments)

    def _all_read(self, read: Callable[[pd.Series], pd.Series]) -> pd.Series | None:
        # The first few values spare most columns a reading in full.
        for part in (self._column.head(20), self._column):
            values = read(_texts(part))
            if values.isna().sum() != part.isna().sum():
                return None
        return values


def shared_codes(a: Values, b: Values) -> Codes | None:
    """The codes of `a`, then of `b`. None when they hold different kinds of thing.

    Text is a number only beside one, so "007" is not "7".
    """
    if (a.is_truth or b.is_truth) and a.truths is not None and b.truths is not None:
        return _number_codes(a.truths, b.truths)
    if (a.is_number or b.is_number) and a.numbers is not None and b.numbers is not None:
        return _number_codes(a.numbers, b.numbers)
    if a.moments is not None and b.moments is not None:
        return _exact_codes(a.moments, b.moments)
    if a.is_number or b.is_number or a.is_moment or b.is_moment:
        return None
    return _exact_codes(a.texts, b.texts)


def _exact_codes(a: pd.Series, b: pd.Series) -> Codes:
    codes: Codes = pd.factorize(pd.concat([a, b]), use_na_sentinel=False)[0]
    return codes


def _number_codes(a: pd.Series, b: pd.Series) -> Codes:
    if types.is_integer_dtype(a) and types.is_integer_dtype(b):
        # As floats, long identifiers would lose digits.
        return _exact_codes(
            *(side.astype(object if _is_unsigned(a, b) else "Int64") for side in (a, b))
        )
    both = np.concatenate([side.to_numpy(float, na_value=np.nan) for side in (a, b)])
    distinct, places = np.unique(both, return_inverse=True)
    lower, higher = distinct[:-1], distinct[1:]
    are_whole = (lower == np.floor(lower)) & (higher == np.floor(higher))
    starts = np.append(True, are_whole | ~_are_close(lower, higher))
    # A long run of near neighbours must not make its two ends the same.
    is_too_wide = ~_are_close(distinct[starts], distinct[np.append(starts[1:], True)])
    is_apart = ~np.isclose(lower, higher, _ROUNDING_ERROR, 0)
    starts[1:] |= is_apart & is_too_wide[np.cumsum(starts) - 1][1:]
    codes: Codes = np.cumsum(starts)[places]
    return codes


def _are_close(a: npt.ArrayLike, b: npt.ArrayLike) -> npt.NDArray[np.bool_]:
    return np.asarray(np.isclose(a, b, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE))


def _is_unsigned(*columns: pd.Series) -> bool:
    return any(map(types.is_unsigned_integer_dtype, columns))


def _numbers(texts: pd.Series) -> pd.Series:
    return pd.to_numeric(texts.astype("string"), errors="coerce")


def _moments(texts: pd.Series) -> pd.Series:
    dates = texts.where(texts.str.fullmatch(_ISO_DATE))
    return pd.to_datetime(dates, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")


def _texts(column: pd.Series) -> pd.Series:
    is_mixed = column.dtype == object
    return (column.map(_text, na_action="ignore") if is_mixed else column).astype("str")


def _text(value: Any) -> str:
    return str(value.tolist() if hasattr(value, "tolist") else value)
