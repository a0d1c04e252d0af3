"""Charts of single rows: histograms and scatter plots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evo_jupyter.charts.breakdowns import colours_of, joined
from evo_jupyter.charts.figure import PALETTE, Datum, Figure, NoChartError, round_step
from evo_jupyter.charts.roles import Column, columns_of, numbers_of

MAX_DOTS = 1000
_BINS = 20
_TAIL = 0.005
_LONG_TAIL = 3


def histogram(name: str, stored: "pd.Series[float]") -> Figure:
    values = numbers_of(stored)
    values = values[~np.isnan(values)]
    if not len(values) or values.min() == values.max():
        raise NoChartError("all the values are the same.")
    low, high = _bulk(values)
    are_whole = bool((values == values.round()).all())
    width = max(round_step((high - low) / _BINS), int(are_whole))
    # Rounded first, since 0.3 / 0.1 is a little less than 3.
    places, (first, last) = (np.floor(np.divide(v, width).round(9)) for v in (values, [low, high]))
    counts = np.bincount((places[(first <= places) & (places <= last)] - first).astype(int))
    data = [Datum(f"{(first + at) * width:,.12g}", n) for at, n in enumerate(counts.tolist())]
    figure = Figure("column", name, "rows", data)
    if not (are_whole and width == 1):
        figure.remarks.append(f"Each bar starts at its label, and is {width:,.12g} wide.")
    if beyond := len(values) - int(counts.sum()):
        figure.remarks.append(
            f"{beyond:,} of {len(values):,} rows lie beyond the bars: "
            f"the values run from {values.min():,.12g} to {values.max():,.12g}."
        )
    return figure


def _bulk(values: NDArray[np.float64]) -> tuple[float, float]:
    """A long tail would squeeze nearly every row into one bar."""
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest").tolist()
    reach = (high - low) * (_LONG_TAIL - 1)
    least, most = float(values.min()), float(values.max())
    if not reach:
        return least, most
    return low if least < low - reach else least, high if most > high + reach else most


def scatter(names: Sequence[str], rows: pd.DataFrame) -> Figure:
    """The first column runs along the bottom, and the second up the side. A third may colour."""
    whole = rows[rows.iloc[:, :2].notna().all(axis=1)]
    if whole.empty:
        raise NoChartError("no row has both numbers.")
    shown = whole.sample(MAX_DOTS, random_state=0) if len(whole) > MAX_DOTS else whole
    xs, ys = (numbers_of(shown.iloc[:, at]).tolist() for at in (0, 1))
    figure = Figure("scatter", names[0], names[1], list(map(Datum, xs, ys)))
    if group := _colouring(shown):
        figure.series, figure.colours = group.name, colours_of(sorted(set(group.values)))
        figure.data = list(map(Datum, xs, ys, group.values))
    if len(shown) < len(whole):
        figure.remarks.append(f"A random {MAX_DOTS:,} of {len(whole):,} rows.")
    return figure


def _colouring(rows: pd.DataFrame) -> Column | None:
    group = joined(columns_of(rows.iloc[:, 2:])) if rows.shape[1] == 3 else None
    return group if group and 1 < len(set(group.values)) <= len(PALETTE) else None
