"""A group whose trend departs from that of the rest."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from evo_jupyter.exploration.lead import Lead, figure
from evo_jupyter.exploration.sample import Dimension, Sample
from evo_jupyter.exploration.series import Series, Sums, every_series
from evo_jupyter.exploration.statistics import chance_of, means, slope
from evo_jupyter.exploration.subject import OTHERS

_SMALLEST_GROUP = 20
_SMALLEST_GAP = 0.2


def departures(sample: Sample) -> Iterator[Lead]:
    for series in every_series(sample):
        for dimension in series.dimensions:
            # As one group pulls ahead, each of the others seems to fall behind the rest.
            if leads := list(_departing(series, dimension)):
                yield max(leads, key=lambda lead: (lead.chance < 1e-4, lead.effect))


def _departing(series: Series, dimension: Dimension) -> Iterator[Lead]:
    smallest = max(_SMALLEST_GROUP, 2 * series.measure.fewest if series.measure else 0)
    for code, group, others in series.groups(dimension, smallest):
        series.sample.tests["departure"] += 1
        z = _slope_of_gap(series, group, others)
        if not z or dimension.labels[code] == OTHERS:
            continue
        own, rest = (series.change(series.levels(each)) for each in (group, others))
        if z * (own - rest) > 0 and abs(own - rest) >= _SMALLEST_GAP:
            label = dimension.labels[code]
            yield Lead(
                "departure",
                series.sample.subject,
                (*series.facets, dimension.facet),
                chance_of(z),
                min(1, abs(own - rest) * (1 if abs(own) > abs(rest) else 0.5)) ** 0.5
                * dimension.reach(code),
                partial(series.sql, (dimension.facet, label)),
                partial(_tell, series, dimension.facet.having(label), z),
                series.chart(label),
                (label,),
                dimension.codes == code,
                series.notes,
            )


def _slope_of_gap(series: Series, own: Sums, rest: Sums) -> float:
    totals = own.rows + rest.rows
    if series.measure:
        weights = means(own.rows * rest.rows, totals)
        return slope(own.standard_scores - rest.standard_scores, weights)
    share = own.rows.sum() / max(totals.sum(), 1)
    variance = share * (1 - share) * series.sample.subject.clustering
    return slope(means(own.rows, totals), totals / variance) if variance else 0


def _tell(series: Series, group: str, z: float, frame: pd.DataFrame) -> str | None:
    own, rest = series.read_apart(frame)
    change = series.change(own)
    if not z * (change - series.change(rest)) > 0:
        return None
    went = "went" if abs(change) < _SMALLEST_GAP / 2 else "rose" if change > 0 else "fell"
    first, last = map(figure, rest.ends(series.calendar.third))
    return (
        f"for {group}, {series.name} {went} {series.movement(own)}, "
        f"while for all others it went from {first} to {last}"
    )
