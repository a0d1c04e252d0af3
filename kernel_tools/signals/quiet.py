"""Who has gone quiet, judged by the rest of the same data and never by today's date."""

from datetime import date

import numpy as np
import pandas as pd

from kernel_tools.signals.timeline import Timeline

_SHORTEST_DAYS, _LONGEST_DAYS = 14, 90
_SHARE_OF_HISTORY = 0.1
_MISSED_BEATS = 3
_OWN_GAPS, _ORDINARY_GAPS = 5, 2
_ALWAYS_QUIET_DAYS = 365


def lately_days(timeline: Timeline, today: date) -> int:
    """The last stretch of the data. Nobody who was seen in it is quiet."""
    history = ((timeline.latest(today) or timeline.days[0]) - timeline.days[0]).days
    stretch = min(max(int(history * _SHARE_OF_HISTORY), _SHORTEST_DAYS), _LONGEST_DAYS)
    beats = _MISSED_BEATS * timeline.rhythm(today).typical
    return max(stretch, min(beats, history // 2))


def gone_quiet(first: pd.Series, last: pd.Series, events: pd.Series, lately: int) -> pd.Series:
    """Someone who orders twice a year is not quiet after four months; a daily committer is."""
    end, counts = last.max().to_datetime64(), events.to_numpy()
    silence, age = ((end - days.to_numpy()) / np.timedelta64(1, "D") for days in (last, first))
    own_gap = (age - silence) / np.where(counts > 1, counts - 1, np.nan)
    # A short history cuts the wait, but never to what is an ordinary gap for this one.
    longest = np.fmin(_ALWAYS_QUIET_DAYS, np.fmax(np.nanmax(age) / 2, _ORDINARY_GAPS * own_gap))
    patience = np.fmin(_OWN_GAPS * own_gap, longest)
    return pd.Series((silence > lately) & (silence > patience), last.index)
