"""One period that stands far above or below those around it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from evo_jupyter.exploration.lead import Lead, figure
from evo_jupyter.exploration.sample import SMALLEST_GROUP, Sample
from evo_jupyter.exploration.series import Series, Sums, every_series
from evo_jupyter.exploration.statistics import (
    Floats,
    chance_of,
    chance_of_counts,
    chance_of_table,
    relative_change,
)
from evo_jupyter.exploration.subject import Facet, Label

_REACH = 3
_SMALLEST_JUMP = 1 / 3
_TYPICAL_STEPS = 4


def spikes(sample: Sample) -> Iterator[Lead]:
    for series in every_series(sample):
        whole = series.whole()
        yield from filter(None, (_spike(series, whole, sign) for sign in (1, -1)))
        for dimension in series.dimensions:
            for code, own, others in series.groups(dimension, SMALLEST_GROUP):
                group = (dimension.facet, dimension.labels[code])
                if lead := _spike(series, own, 1, group, others):
                    effect = lead.effect * dimension.reach(code)
                    yield replace(lead, rows=dimension.codes == code, effect=effect)


def _spike(
    series: Series,
    sums: Sums,
    sign: int,
    group: tuple[Facet, Label] | None = None,
    others: Sums | None = None,
) -> Lead | None:
    levels = series.levels(sums).each
    series.sample.tests["spike"] += len(levels)
    found = _peak(sign * levels)
    if found is None:
        return None
    place, ordinary = found[0], sign * found[1]
    jump = abs(relative_change(ordinary, levels[place]))
    if jump < _SMALLEST_JUMP or (others and _is_shared(series.levels(others).each, place, jump)):
        return None
    return Lead(
        "spike",
        series.sample.subject,
        (*series.facets, *(group[:1] if group else ())),
        _chance(series, sums, place, ordinary),
        jump if sign > 0 else 0.7 * jump,
        partial(series.sql, group, against_others=False),
        partial(_tell, series, group, place, sign),
        series.chart(),
        group[1:] if group else (),
    )


def _peak(levels: Floats) -> tuple[int, float] | None:
    """The highest period, and the second highest near it: a burst may straddle two periods."""
    known = levels[np.isfinite(levels)]
    if len(known) <= _REACH + 1:
        return None
    place = int(np.nanargmax(levels))
    near = np.delete(levels, place)[max(0, place - _REACH) : place + _REACH]
    near = np.sort(near[np.isfinite(near)])
    if len(near) < 2:
        return None
    ordinary = max(float(near[-2]), float(np.median(known)))
    is_clear = levels[place] - ordinary > _TYPICAL_STEPS * np.median(np.abs(np.diff(known)))
    return (place, ordinary) if is_clear else None


def _is_shared(levels: Floats, place: int, jump: float) -> bool:
    """When everything peaks at once, no one group is the news."""
    known = levels[np.isfinite(levels)]
    enough = min(0.7 * jump, _SMALLEST_JUMP)
    return bool(len(known)) and relative_change(np.median(known), levels[place]) > enough


def _chance(series: Series, sums: Sums, place: int, ordinary: float) -> float:
    if series.measure:
        size, total = sums.rows[place], sums.rows.sum()
        z = sums.standard_scores[place] * math.sqrt(size * total / (total - size))
        chances = [chance_of(z) if size >= series.measure.fewest else 1]
        # Ranks barely move when only some of the period's rows jump, however far.
        if sums.highest[place] * total > sums.highest.sum() * size:
            chances.append(chance_of_table(sums.highest[place], size, sums.highest.sum(), total))
        return 2 * min(chances)
    counts = series.levels(sums)
    expected = np.array([max(ordinary, 1) * counts.sizes[place]])
    return chance_of_counts(counts.totals[[place]], expected, 1 / series.sample.subject.clustering)


def _tell(
    series: Series, group: tuple[Facet, Label] | None, place: int, sign: int, frame: pd.DataFrame
) -> str | None:
    levels, unit = series.read(frame).each, series.calendar.unit
    usual = float(np.nanmedian(levels))
    if not sign * relative_change(usual, levels[place]) >= _SMALLEST_JUMP / 2:
        return None
    what = series.name.removesuffix(f" a {unit}")
    return (
        f"{f'for {group[0].having(group[1])}, ' if group else ''}{what} "
        f"{'spiked' if sign > 0 else 'dropped'} to {figure(levels[place])} "
        f"{'on' if unit == 'day' else 'in'} {series.calendar.name(place)}, "
        f"against {figure(usual)} in a typical {unit}"
    )
