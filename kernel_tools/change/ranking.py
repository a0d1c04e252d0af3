"""How well each dimension locates a change.

Every dimension adds up to the whole change, so adding up says nothing. What tells is a few values
that hold more of all the movement, up and down, than their size would give them. The values of a
fine-grained id move a great deal and cancel out, which leaves each with little of it.

With values enough to show how much they move anyway, only those that move more count in full.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernel_tools.words import name_words, singulars, word_set

STANDS_OUT = 0.25
_MAX_LEADERS = 3
_COST_OF_A_LEADER = 0.05
_COST_OF_DOUBLING = 0.02
_FEWEST_FOR_NOISE = 20
_MEDIAN_DEVIATION = 0.6745
"""Of a normal distribution, in standard deviations."""
_MARGIN = 1.0
"""Standard deviations beyond what the largest of so many values reaches by chance."""
_WEIGHT_BEYOND_NOISE = 0.6
_CALENDAR = word_set("year quarter month week day date period yr qtr")
_SPILL = 0.3


class _Split:
    def __init__(self, parts: pd.DataFrame) -> None:
        delta = parts["delta"].to_numpy(float)
        is_ratio = "rate" in parts
        own = parts["rate"].to_numpy(float) if is_ratio else delta
        before, after = (
            _shares(parts[f"share_{s}" if is_ratio else s]) for s in ("before", "after")
        )
        size = (before + after) / 2
        self.change = abs(delta.sum())
        self.movement = np.abs(own) + np.abs(delta - own)
        self.excess = math.copysign(1, delta.sum()) * (delta - before * own.sum())
        spread = np.sqrt(size * (1 - size))
        self.surprise = np.abs(self.excess) / np.where(spread > 0, spread, np.inf)

    def score(self, noise: float | None) -> float:
        plain = self._held(self.excess, self.movement.sum())
        if noise is None:
            return plain
        stands_out = self.surprise > noise * (math.sqrt(2 * math.log(len(self.excess))) + _MARGIN)
        movement = max(self.change, self.movement[stands_out].sum())
        beyond = self._held(np.where(stands_out, self.excess, 0), movement)
        return _WEIGHT_BEYOND_NOISE * beyond + (1 - _WEIGHT_BEYOND_NOISE) * plain

    @staticmethod
    def _held(excess: NDArray[np.float64], movement: float) -> float:
        if not movement:
            return 0.0
        leaders = np.cumsum(np.sort(excess)[::-1][:_MAX_LEADERS]) / movement
        best = (leaders - _COST_OF_A_LEADER * np.arange(len(leaders))).max()
        return min(1.0, max(0.0, float(best) - _COST_OF_DOUBLING * math.log2(len(excess))))


def scores_of(results: Sequence[pd.DataFrame]) -> list[float]:
    """Each is the result of one split, without its labels."""
    splits = [_Split(parts) for parts in results]
    surprises = [surprise for split in splits for surprise in split.surprise]
    is_known = len(surprises) >= _FEWEST_FOR_NOISE
    noise = float(np.median(surprises)) / _MEDIAN_DEVIATION if is_known else None
    return [split.score(noise) for split in splits]


def only_tells_the_periods_apart(name: str, parts: pd.DataFrame) -> bool:
    """No value is in both: it is an id, or the name of the month."""
    sides = ("share_before", "share_after") if "rate" in parts else ("before", "after")
    if not all(parts[side].any() for side in sides):
        return False
    shared = np.minimum(*(_shares(parts[side]) for side in sides)).sum()
    # A month in local time takes a few rows from the next one in UTC.
    return bool(shared <= (0 if _CALENDAR.isdisjoint(singulars(name_words(name))) else _SPILL))


def _shares(sizes: "pd.Series[float]") -> NDArray[np.float64]:
    whole = np.abs(sizes.to_numpy(float))
    return whole / whole.sum() if whole.any() else np.full(len(whole), 1 / len(whole))
