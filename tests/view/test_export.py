import csv
import io
import json

import numpy as np
import pandas as pd

from evo_jupyter.view.export import answer_json, result_csv
from tests.view.samples import answered


def test_csv_defuses_formulas_but_not_numbers():
    frame = pd.DataFrame({"=a": ["=1+1", " @x", "-2", "b\r=1", None], "n": [-2, 1, 2, 3, 4]})
    assert list(csv.reader(io.StringIO(result_csv(frame), newline=""))) == [
        ["'=a", "n"],
        ["'=1+1", "-2"],
        ["' @x", "1"],
        ["'-2", "2"],
        ["b\r=1", "3"],
        ["", "4"],
    ]


def test_json_holds_every_kind_of_value():
    frame = pd.DataFrame(
        {
            "id": pd.array([2**62 + 1, None], dtype="Int64"),
            "x": [0.1, float("inf")],
            "day": pd.to_datetime(["2024-03-01", None]),
            "other": [np.array([1, 2]), b"\xff"],
        }
    )
    document = json.loads(answer_json(answered(df=frame)))
    assert document["columns"] == ["id", "x", "day", "other"]
    assert document["rows"] == [
        [2**62 + 1, 0.1, "2024-03-01T00:00:00", [1, 2]],
        [None, None, None, "_w=="],
    ]
