"""The few tests that the patterns share. Each gives the chance that noise would look like this."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

# A slope must also be this many times the scatter from one period to the next.
_STEADY = 4


def chance_of(z: float) -> float:
    """Of a normal deviate at least this far from zero."""
    return math.erfc(abs(z) / math.sqrt(2))


def chance_of_counts(observed: Floats, expected: Floats, worth: float = 1) -> float:
    """A likelihood-ratio test with one degree of freedom. A row is `worth` so much of one draw."""
    seen = observed > 0
    ratio = np.sum(observed[seen] * np.log(observed[seen] / expected[seen]))
    deviance = 2 * worth * float(ratio + expected.sum() - observed.sum())
    return chance_of(math.sqrt(max(deviance, 0)))


def chance_of_table(both: float, first: float, second: float, total: float) -> float:
    """That `both` of `total` rows have two traits, which `first` and `second` rows have."""
    observed = np.array([both, first - both, second - both, total - first - second + both], float)
    expected = np.outer([first, total - first], [second, total - second]).ravel() / total
    return chance_of_counts(observed, expected)


def standard_ranks(values: Floats) -> Floats:
    """With a mean of 0 and a variance of 1. No long tail can sway a test on these."""
    ranks = pd.Series(values).rank().to_numpy()
    scores: Floats = (ranks - np.nanmean(ranks)) / np.nanstd(ranks)
    return scores


def slope(levels: Floats, weights: Floats) -> float:
    """The trend of a series as a normal deviate, where each weight is one over its variance.

    It is 0 unless the trend is also clear beside the series' own ups and downs, which in real
    data are often wider than the rows alone would make them.
    """
    at = np.flatnonzero((weights > 0) & np.isfinite(levels))
    if len(at) < 4:
        return 0
    levels, weights = levels[at], weights[at]
    centred = at - np.average(at, weights=weights)
    z = float(np.sum(weights * centred * levels) / math.sqrt(np.sum(weights * centred**2)))
    scatter = math.sqrt(np.mean(np.diff(levels) ** 2 / (1 / weights[1:] + 1 / weights[:-1])))
    return z if abs(z) >= _STEADY * scatter else 0


def means(totals: Floats, counts: Floats) -> Floats:
    quotients = np.full(np.shape(totals), np.nan)
    np.divide(totals, counts, out=quotients, where=counts > 0)
    return quotients


def relative_change(before: float, after: float) -> float:
    """From -1 to 1: the difference, as a share of the larger."""
    larger = max(abs(before), abs(after))
    return (
        max(-1, min(1, (after - before) / larger))
        if larger and math.isfinite(before + after)
        else 0
    )
