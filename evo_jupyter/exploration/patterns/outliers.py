"""A few rows far beyond all the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, figure
from evo_jupyter.exploration.sample import Sample
from evo_jupyter.exploration.statistics import Floats
from evo_jupyter.exploration.subject import Facet, Subject
from evo_jupyter.exploration.survey import column_sql

_MOST, _COMPARED = 10, 25
_SHOWN_BESIDE = 5
_SMALLEST_LEAP, _VAST_LEAP = 2.5, 8
_TIMES_THE_USUAL = 6
_CHANCE_IN_A_POWER_LAW = 1e-3


def outliers(sample: Sample) -> Iterator[Lead]:
    """Their test assumes the heaviest of tails, and so needs no further allowance for chance."""
    subject = sample.subject
    for measure in sample.measures:
        values, facet = measure.values[measure.known], measure.facet
        middle = float(np.median(values))
        reach = float(np.quantile(np.abs(values - middle), 0.8))
        for sign in (1, -1) if sample.is_whole else (1,):
            ends = np.sort(sign * values)[::-1][: _MOST + _COMPARED + 1]
            if not sample.is_whole:
                # A sample would most likely miss them.
                tail = f"ORDER BY 1 DESC LIMIT {len(ends)}"
                known = [f"{facet.sql} IS NOT NULL"]
                sql = subject.select([("value", facet.sql)], [facet], known, tail)
                ends = sample.run(sql).iloc[:, 0].to_numpy(float)
            if count := _beyond_a_gap(ends[np.isfinite(ends)] - sign * middle, reach):
                yield Lead(
                    "outlier",
                    subject,
                    (facet,),
                    0,
                    0.8,
                    partial(_sql, subject, facet, sign, count),
                    partial(_tell, subject, facet, sign, count),
                    ChartRequest(),
                )


def _beyond_a_gap(excesses: Floats, reach: float) -> int:
    """In a power law, the k-th gap between logarithms, times k, is exponential with one mean."""
    gaps = -np.diff(np.log(excesses[excesses > 0]))
    scaled = gaps * np.arange(1, len(gaps) + 1)
    for at in reversed(range(min(_MOST, len(gaps) - 6))):
        later = scaled[at + 1 : at + 1 + _COMPARED]
        # A second gap further down, as beneath a cluster, must not hide this one.
        later = np.minimum(later, np.sort(later)[-2])
        # Ties among small whole numbers say nothing of how the tail runs.
        usual = max(float(later.sum()), 0.1 * len(later))
        chance = (1 + scaled[at] / usual) ** -len(later)
        is_far = gaps[at] >= np.log(_SMALLEST_LEAP) and excesses[at] >= _TIMES_THE_USUAL * reach
        allowed = _CHANCE_IN_A_POWER_LAW * (10 if gaps[at] >= np.log(_VAST_LEAP) else 1)
        if is_far and chance < allowed / (at + 1) ** 2:
            return at + 1
    return 0


def _sql(subject: Subject, facet: Facet, sign: int, count: int) -> str:
    order = f"ORDER BY {facet.sql} {'DESC' if sign > 0 else 'ASC'}"
    outputs = [("place", f"ROW_NUMBER() OVER ({order})")]
    if subject.row_name:
        outputs.append((subject.row_name, column_sql(subject.table, subject.row_name)))
    tail = f"ORDER BY 1 LIMIT {count + _SHOWN_BESIDE}"
    known = [f"{facet.sql} IS NOT NULL"]
    return subject.select([*outputs, (facet.name, facet.sql)], [facet], known, tail)


def _tell(subject: Subject, facet: Facet, sign: int, count: int, frame: pd.DataFrame) -> str | None:
    values = frame.iloc[:, -1].to_numpy(float)
    if len(values) <= count or not np.isfinite(values).all():
        return None
    ends = dict.fromkeys(map(figure, sorted(values[[0, count - 1]])))
    return (
        f"{facet.name} is far {'above' if sign > 0 else 'below'} the rest in {count} of the "
        f"{subject.noun}: {' to '.join(ends)}, where the next is {figure(values[count])}"
    )
