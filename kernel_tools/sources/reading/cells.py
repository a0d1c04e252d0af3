"""Whole-column tests on text cells."""

import pyarrow as pa
import pyarrow.compute as pc


def matches(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Whether every non-null cell matches. The first few usually decide it."""
    parts = (cells[:100], cells)
    return all(pc.all(matches(part, pattern), min_count=0).as_py() for part in parts)


def any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(matches(cells, pattern)).as_py())


def null_where(mask: pa.ChunkedArray, values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(mask, None, values) if pc.any(mask).as_py() else values
