"""How well a dimension locates a change.

Every dimension adds up to the whole change, so adding up says nothing. What tells is a few values
that hold more of all the movement, up and down, than their size would give them. The values of a
fine-grained id move a great deal and cancel out, which leaves each with little of it.
"""

import math

import numpy as np
import pandas as pd

STANDS_OUT = 0.25
_MAX_LEADERS = 3
_COST_OF_A_LEADER = 0.05
_COST_OF_DOUBLING = 0.02


def score_of(parts: pd.DataFrame) -> float:
    """`parts` is the result of a split, with its own columns only."""
    delta = parts["delta"].to_numpy(float)
    if "rate" in parts:
        own, shares = parts["rate"].to_numpy(float), parts["share_before"].to_numpy(float)
    else:
        own, sizes = delta, np.abs(parts["before"].to_numpy(float))
        shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    movement = np.abs(own).sum() + np.abs(delta - own).sum()
    if not movement:
        return 0.0
    excess = math.copysign(1, delta.sum()) * (delta - shares * own.sum()) / movement
    leaders = np.cumsum(np.sort(excess)[::-1][:_MAX_LEADERS])
    best = (leaders - _COST_OF_A_LEADER * np.arange(len(leaders))).max()
    return max(0.0, float(best) - _COST_OF_DOUBLING * math.log2(len(delta)))


def only_tells_the_periods_apart(parts: pd.DataFrame) -> bool:
    """No value is in both: it is an id, or the name of the month."""
    before, after = (parts[side].fillna(0).ne(0) for side in ("before", "after"))
    return bool(before.any() and after.any() and not (before & after).any())
