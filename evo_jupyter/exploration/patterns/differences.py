"""A group that differs from the rest: in a measure, or in how often it has some value."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from evo_jupyter.charts.breakdowns import MAX_BARS
from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, figure, percent
from evo_jupyter.exploration.results import Kind
from evo_jupyter.exploration.sample import SMALLEST_GROUP, Dimension, Measure, Sample, tally
from evo_jupyter.exploration.statistics import (
    Floats,
    chance_of,
    chance_of_table,
    means,
    relative_change,
)
from evo_jupyter.exploration.subject import Facet, Subject, heading

_SMALLEST_SHIFT = 0.25
"""In standard deviations of rank."""
_SMALLEST_CHANGE = 0.1
_SMALLEST_LIFT = 1.5
_MOST_VALUES = 60
_DOUBT_LEFT = 0.05


@dataclass(frozen=True)
class _Comparison:
    """The average of `value` in one group and in the others."""

    subject: Subject
    dimension: Dimension
    code: int
    value: Facet
    heading: str
    sign: float
    words: Callable[[str, float, float], str]

    def lead(self, kind: Kind, chance: float, effect: float) -> Lead:
        label = self.dimension.labels[self.code]
        return Lead(
            kind,
            self.subject,
            (self.value, self.dimension.facet),
            chance,
            min(1, effect) * self.dimension.reach(self.code),
            self._sql,
            self._tell,
            ChartRequest(measure=heading(self.heading), highlight=str(label)),
            (label,),
            self.dimension.codes == self.code,
        )

    def _sql(self) -> str:
        facet, label = self.dimension.facet, self.dimension.labels[self.code]
        are_few = len(self.dimension.labels) <= MAX_BARS
        outputs = [
            (facet.name, facet.sql if are_few else facet.against_others(label)),
            (self.heading, f"AVG({self.value.sql})"),
            (f"number of {self.subject.noun}", "COUNT(*)"),
        ]
        known = [f"{each.sql} IS NOT NULL" for each in (facet, self.value)]
        tail = "GROUP BY 1 ORDER BY 2 DESC, 1"
        return self.subject.select(outputs, [facet, self.value], known, tail)

    def _tell(self, frame: pd.DataFrame) -> str | None:
        label = self.dimension.labels[self.code]
        is_own = np.array([each in (label, str(label)) for each in frame.iloc[:, 0].tolist()])
        averages, counts = (frame.iloc[:, at].to_numpy(float) for at in (1, 2))
        if is_own.all() or not is_own.any() or not np.isfinite(averages).all():
            return None
        own, rest = (np.average(averages[m], weights=counts[m]) for m in (is_own, ~is_own))
        group = self.dimension.facet.having(label)
        return self.words(group, own, rest) if self.sign * (own - rest) > 0 else None


def differences(sample: Sample) -> Iterator[Lead]:
    for measure in sample.measures:
        for dimension in sample.dimensions:
            if measure.facet.is_apart_from(dimension.facet):
                yield from difference(sample, measure, dimension)


def difference(
    sample: Sample, measure: Measure, dimension: Dimension, kind: Kind = "difference"
) -> Iterator[Lead]:
    codes, size = np.where(measure.known, dimension.codes, -1), len(dimension.labels)
    counts, totals, scores = (tally(codes, size, v) for v in (None, *measure.summands[:2]))
    others = counts.sum() - counts
    are_tested = np.minimum(counts, others) >= measure.fewest
    sample.tests[kind] += int(are_tested.sum())
    if not are_tested.any():
        return
    shifts = means(scores, counts) - means(scores.sum() - scores, others)
    z = np.where(are_tested, shifts * np.sqrt(counts * others / counts.sum()), 0)
    # Of two groups, each departs as far as the other. The higher one is named, or the word.
    code = 0 if kind == "wording" else int(np.argmax(np.abs(z) + 1e-3 * z))
    change = relative_change(
        (totals.sum() - totals[code]) / others[code], totals[code] / counts[code]
    )
    shift, name = abs(shifts[code]), measure.facet.name
    is_large = shift >= 1 or (shift >= _SMALLEST_SHIFT and abs(change) >= _SMALLEST_CHANGE)
    if z[code] * change <= 0 or not is_large:
        return

    def words(group: str, own: float, rest: float) -> str:
        return f"average {name} is {figure(own)} for {group}, against {figure(rest)} for all others"

    comparison = _Comparison(
        sample.subject, dimension, code, measure.facet, f"average {name}", change, words
    )
    effect = math.sqrt(min(1, shift / 1.5) * max(abs(change), 0.3))
    yield comparison.lead(kind, chance_of(z[code]), effect)


def concentrations(sample: Sample) -> Iterator[Lead]:
    few = [each for each in sample.dimensions if len(each.labels) <= _MOST_VALUES]
    for group, trait in permutations(few, 2):
        # Two columns of joined tables repeat together with every row that points at them.
        are_joined = group.facet.joins and trait.facet.joins
        if group.facet.is_apart_from(trait.facet) and not are_joined:
            yield from _concentration(sample, group, trait)


def _concentration(sample: Sample, group: Dimension, trait: Dimension) -> Iterator[Lead]:
    shape = (len(group.labels), len(trait.labels))
    codes = np.where(
        (group.codes < 0) | (trait.codes < 0), -1, group.codes * shape[1] + trait.codes
    )
    table = tally(codes, shape[0] * shape[1]).reshape(shape)
    total, sizes, holders = table.sum(), table.sum(1, keepdims=True), table.sum(0, keepdims=True)
    # That each city has one country is no finding.
    if _is_nested(table):
        return
    sample.tests["concentration"] += math.ceil(table.size / 2)
    own, rest = (
        means(part, np.broadcast_to(whole, shape))
        for part, whole in ((table, sizes), (holders - table, total - sizes))
    )
    # A ticket of the category Network goes to the team Network.
    are_namesakes = np.equal.outer(*(np.array(list(map(str, d.labels))) for d in (group, trait)))
    if table[are_namesakes].sum() > total / 2 and min(shape) > 2:
        return
    are_raised = (table >= SMALLEST_GROUP) & (own >= _SMALLEST_LIFT * rest)
    if group.facet.joins or trait.facet.joins:
        # A column that is copied from the joined row goes with that row's others every time.
        are_raised &= own < 1 - _DOUBT_LEFT
    gaps = np.where(are_raised, own - rest, 0)
    a, b = map(int, np.unravel_index(np.argmax(gaps * np.sqrt(sizes)), shape))
    if gaps[a, b] < _SMALLEST_CHANGE / 2:
        return
    label, subject = trait.labels[b], sample.subject
    having = trait.facet.having(label)

    def words(name: str, own: float, rest: float) -> str:
        return (
            f"of the {subject.noun} with {name}, {percent(own / 100)} have {having}, "
            f"against {percent(rest / 100)} of all others"
        )

    share = replace(trait.facet, sql=f"100.0 * CAST({trait.facet.equals(label)} AS INT)")
    comparison = _Comparison(subject, group, a, share, f"percent with {having}", 1, words)
    chance = chance_of_table(table[a, b], sizes[a, 0], holders[0, b], total)
    lead = comparison.lead("concentration", chance, gaps[a, b] ** 0.7)
    yield replace(lead, facets=(trait.facet, group.facet), labels=(*lead.labels, label))


def _is_nested(table: Floats) -> bool:
    """Knowing one dimension removes nearly all doubt about the other."""
    total = table.sum()
    return any(
        total - table.max(axis).sum() <= _DOUBT_LEFT * (total - table.sum(1 - axis).max())
        for axis in (0, 1)
    )
