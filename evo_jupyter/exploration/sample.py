"""A subject's rows, or an even spread of them, as arrays that the patterns screen."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evo_jupyter.exploration.statistics import Codes, Floats, Mask, standard_ranks
from evo_jupyter.exploration.subject import Facet, Label, Subject

MAX_ROWS = 50_000
FEWEST_ROWS = 20
SMALLEST_GROUP = 10
_HIGHEST = 0.98
_MOSTLY = 0.97
_SPILL = 0.05
# Multiples of the golden ratio fall evenly, whatever cycle the rows are stored in.
_GOLDEN, _WHOLE = 2654435761, 2**32

Run = Callable[[str], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Measure:
    facet: Facet
    values: Floats
    """NaN is missing."""

    @cached_property
    def known(self) -> Mask:
        return np.isfinite(self.values)

    @cached_property
    def scores(self) -> Floats:
        return standard_ranks(self.values)

    @cached_property
    def summands(self) -> tuple[Floats, ...]:
        """Values, scores, squared scores and 1 for the very highest, with 0 for what is missing."""
        highest = (self.values > np.nanquantile(self.values, _HIGHEST)).astype(float)
        return tuple(map(np.nan_to_num, (self.values, self.scores, self.scores**2, highest)))

    @cached_property
    def fewest(self) -> float:
        """How many rows a test needs. Where most share one value, the others must be enough."""
        commonest = np.unique(self.values[self.known], return_counts=True)[1].max()
        return float(SMALLEST_GROUP / (1 - commonest / self.known.sum())) - 1


@dataclass(frozen=True, eq=False)
class Dimension:
    facet: Facet
    codes: Codes
    """-1 is missing."""
    labels: list[Label]

    @cached_property
    def counts(self) -> Floats:
        return tally(self.codes, len(self.labels))

    def reach(self, code: int) -> float:
        """From 0 to 1. Of two equal effects, the one that touches more rows matters more."""
        return float(min(1, 8 * self.counts[code] / self.counts.sum()) ** 0.3)

    def groups(self, smallest: float, most: int) -> Iterator[int]:
        """The largest groups, where both they and the rest are large enough to compare."""
        for code in np.argsort(-self.counts, kind="stable")[:most]:
            if smallest <= self.counts[code] <= self.counts.sum() - smallest:
                yield int(code)


@dataclass
class Sample:
    subject: Subject
    run: Run
    size: int
    is_whole: bool
    periods: Codes
    """Each row's place in the calendar, or -1."""
    measures: list[Measure] = field(default_factory=list)
    dimensions: list[Dimension] = field(default_factory=list)
    texts: dict[Facet, "pd.Series[str]"] = field(default_factory=dict)
    tests: Counter[str] = field(default_factory=Counter)
    """How many were made of each kind, which is what a pattern's chance is weighed against."""

    @cached_property
    def dimensions_over_time(self) -> list[Dimension]:
        """Without those that only restate the period, such as the number of the month."""
        return [each for each in self.dimensions if not _restates(each, self.periods)]


def _restates(dimension: Dimension, periods: Codes) -> bool:
    """Nearly all the rows of a period have one value, though the periods differ in theirs."""
    size = len(dimension.labels)
    cells = np.where((periods < 0) | (dimension.codes < 0), -1, periods * size + dimension.codes)
    table = tally(cells, (periods.max() + 1) * size).reshape(-1, size)
    total = table.sum()
    return bool(total - table.max(1).sum() <= _SPILL * (total - table.sum(0).max()))


def tally(codes: Codes, size: int, values: Floats | None = None) -> Floats:
    """The count of each code, or the sum of its values."""
    return np.bincount(codes + 1, values, size + 1)[1:].astype(float)


def sample_of(subject: Subject, run: Run) -> Sample:
    outputs = [(f"v{at}", facet.sql) for at, facet in enumerate(subject.facets)]
    outputs.append(("period", subject.calendar.sql if subject.calendar else "1"))
    rows = subject.table.profile.rows
    if rows > MAX_ROWS and subject.conditions:
        rows = int(run(subject.select([("n", "COUNT(*)")], ())).iloc[0].item())
    if rows <= MAX_ROWS:
        frame = run(subject.select(outputs, subject.facets))
    else:
        place = ("place", "ROW_NUMBER() OVER (ORDER BY (SELECT NULL))")
        frame = run(
            f"SELECT {', '.join(name for name, _ in outputs)} "
            f"FROM ({subject.select([*outputs, place], subject.facets)}) AS every_row "
            f"WHERE CAST(place AS BIGINT) * {_GOLDEN} % {_WHOLE} < {_WHOLE * MAX_ROWS // rows}"
        )
    sample = Sample(subject, run, len(frame), rows <= MAX_ROWS, _periods(subject, frame["period"]))
    for facet, (_, values) in zip(subject.facets, frame.items(), strict=False):
        if facet.role == "text":
            sample.texts[facet] = values
        elif facet.role == "measure":
            _add_measure(sample, facet, values)
        else:
            _add_dimension(sample, facet, values)
    return sample


def _periods(subject: Subject, starts: "pd.Series[str]") -> Codes:
    codes, distinct = pd.factorize(starts)
    place_of = subject.calendar.place_of if subject.calendar else lambda _: -1
    places: Codes = np.array([*map(place_of, distinct), -1])[codes]
    return places


def _add_measure(sample: Sample, facet: Facet, stored: "pd.Series[float]") -> None:
    values = pd.to_numeric(stored, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    values[~np.isfinite(values)] = np.nan
    known = values[np.isfinite(values)]
    if len(known) < FEWEST_ROWS or known.min() == known.max():
        return
    if facet.is_duration:
        if np.mean(known >= 0) < _MOSTLY or not np.median(known):
            return
        if np.median(known) < 1:
            name = facet.name.replace("days", "hours", 1)
            facet = replace(facet, name=name, sql=facet.sql.replace("86400.0", "3600.0"))
            values *= 24
    if not any(np.allclose(values, each.values, equal_nan=True) for each in sample.measures):
        sample.measures.append(Measure(facet, values))


def _add_dimension(sample: Sample, facet: Facet, values: "pd.Series[str]") -> None:
    codes, labels = pd.factorize(values)
    # A code and its name split the rows alike, and would each repeat the other's findings.
    is_new = not any(np.array_equal(codes, each.codes) for each in sample.dimensions)
    if len(labels) > 1 and is_new and all(isinstance(each, Label) for each in labels.tolist()):
        sample.dimensions.append(Dimension(facet, codes, labels.tolist()))
