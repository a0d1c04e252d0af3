from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from evo_jupyter.cells import format_cells, is_numeric


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("orders", [1234567, 3], ["1,234,567", "3"]),
        ("orders", [1200.0, float("nan")], ["1,200", None]),
        ("revenue", [1234.5, 7.0, -0.5], ["1,234.50", "7.00", "-0.50"]),
        ("revenue", [523.0600000000003], ["523.06"]),
        ("revenue", [Decimal("1234.50"), Decimal(2)], ["1,234.50", "2.00"]),
        ("price", [0.99, 1.99], ["0.99", "1.99"]),
        ("rate", [0.012345, 0.5], ["0.0123", "0.5000"]),
        ("change", [4.61735, 0.00123, -12.5], ["4.62", "0.00123", "-12.50"]),
        ("p", [1.234e-12], ["1.23e-12"]),
        ("x", [float("inf"), 1e300, -0.0], ["inf", "1e+300", "0"]),
        ("year", [2024, 1066], ["2024", "1066"]),
        ("founded", [1999.0, None], ["1999", None]),
        ("CustomerId", [12345], ["12345"]),
        ("order_id", [2**63 - 1], ["9223372036854775807"]),
        ("paid", [12345], ["12,345"]),
        ("count_order_id", [12345], ["12,345"]),
        ("revenue_per_year", [12345], ["12,345"]),
        ("flag", [True, pd.NA], ["True", None]),
        ("day", [pd.Timestamp("2024-03-01"), pd.NaT], ["2024-03-01", None]),
        ("day", [date(2024, 3, 1)], ["2024-03-01"]),
        ("at", [pd.Timestamp("2024-03-01 09:30")], ["2024-03-01 09:30:00"]),
        ("tags", [np.array([1, 2]), [None], {"a": 1}], ["[1, 2]", "[None]", "{'a': 1}"]),
        ("note", ["", "x" * 500], ["", "x" * 199 + "…"]),
    ],
)
def test_values_are_formatted_by_column(name, values, expected):
    assert format_cells(name, values) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([1, None, 2.5], True), ([True], False), (["1"], False), ([None], False)],
)
def test_only_numbers_are_numeric(values, expected):
    assert is_numeric(values) is expected
