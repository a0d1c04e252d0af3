"""Two measures that move together."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, figure
from evo_jupyter.exploration.sample import Sample
from evo_jupyter.exploration.statistics import chance_of
from evo_jupyter.exploration.subject import Facet, Subject, heading
from kernel_tools.sql.names import quoted

_WEAKEST = 0.3
_STRONGEST, _STRONGEST_OF_NAMESAKES = 0.98, 0.8
_BANDS = 5


def correlations(sample: Sample) -> Iterator[Lead]:
    for a, b in combinations(sample.measures, 2):
        both = a.known & b.known
        if not a.facet.is_apart_from(b.facet) or both.sum() < 2 * max(a.fewest, b.fewest):
            continue
        if not (np.ptp(a.values[both]) and np.ptp(b.values[both])):
            continue
        sample.tests["correlation"] += 1
        strength = float(np.corrcoef(a.scores[both], b.scores[both])[0, 1])
        if abs(strength) >= _WEAKEST:
            # Bands are cut from the measure that has the fewer ties.
            x, y = (each.facet for each in sorted((a, b), key=lambda each: round(each.fewest)))
            yield Lead(
                "correlation",
                sample.subject,
                (x, y),
                chance_of(strength * math.sqrt(both.sum() - 1)),
                0.1 if _are_one_thing(a.facet, b.facet, abs(strength)) else 0.6 * abs(strength),
                partial(_sql, sample.subject, x, y),
                partial(_tell, sample.subject, x, y, strength),
                ChartRequest(kind="scatter"),
                notes=("Each dot is the average of a fifth of the rows, which scatter more.",),
            )


def _are_one_thing(a: Facet, b: Facet, strength: float) -> bool:
    """One is computed from the other, or is a version of it, as a planned cost is of the cost."""
    shorter, longer = sorted((set(a.name.split()), set(b.name.split())), key=len)
    strongest = _STRONGEST_OF_NAMESAKES if shorter <= longer else _STRONGEST
    return strength > strongest and a.is_duration == b.is_duration


def _sql(subject: Subject, x: Facet, y: Facet) -> str:
    band = ("band", f"NTILE({_BANDS}) OVER (ORDER BY {x.sql})")
    known = [f"{each.sql} IS NOT NULL" for each in (x, y)]
    rows = subject.select([band, ("x", x.sql), ("y", y.sql)], [x, y], known)
    averages = (
        f"AVG({v}) AS {quoted(heading(f'average {f.name}'))}" for v, f in (("y", y), ("x", x))
    )
    return f"SELECT {', '.join(averages)} FROM ({rows}) AS banded GROUP BY band ORDER BY band"


def _tell(subject: Subject, x: Facet, y: Facet, sign: float, frame: pd.DataFrame) -> str | None:
    low, *_, high = frame.iloc[:, 0].to_numpy(float)
    if not sign * (high - low) > 0:
        return None
    return (
        f"{y.name} is {'higher' if sign > 0 else 'lower'} where {x.name} is higher: it averages "
        f"{figure(high)} in the fifth of the {subject.noun} with the highest {x.name}, "
        f"against {figure(low)} in the lowest fifth"
    )
