"""Any pandas column, index level or Arrow column as an Arrow array that DuckDB reads rightly."""

import contextlib
import json
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernel_tools.sources.reading.cells import null_where
from kernel_tools.sources.reading.names import distinct_names

_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)
_UNIFORM = {"string", "bytes", "integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_UNIFORM |= {"time", "timedelta", "timedelta64", "datetime64", "empty"}


def frame_column_names(frame: pd.DataFrame) -> list[str]:
    """The index levels that carry meaning, then the columns."""
    levels = _index_levels(frame.index)
    # Columns are named first, so that one keeps its name when an index level shares it.
    names = distinct_names([*frame.columns, *levels.values()])
    return names[frame.shape[1] :] + names[: frame.shape[1]]


def frame_column(frame: pd.DataFrame, position: int) -> pa.ChunkedArray:
    """The values at this position in `frame_column_names`."""
    levels = list(_index_levels(frame.index))
    if position < len(levels):
        return _convert(pd.Series(frame.index.get_level_values(levels[position])))
    return _convert(frame.iloc[:, position - len(levels)])


def _index_levels(index: "pd.Index[Any]") -> dict[int, object]:
    labels: dict[int, object] = {}
    for number, level in enumerate(index.levels if isinstance(index, pd.MultiIndex) else [index]):
        if level.name is not None:
            labels[number] = level.name
        elif level.inferred_type not in ("integer", "empty"):
            labels[number] = (
                "date" if level.inferred_type.startswith(("date", "period")) else "index"
            )
    return labels


def _convert(series: "pd.Series[Any]") -> pa.ChunkedArray:
    dtype = series.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return _arrow(series)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return _convert(pd.Series(dtype.categories)).take(pa.array(codes, mask=codes < 0))
    if isinstance(dtype, pd.SparseDtype):
        return _convert(pd.Series(series.to_numpy()))
    if isinstance(dtype, pd.PeriodDtype):
        starts = _convert(series.dt.start_time)
        within_day = dtype.name.rstrip("]").endswith(("h", "min", "s"))
        return starts if within_day else starts.cast(pa.date32())
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return _convert(series.astype(dtype.newbyteorder()))
    if dtype == np.float64 and not np.isnan(series.to_numpy().min(initial=0)):
        # One quick pass has shown that nothing is missing, where Arrow would make two slow ones.
        return pa.chunked_array([pa.array(series.to_numpy())])
    if pd.api.types.is_object_dtype(dtype):
        return _convert_objects(series)
    if not isinstance(dtype, pd.IntervalDtype):
        with contextlib.suppress(*_UNCONVERTIBLE):
            return _arrow(series)
    return _as_text(series)


def _convert_objects(series: "pd.Series[Any]") -> pa.ChunkedArray:
    # Left to infer a mixed column, Arrow turns True into 1.0 and cuts the time off a datetime.
    present = series.dropna()
    kind = pd.api.types.infer_dtype(present)
    with contextlib.suppress(*_UNCONVERTIBLE):
        if kind in _UNIFORM:
            return _arrow(series.where(series.notna(), None))
        types = {cls.__name__ for cls in set(map(type, present))}
        if types == {"date"} or types <= {"list", "tuple", "set", "ndarray"}:
            return _arrow(series)
        if "Decimal" in types and types <= {"Decimal", "float", "int"}:
            return _arrow(pd.to_numeric(series))
        if kind in ("date", "datetime"):
            return _convert(pd.to_datetime(series.map(_wall_clock, na_action="ignore")))
        if kind == "period":
            return _convert(series.astype(pd.PeriodDtype(present.iloc[0].freq)))
    return _as_text(series)


def _wall_clock(moment: Any) -> Any:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment


def _as_text(series: "pd.Series[Any]") -> pa.ChunkedArray:
    def text(value: object) -> str:
        if isinstance(value, dict | list):
            with contextlib.suppress(TypeError, ValueError):
                return json.dumps(value, default=str, ensure_ascii=False)
        return str(value).encode(errors="backslashreplace").decode()

    texts = [None if gone else text(v) for v, gone in zip(series, series.isna(), strict=True)]
    return pa.chunked_array([pa.array(texts, pa.large_string())])


def _arrow(series: "pd.Series[Any]") -> pa.ChunkedArray:
    values = pa.array(series, from_pandas=True)
    return arrow_column(
        values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    )


def arrow_column(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values in a type that DuckDB computes with as one would expect."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        chunks = [_entries(chunk).take(chunk.indices) for chunk in values.chunks]
        return arrow_column(pa.chunked_array(chunks or [pa.array([], kind.value_type)]))
    if pa.types.is_run_end_encoded(kind):
        return arrow_column(pc.run_end_decode(values))
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):
            return _convert(values.to_pandas())
        return _as_text(pd.Series(values.to_pylist(), dtype=object))
    if pa.types.is_null(kind) or pa.types.is_string_view(kind):
        return values.cast(pa.large_string())
    if pa.types.is_decimal256(kind):
        return _narrowed(values)
    if pa.types.is_float16(kind):
        return arrow_column(values.cast(pa.float64()))
    if pa.types.is_floating(kind):
        return null_where(pc.is_nan(values), values)
    # DuckDB computes in the column's own width, so 3 - 5 or 100 * 100 would overflow.
    if pa.types.is_unsigned_integer(kind) or kind in (pa.int8(), pa.int16()):
        fits = (pc.max(values).as_py() or 0) < 2**63
        return values.cast(pa.int64() if fits else pa.decimal128(20, 0))
    if pa.types.is_timestamp(kind) and kind.tz:
        return pc.local_timestamp(values)
    return values


def _narrowed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """DuckDB's decimals end at 38 digits. A longer whole number is a label, as in a file."""
    try:
        return values.cast(pa.decimal128(38, min(values.type.scale, 38)))
    except pa.ArrowInvalid:
        digits = values.cast(pa.large_string())
        return digits.cast(pa.float64()) if values.type.scale else digits


def _entries(chunk: pa.DictionaryArray) -> pa.Array:
    """Arrow cannot pick from string views."""
    is_view = pa.types.is_string_view(chunk.dictionary.type)
    return chunk.dictionary.cast(pa.large_string()) if is_view else chunk.dictionary
