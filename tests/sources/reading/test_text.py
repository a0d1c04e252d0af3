from datetime import date, datetime

import pyarrow as pa
import pytest

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading import Conventions, type_text


def typed(cells, name="x", **said):
    return type_text(name, pa.chunked_array([cells], pa.large_string()), Conventions(**said))


JAN_2, JAN_31 = date(2024, 1, 2), date(2024, 1, 31)
VALUES = [
    ([" 1 ", "", "N/A", "-", None, "-3"], [1, None, None, None, None, -3]),
    (["9223372036854775807", "+5"], [2**63 - 1, 5]),
    (["1", "1.6", "1e-3", "inf"], [1.0, 1.6, 0.001, float("inf")]),
    (["381", "Inf", "-Infinity", "NA"], [381.0, float("inf"), -float("inf"), None]),
    (["0.5", "39383043616290800"], [0.5, 3.93830436162908e16]),
    (["1.234", "2.500"], [1.234, 2.5]),
    (["1,234", "12"], [1234, 12]),
    (["1,234.50", "12,34,567.00", ".5"], [1234.5, 1234567.0, 0.5]),
    (["1.234,50", "12.500", "0,5"], [1234.5, 12500.0, 0.5]),
    (["1.234.567", "12"], [1234567, 12]),
    (["1\u202f234,5", "1 000"], [1234.5, 1000.0]),
    (["1'234.5"], [1234.5]),
    (["$1,200", "-$5", "$-6", "($7)", "$ (8)", "9"], [1200, -5, -6, -7, -8, 9]),
    (["3,50 €", "−1,00 €"], [3.5, -1.0]),
    (["5 EUR", "EUR 6"], [5, 6]),
    (["12%", "0.5 %", "0"], [12.0, 0.5, 0.0]),
    (["(1,200.00)", "5.00-", "1.5E-2"], [-1200.0, -5.0, 0.015]),
    (["TRUE", "false", ""], [True, False, None]),
    (["2024-01-02", "NaT"], [JAN_2, None]),
    (["2024/1/2", "2024年1月31日"], [JAN_2, JAN_31]),
    (["02/01/2024", "31/01/2024"], [JAN_2, JAN_31]),
    (["1/2/24", "1/31/24", "1/1/85"], [JAN_2, JAN_31, date(1985, 1, 1)]),
    (["02.01.2024", "31.01.2024", "2024-01-02"], [JAN_2, JAN_31, JAN_2]),
    (["01/01/2024"], [date(2024, 1, 1)]),
    (["2 Jan 2024", "January 31st, 2024", "02-JAN-24"], [JAN_2, JAN_31, JAN_2]),
    (["Tuesday, January 2, 2024"], [JAN_2]),
    (["Mar 2024", "2024-04"], [date(2024, 3, 1), date(2024, 4, 1)]),
    (["2024-01-02T03:04:05.25"], [datetime(2024, 1, 2, 3, 4, 5, 250000)]),
    (["2024-01-02", "2024-01-02 9:30"], [datetime(2024, 1, 2), datetime(2024, 1, 2, 9, 30)]),
    (
        ["1/31/2024 12:05 AM", "1/31/2024 1:05 pm"],
        [datetime(2024, 1, 31, 0, 5), datetime(2024, 1, 31, 13, 5)],
    ),
    (["2024-01-31T23:30:00+08:00"], [datetime(2024, 1, 31, 23, 30)]),
    (
        ["2024-01-01 00:30+01:00", "2024-07-01 00:30+02:00"],
        [datetime(2024, 1, 1, 0, 30), datetime(2024, 7, 1, 0, 30)],
    ),
    (["2024-01-01T12:00Z", "2024-01-01T07:00-0500"], [datetime(2024, 1, 1, 12)] * 2),
    (["NA", "EU", " ", "None"], ["NA", "EU", None, "None"]),
    ([], []),
]


@pytest.mark.parametrize(("cells", "expected"), VALUES, ids=str)
def test_values(cells, expected):
    result = typed(cells)
    assert result.doubt is None
    assert repr(result.values.to_pylist()) == repr(expected)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["00123", "45678", "12345", "23456"]),
        ("x", [*map(str, range(5000)), "007"]),
        ("x", ["+4915112345678", "+14155550100"]),
        ("x", ["415-555-0100", "(415) 555-0101"]),
        ("phone", ["4155550100", "4155550101"]),
        ("x", ["1.2.3", "1.2", "1.10", "2.0"]),
        ("x", ["1.2.10", "1.3.11"]),
        ("app_version", ["1.1", "1.10", "2"]),
        ("client_ip", ["192.168.100.200"]),
        ("season", ["2010-11", "2011-12"]),
        ("x", ["9223372036854775808", "1", "2", "3"]),
        ("x", ["0x1F", "0x20"]),
        ("InvoiceNo", ["536365", "536366", "536367", "C536379"]),
        ("x", ["12:30", "13:00"]),
        ("x", ["yes", "no"]),
        ("x", ["NA", "NA"]),
        ("x", [" 12 Main St", "5 High St"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_labels_stay_text(name, cells):
    result = typed(cells, name)
    assert (result.values.to_pylist(), result.doubt) == (cells, None)


@pytest.mark.parametrize(
    ("cells", "mentions"),
    [
        (["01/02/2024"], ["01/02/2024", "1 February 2024", "2 January 2024", "--monthfirst"]),
        (["$5", "€6"], ["$5", "€6"]),
        (["12%", "0.12"], ["12%", "0.12"]),
        (["1", "2", "3", "pending"], ["'pending'", "row 4"]),
        ([*map(str, range(5001)), "ten"], ["'ten'", "row 5,002"]),
        (["2024-01-01"] * 3 + ["2024-02-30"], ["2024-02-30", "row 4"]),
        (["31/01/2024", "01/31/2024"], ["01/31/2024", "row 2"]),
        (["1.5", "2,5"], ["2,5", "row 2"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_doubts(cells, mentions):
    result = typed(cells, "when")
    assert result.values.to_pylist() == cells
    assert all(mention in result.doubt for mention in ["'when'", *mentions])


@pytest.mark.parametrize(
    ("cell", "said", "expected"),
    [
        ("02/01/2024", {"dayfirst": True}, JAN_2),
        ("01/02/2024", {"dayfirst": False}, JAN_2),
        ("01/31/2024", {"dayfirst": True}, JAN_31),
        ("1.234", {"decimal": ","}, 1234),
        ("1,234", {"decimal": ","}, 1.234),
    ],
)
def test_conventions_settle_ambiguity(cell, said, expected):
    assert typed([cell], **said).values.to_pylist() == [expected]


def test_unknown_decimal_mark_is_refused():
    with pytest.raises(SourceError, match="decimal"):
        Conventions(decimal="comma")
