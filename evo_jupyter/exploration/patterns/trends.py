"""A count or an average that rises or falls over time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from evo_jupyter.exploration.lead import Lead
from evo_jupyter.exploration.sample import Sample
from evo_jupyter.exploration.series import Series, Sums, every_series
from evo_jupyter.exploration.statistics import chance_of, slope

SMALLEST_CHANGE = 0.12


def trends(sample: Sample) -> Iterator[Lead]:
    for series in every_series(sample):
        sample.tests["trend"] += 1
        sums = series.whole()
        z, change = _slope(series, sums), series.change(series.levels(sums))
        if z * change > 0 and abs(change) >= SMALLEST_CHANGE:
            yield Lead(
                "trend",
                sample.subject,
                series.facets,
                chance_of(z),
                abs(change) ** 0.5,
                series.sql,
                partial(_tell, series, z),
                series.chart(),
                notes=series.notes,
            )


def _slope(series: Series, sums: Sums) -> float:
    if series.measure:
        is_enough = sums.rows.sum() >= 2 * series.measure.fewest
        return slope(sums.standard_scores, sums.rows) if is_enough else 0
    counts = series.levels(sums)
    return slope(counts.each, counts.sizes / counts.each.mean() / series.sample.subject.clustering)


def _tell(series: Series, z: float, frame: pd.DataFrame) -> str | None:
    levels = series.read(frame)
    if not z * series.change(levels) > 0:
        return None
    return f"{series.name} {'rose' if z > 0 else 'fell'} over time, {series.movement(levels)}"
