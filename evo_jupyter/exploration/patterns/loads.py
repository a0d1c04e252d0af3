"""A measure that is higher or lower in the periods that have more rows."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, figure
from evo_jupyter.exploration.sample import Sample
from evo_jupyter.exploration.series import Series, every_series
from evo_jupyter.exploration.statistics import Floats, chance_of, relative_change
from evo_jupyter.exploration.subject import heading

_FEWEST_PERIODS = 10
_SMALLEST_CHANGE = 0.12


def loads(sample: Sample) -> Iterator[Lead]:
    """Any two series that trend would go together, so what is tested is the rest of each."""
    for series in every_series(sample)[1:]:
        sums = series.whole()
        at = np.flatnonzero(sums.rows)
        if len(at) < _FEWEST_PERIODS or not series.measure:
            continue
        busy = _off_trend(at.astype(float), (sums.rows / series.calendar.lengths)[at])
        level = _off_trend(at.astype(float), sums.standard_scores[at])
        # Where every period has a row for each day or each shop, none is busier.
        if busy.std() < math.sqrt(sums.rows[at].mean()) or level.std() < 1e-9:
            continue
        sample.tests["correlation"] += 1
        strength = float(np.clip(np.corrcoef(busy, level)[0, 1], -0.999, 0.999))
        yield Lead(
            "correlation",
            sample.subject,
            series.facets,
            chance_of(math.atanh(strength) * math.sqrt(len(at) - 4)),
            0.7 * abs(strength),
            series.sql,
            partial(_tell, series, strength),
            ChartRequest(
                kind="scatter",
                measure=heading(series.name),
                against=heading(f"number of {sample.subject.noun}"),
            ),
            notes=series.notes,
        )


def _off_trend(places: Floats, levels: Floats) -> Floats:
    rest: Floats = levels - np.polyval(np.polyfit(places, levels, 1), places)
    return rest


def _tell(series: Series, sign: float, frame: pd.DataFrame) -> str | None:
    levels, third = series.read(frame), series.calendar.third
    quiet, busy = levels.by_size().ends(third)
    if not math.copysign(1, sign) * relative_change(quiet, busy) >= _SMALLEST_CHANGE:
        return None
    units, noun = f"{series.calendar.unit}s", series.sample.subject.noun
    return (
        f"{series.name} is {'higher' if sign > 0 else 'lower'} when the number of {noun} is "
        f"higher: {figure(busy)} in the {third} busiest {units}, against {figure(quiet)} in the "
        f"{third} quietest"
    )
