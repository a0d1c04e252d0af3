"""One answer for each shape of chart, with `text` wherever the data's own words can get."""

import pandas as pd

from evo_jupyter import Answer
from evo_jupyter.charts.request import ChartRequest

AWKWARD = """a.b["c"] '+datum.x+' \\ <img src=x> $y$"""


def every_shape(text=AWKWARD):
    label, value, other = f"by {text}", f"total {text}", f"and {text}"
    names, months = [text, "constructor", "__proto__"], ["2024-01", "2024-02", "2024-03"]
    crossed = {other: names * 3, value: range(1, 10)}
    results = [
        ("bar", {label: names, value: [3, -1, 2]}),
        ("bar", {label: sorted(names * 3), **crossed}),
        ("bar", {label: sorted(months * 3), **crossed}),
        ("line", {label: sorted(months * 3), **crossed}),
        ("line", {label: names, value: [3, None, 2]}),
        ("area", {label: months, value: [3, 1, 2]}),
        ("pie", {label: names, value: [3, 1, 2]}),
        ("scatter", {value: [3, 1, 2], other: [0.5, 0.5, 0.5]}),
        ("histogram", {value: [3, 1, 2]}),
    ]
    return [
        Answer(
            question="q",
            status="answered",
            text=kind,
            df=pd.DataFrame(columns),
            chart_request=ChartRequest(kind=kind),
        )
        for kind, columns in results
    ]
