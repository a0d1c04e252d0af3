"""Charts of single rows: histograms and scatter plots."""

import math
from collections import Counter
from random import Random

from evo_jupyter.charts.figure import Datum, Figure, NoChartError
from evo_jupyter.charts.roles import Column

MAX_DOTS = 1000
_BINS = 20


def histogram(measure: Column) -> Figure:
    values = [value for value in measure.values if value is not None]
    if len(set(values)) < 2:
        raise NoChartError("all the values are the same.")
    width = round_step((max(values) - min(values)) / _BINS)
    are_whole = all(value.is_integer() for value in values)
    width = max(width, 1) if are_whole else width
    # Rounded first, since 0.3 / 0.1 is a little less than 3.
    counts = Counter(math.floor(round(value / width, 9)) for value in values)
    data = [
        Datum(f"{place * width:,.12g}", counts[place])
        for place in range(min(counts), max(counts) + 1)
    ]
    figure = Figure("column", measure.name, "rows", data)
    if not (are_whole and width == 1):
        figure.remarks.append(f"Each bar starts at its label, and is {width:,.12g} wide.")
    return figure


def scatter(x: Column, y: Column) -> Figure:
    pairs = zip(x.values, y.values, strict=True)
    data = [Datum(a, b) for a, b in pairs if a is not None and b is not None]
    if not data:
        raise NoChartError("no row has both numbers.")
    figure = Figure("scatter", x.name, y.name, data)
    if len(data) > MAX_DOTS:
        figure.data = Random(0).sample(data, MAX_DOTS)
        figure.remarks.append(f"A random {MAX_DOTS:,} of {len(data):,} rows.")
    return figure


def round_step(least: float) -> float:
    """The next 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
