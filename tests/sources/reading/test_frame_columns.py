from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from kernel_tools.sources.reading import frame_column, frame_column_names

DAY, NOON = date(2024, 1, 1), datetime(2024, 1, 1, 12)
ZONED = pd.DatetimeIndex([NOON]).tz_localize("Asia/Shanghai")


def objects(*values):
    return pd.Series(values, dtype=object)


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind))


COLUMNS = {
    "nan": ([1.5, np.nan], [1.5, None]),
    "text": (["007", None], ["007", None]),
    "nullable": (pd.array([1, None], "Int8"), [1, None]),
    "float16": (np.array([1.5, np.nan], "float16"), [1.5, None]),
    "uint64": (np.array([2**64 - 1], "uint64"), [2**64 - 1]),
    "big-endian": (np.array([1, 2], ">i4"), [1, 2]),
    "complex": ([1 + 2j], ["(1+2j)"]),
    "sparse": (pd.arrays.SparseArray([0, 3]), [0, 3]),
    "category": (pd.Categorical([10, None, 2]), [10, None, 2]),
    "empty category": (pd.Categorical([None]), [None]),
    "bins": (pd.cut([1], [0, 5]), ["(0, 5]"]),
    "interval": (pd.interval_range(0, 1), ["(0, 1]"]),
    "months": (pd.PeriodIndex(["2024-01", None], freq="M"), [DAY, None]),
    "hours": (pd.PeriodIndex([NOON], freq="h"), [NOON]),
    "timedelta": (pd.to_timedelta(["1h", None]), [timedelta(hours=1), None]),
    "zoned": (ZONED, [NOON]),
    "zoned category": (pd.Categorical(ZONED), [NOON]),
    "fixed offset": (pd.to_datetime(["2024-01-01 12:00+05:30"]), [NOON]),
    "dateutil zone": (pd.DatetimeIndex([NOON]).tz_localize("dateutil/Europe/Paris"), [NOON]),
    "arrow nan": (arrow([float("nan"), 1.0]), [None, 1.0]),
    "arrow dictionary": (arrow(pa.array(["a"]).dictionary_encode()), ["a"]),
    "arrow string view": (arrow(["a", None], pa.string_view()), ["a", None]),
    "arrow uuid": (arrow([UUID(int=1).bytes], pa.uuid()), [str(UUID(int=1))]),
    "arrow wide decimal": (arrow([Decimal("1.5")], pa.decimal256(50, 2)), [1.5]),
    "decimal": (objects(Decimal("1.10"), Decimal("NaN"), None), [Decimal("1.10"), None, None]),
    "decimal and float": (objects(Decimal("1.5"), 2.5, 1), [1.5, 2.5, 1.0]),
    "int and float": (objects(1, 2.5, pd.NA), [1.0, 2.5, None]),
    "int and text": (objects(1, "two", np.nan), ["1", "two", None]),
    "bool and float": (objects(True, 2.5), ["True", "2.5"]),
    "bool with gaps": (objects(True, np.nan), [True, None]),
    "huge int": (objects(10**30), [str(10**30)]),
    "dates": (objects(DAY, pd.NaT), [DAY, None]),
    "date and datetime": (objects(DAY, NOON), [datetime(2024, 1, 1), NOON]),
    "mixed zones": (objects(ZONED[0], NOON.replace(tzinfo=UTC)), [NOON, NOON]),
    "times": (objects(time(9)), [time(9)]),
    "lists": (objects([1, 2], None), [[1, 2], None]),
    "mixed lists": (objects([1, "a"]), ['[1, "a"]']),
    "dicts": (objects({"a": 1}, {}), ['{"a": 1}', "{}"]),
    "bytes": (objects(b"\xff"), [b"\xff"]),
    "uuid": (objects(UUID(int=1)), [str(UUID(int=1))]),
    "nothing": (objects(None), [None]),
}


@pytest.mark.parametrize(("values", "expected"), COLUMNS.values(), ids=COLUMNS)
def test_duckdb_sees_the_values(values, expected):
    frame = pd.DataFrame({"x": values})
    before = repr(frame["x"].tolist())
    with duckdb.connect() as connection:
        connection.register("t", pa.table({"x": frame_column(frame, 0)}))
        assert [row[0] for row in connection.sql("FROM t").fetchall()] == expected
        [(count, _)] = connection.sql("SELECT count(x), max(x) FROM t").fetchall()
    assert count == sum(value is not None for value in expected)
    assert repr(frame["x"].tolist()) == before


BASE = pd.DataFrame({"a": ["x", "y"], "b": [1, 2]})
FRAMES = {
    "default index": (BASE, {"a": ["x", "y"], "b": [1, 2]}),
    "filtered": (BASE.iloc[[1]], {"a": ["y"], "b": [2]}),
    "named levels": (BASE.set_index(["b", "a"]), {"b": [1, 2], "a": ["x", "y"]}),
    "text index": (pd.DataFrame({"n": [1]}, ["x"]), {"index": ["x"], "n": [1]}),
    "time index": (pd.DataFrame({"n": [1]}, ZONED), {"date": [NOON], "n": [1]}),
    "concat keys": (pd.concat({"k": BASE[["b"]]}), {"index": ["k", "k"], "b": [1, 2]}),
    "index like a column": (BASE[["b"]].set_index("b", drop=False), {"b_2": [1, 2], "b": [1, 2]}),
    "column levels": (
        BASE.groupby("a").agg({"b": ["sum"]}).reset_index(),
        {"a": ["x", "y"], "b_sum": [1, 2]},
    ),
    "odd labels": (
        pd.DataFrame([range(6)], columns=["a", "A", "a_2", 7, "", np.nan]),
        {"a": [0], "A_3": [1], "a_2": [2], "7": [3], "column_5": [4], "column_6": [5]},
    ),
    "empty": (pd.DataFrame(), {}),
}


@pytest.mark.parametrize(("frame", "expected"), FRAMES.values(), ids=FRAMES)
def test_names_and_index(frame, expected):
    names = frame_column_names(frame)
    columns = [(name, frame_column(frame, at).to_pylist()) for at, name in enumerate(names)]
    assert columns == list(expected.items())


def test_numbers_are_not_copied():
    frame = pd.DataFrame({"x": [1.0, 2.0]})
    assert np.shares_memory(frame_column(frame, 0).chunk(0).to_numpy(), frame["x"].to_numpy())
