"""A count or an average for each period: its query, and how its result is read back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import figure
from evo_jupyter.exploration.periods import Calendar
from evo_jupyter.exploration.sample import Dimension, Measure, Sample, tally
from evo_jupyter.exploration.statistics import Codes, Floats, means, relative_change
from evo_jupyter.exploration.subject import OTHERS, Facet, Label, heading

_MOST_GROUPS = 12


class Sums(NamedTuple):
    """For each period. All but the first are of a measure."""

    rows: Floats
    values: Floats
    scores: Floats
    squared_scores: Floats
    highest: Floats
    """How many rows have one of the measure's very highest values."""

    @property
    def standard_scores(self) -> Floats:
        """Each period's mean rank, in standard deviations of these rows alone."""
        total = max(self.rows.sum(), 1)
        mean = self.scores.sum() / total
        spread = math.sqrt(max(self.squared_scores.sum() / total - mean**2, 0.01))
        return (means(self.scores, self.rows) - float(mean)) / spread


@dataclass(frozen=True)
class Levels:
    totals: Floats
    sizes: Floats
    """What each total is divided by: its rows, or for a count its period's length."""

    @property
    def each(self) -> Floats:
        return means(self.totals, self.sizes)

    def by_size(self) -> "Levels":
        """The periods that have rows, from the quietest to the busiest."""
        order = np.argsort(self.sizes, kind="stable")[np.count_nonzero(self.sizes == 0) :]
        return Levels(self.totals[order], self.sizes[order])

    def ends(self, periods: int) -> tuple[float, float]:
        """Over the first so many periods, and over the last."""
        parts = (slice(periods), slice(-periods, None))
        first, last = (means(self.totals[part].sum(), self.sizes[part].sum()) for part in parts)
        return float(first), float(last)


@dataclass(frozen=True)
class Series:
    sample: Sample
    calendar: Calendar
    measure: Measure | None = None
    """With none, rows are counted."""

    @property
    def facets(self) -> tuple[Facet, ...]:
        return (self.measure.facet,) if self.measure else ()

    @property
    def dimensions(self) -> list[Dimension]:
        """Those by which it can be split."""
        every = self.sample.dimensions_over_time
        return [each for each in every if all(map(each.facet.is_apart_from, self.facets))]

    @property
    def name(self) -> str:
        if self.measure:
            return f"average {self.measure.facet.name}"
        return f"the number of {self.sample.subject.noun} a {self.calendar.unit}"

    @property
    def notes(self) -> tuple[str, ...]:
        if self.measure and self.measure.facet.is_duration and self.measure.known.mean() < 0.95:
            return ("Rows with no end yet are left out, so the latest periods may look shorter.",)
        return ()

    def whole(self) -> Sums:
        return Sums(*self._summed(np.zeros(self.sample.size, np.intp), 1)[:, 0])

    def groups(self, dimension: Dimension, smallest: float) -> Iterator[tuple[int, Sums, Sums]]:
        """The largest groups: each one's code, its sums, and those of the others."""
        codes = list(dimension.groups(smallest, _MOST_GROUPS))
        if not codes:
            return
        # One more group holds the small ones, and the last place is for missing values.
        places = np.array([len(codes)] * len(dimension.labels) + [-1])
        places[codes] = range(len(codes))
        sums = self._summed(places[dimension.codes], len(codes) + 1)
        for at, code in enumerate(codes):
            yield code, Sums(*sums[:, at]), Sums(*(sums.sum(1) - sums[:, at]))

    def levels(self, sums: Sums) -> Levels:
        if self.measure is None:
            return Levels(sums.rows, self.calendar.lengths)
        return Levels(sums.values, sums.rows)

    def sql(self, group: tuple[Facet, Label] | None = None, against_others: bool = True) -> str:
        subject, facets = self.sample.subject, self.facets
        keys: list[tuple[str, str]] = [(self.calendar.unit, self.calendar.sql)]
        where = [self.calendar.condition]
        if group:
            facet, label = group
            facets += (facet,)
            keys += [(facet.name, facet.against_others(label))] if against_others else []
            where.append(f"{facet.sql} IS NOT NULL" if against_others else facet.equals(label))
        values = [(f"number of {subject.noun}", "COUNT(*)")]
        if self.measure:
            value = self.measure.facet.sql
            values = [(self.name, f"AVG({value})"), (values[0][0], f"COUNT({value})")]
        places = "1, 2" if len(keys) > 1 else "1"
        return subject.select(
            [*keys, *values], facets, where, f"GROUP BY {places} ORDER BY {places}"
        )

    def chart(self, label: Label | None = None) -> ChartRequest:
        measure = heading(self.name) if self.measure else None
        return ChartRequest(measure=measure, highlight=None if label is None else str(label))

    def read(self, frame: pd.DataFrame) -> Levels:
        places = np.array([self.calendar.place_of(start) for start in frame.iloc[:, 0]], np.intp)
        counts, size = frame.iloc[:, -1].to_numpy(float), len(self.calendar.periods)
        if self.measure is None:
            # As the table shows them, with no allowance for short months.
            return Levels(tally(places, size, counts), np.ones(size))
        totals = frame.iloc[:, -2].to_numpy(float, na_value=0) * counts
        return Levels(tally(places, size, totals), tally(places, size, counts))

    def read_apart(self, frame: pd.DataFrame) -> tuple[Levels, Levels]:
        """The group's, and the others'."""
        are_others = frame.iloc[:, 1] == OTHERS
        return self.read(frame[~are_others]), self.read(frame[are_others])

    def change(self, levels: Levels) -> float:
        return relative_change(*levels.ends(self.calendar.third))

    def movement(self, levels: Levels) -> str:
        first, last = levels.ends(self.calendar.third)
        return (
            f"from {figure(first)} in the first {self.calendar.stretch} "
            f"to {figure(last)} in the last {self.calendar.third}"
        )

    def _summed(self, groups: Codes, size: int) -> Floats:
        """By kind of sum, group and period."""
        periods, length, measure = self.sample.periods, len(self.calendar.periods), self.measure
        are_counted = (groups >= 0) & (periods >= 0) & (measure.known if measure else True)
        cells = np.where(are_counted, groups * length + periods, -1)
        sums = np.zeros((len(Sums._fields), size * length))
        for at, values in enumerate((None, *(measure.summands if measure else ()))):
            sums[at] = tally(cells, size * length, values)
        return sums.reshape(-1, size, length)


def every_series(sample: Sample) -> list[Series]:
    calendar = sample.subject.calendar
    if calendar is None or not (sample.periods >= 0).any():
        return []
    return [Series(sample, calendar, measure) for measure in (None, *sample.measures)]
