"""One value that has far more than its share of the rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.lead import Lead, percent
from evo_jupyter.exploration.sample import SMALLEST_GROUP, Dimension, Sample
from evo_jupyter.exploration.statistics import chance_of_counts
from evo_jupyter.exploration.subject import Facet, Label, Subject

_TIMES_THE_OTHERS = 1.5
_TIMES_THE_NEXT = 1.25
_SMALLEST_SHARE = 0.05


def imbalances(sample: Sample) -> Iterator[Lead]:
    for dimension in sample.dimensions:
        sample.tests["imbalance"] += len(dimension.labels)
        if (code := dominant(dimension)) is None:
            continue
        facet, label, counts = dimension.facet, dimension.labels[code], dimension.counts
        top, total, even = counts[code], counts.sum(), 1 / len(counts)
        # Ten customers in one region are ten draws, however many orders they place.
        worth = min(1, (facet.units or total) / total)
        observed, expected = np.array([top, total - top]), total * np.array([even, 1 - even])
        lead_over_next = 1 - np.sort(counts)[-2] / top
        yield Lead(
            "imbalance",
            sample.subject,
            (facet,),
            chance_of_counts(observed, expected, worth),
            # Of two values, one is mostly just the usual case. A joined column is second-hand.
            float(np.sqrt((top / total - even) * lead_over_next))
            * (0.6 if even == 0.5 or facet.joins else 1),
            partial(_sql, sample.subject, facet),
            partial(_tell, sample.subject, facet, label),
            ChartRequest(highlight=str(label)),
            (label,),
            dimension.codes == code,
        )


def dominant(dimension: Dimension) -> int | None:
    """None for a model's grouping, whose sizes follow from where it drew the lines."""
    if dimension.facet.is_proposed:
        return None
    *others, top = np.sort(dimension.counts)
    least = max(_TIMES_THE_OTHERS * np.mean(others), _TIMES_THE_NEXT * others[-1], SMALLEST_GROUP)
    is_ahead = top >= least and top >= _SMALLEST_SHARE * dimension.counts.sum()
    return int(np.argmax(dimension.counts)) if is_ahead else None


def _sql(subject: Subject, facet: Facet) -> str:
    outputs = [(facet.name, facet.sql), (f"number of {subject.noun}", "COUNT(*)")]
    known = [f"{facet.sql} IS NOT NULL"]
    return subject.select(outputs, [facet], known, "GROUP BY 1 ORDER BY 2 DESC, 1")


def _tell(subject: Subject, facet: Facet, label: Label, frame: pd.DataFrame) -> str | None:
    labels, counts = frame.iloc[:, 0].tolist(), frame.iloc[:, 1].tolist()
    if labels[0] != label:
        return None
    total = sum(counts)
    return (
        f"{facet.having(label)} has {percent(counts[0] / total)} of the {subject.noun} "
        f"({counts[0]:,} of {total:,}), against {percent(counts[1] / total)} for "
        f"{'the next, ' * (len(labels) > 2)}{labels[1]}"
    )
