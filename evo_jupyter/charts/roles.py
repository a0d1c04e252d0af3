"""What each column of a result can be in a chart: a time, a label or a measure."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evo_jupyter.cells import format_cells, is_missing, is_numeric, is_prose, names_labels
from evo_jupyter.charts.figure import NoChartError, Step
from evo_jupyter.printable import printable_line
from kernel_tools.words import name_words, singulars, word_set

MISSING = "(missing)"
_WRITTEN_TIME = re.compile(r"([12]\d{3})(?:-(\d\d)|[- ]?Q([1-4])|(-\d\d-\d\d([ T][\d:.]+)?))?")
_VASTEST = 1e200
_SECONDS_A_DAY = 86_400
_CALENDAR = word_set("month week weekday quarter day hour dow decade")
_PLACES = word_set("rank place position rn")
_AGGREGATES = word_set("count sum total number n average avg mean median min max")
_SUMS = word_set("count sum total number n share percent")
_LEVELS = word_set("average avg mean median min max minimum maximum rate ratio per price stddev")


@dataclass(frozen=True)
class Column:
    name: str
    role: Literal["time", "label", "key", "measure", "prose"]
    """A key is a label that means little to a reader, such as an id."""
    values: list[Any]
    """Naive datetimes, or floats, or the stored values. None is missing."""

    @property
    def labels(self) -> list[str]:
        return [MISSING if text is None else text for text in format_cells(self.name, self.values)]

    @property
    def adds_up(self) -> bool:
        """Its name does not say that it is an average, a rate or an extreme."""
        said = singulars(name_words(self.name))
        return _LEVELS.isdisjoint(said)

    @property
    def is_a_sum(self) -> bool:
        return self.adds_up and not _SUMS.isdisjoint(singulars(name_words(self.name)))

    @property
    def is_a_place(self) -> bool:
        return _is_a_place(self.name)

    @property
    def is_sorted(self) -> bool:
        present = [value for value in self.values if value is not None]
        return sorted(present) in (present, present[::-1])


def columns_of(frame: pd.DataFrame) -> list[Column]:
    columns = [_column(printable_line(str(name)), each.tolist()) for name, each in frame.items()]
    first, *others = columns
    # In "floor, order_count", the floor is a number by which the orders were grouped.
    is_grouped = all(each.role == "measure" for each in columns) and any(map(_aggregates, others))
    if is_grouped and not _aggregates(first):
        columns[0] = Column(first.name, "label", frame.iloc[:, 0].tolist())
    return columns


def numbers_of(measure: "pd.Series[Any]") -> NDArray[np.float64]:
    """A whole measure, however long, in the unit that its `Column` has. NaN is missing."""
    if pd.api.types.is_timedelta64_dtype(measure):
        measure = measure.dt.total_seconds() / _SECONDS_A_DAY
    numbers = measure.to_numpy(float, na_value=np.nan)
    _check_sizes(numbers)
    return numbers


def step_of(column: Column) -> Step:
    times = {each for each in column.values if each is not None}
    if any(each.time() != time() for each in times):
        return "moment"
    if any(each.day != 1 for each in times):
        return "week" if "week" in name_words(column.name) else "day"
    months = {each.month for each in times}
    if months == {1} and "month" not in name_words(column.name):
        return "quarter" if "quarter" in name_words(column.name) else "year"
    is_quarterly = months <= {1, 4, 7, 10} and "month" not in name_words(column.name)
    return "quarter" if is_quarterly else "month"


def _column(name: str, stored: list[Any]) -> Column:
    values = [None if is_missing(value) else value for value in stored]
    present, said = [value for value in values if value is not None], name_words(name)
    if times := _times(name, values):
        return Column(name, "time", times)
    if present and all(isinstance(value, pd.Timedelta) for value in present):
        days = [None if value is None else value / pd.Timedelta(days=1) for value in values]
        return Column(f"{name} (days)", "measure", days)
    if not is_numeric(present):
        passages = sum(is_prose([value]) for value in present)
        return Column(name, "prose" if 2 * passages > len(present) else "label", values)
    if _AGGREGATES.isdisjoint(said) and all(map(_is_whole, present)):
        if said[-1:] and said[-1] in _CALENDAR:
            return Column(name, "label", values)
        if names_labels(name) or _is_a_place(name):
            return Column(name, "key", values)
    return Column(name, "measure", _floats(values))


def _is_a_place(name: str) -> bool:
    said = name_words(name)
    return bool(said) and _PLACES.issuperset(said)


def _aggregates(column: Column) -> bool:
    return not _AGGREGATES.isdisjoint(name_words(column.name))


def _is_whole(number: Any) -> bool:
    return math.isfinite(number) and bool(number == int(number))


def _floats(values: Sequence[Any]) -> list[float | None]:
    floats = [None if value is None else float(value) for value in values]
    _check_sizes(np.array(floats, float))
    return floats


def _check_sizes(numbers: NDArray[np.float64]) -> None:
    sizes = np.abs(numbers[numbers != 0])
    if ((sizes <= 1 / _VASTEST) | (sizes >= _VASTEST)).any():
        raise NoChartError("some values are infinite, or too extreme for an axis.")


def _times(name: str, values: Sequence[object]) -> list[datetime | None] | None:
    said = name_words(name)
    holds_years = bool({"year", "yr", "年"} & set(said)) and _AGGREGATES.isdisjoint(said)
    times = []
    for value in values:
        moment = None if value is None else _time(value, holds_years)
        if moment is None and value is not None:
            return None
        times.append(moment)
    return times if any(times) else None


def _time(value: object, holds_years: bool) -> datetime | None:
    if isinstance(value, datetime):
        # As the table shows it: in the data's own time zone.
        return datetime.combine(value.date(), value.time().replace(microsecond=0))
    if isinstance(value, date):
        return datetime.combine(value, time())
    if not (isinstance(value, str) or holds_years):
        return None
    text = str(value).removesuffix(".0")
    written = _WRITTEN_TIME.fullmatch(text)
    if not written or (len(text) == 4 and not holds_years):
        return None
    year, month, quarter, day, _ = written.groups()
    try:
        if day:
            return datetime.fromisoformat(text)
        return datetime(int(year), int(month or 3 * int(quarter or 1) - 2), 1)
    except ValueError:
        return None
