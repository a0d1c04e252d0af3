"""Whole-column tests on text cells."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Bytes = npt.NDArray[np.uint8]

# In UTF-8, no combining mark starts with a lower byte.
_FIRST_MARK_BYTE = 0xCC


def matches(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Whether every non-null cell matches. The first few usually decide it."""
    parts = (cells[:100], cells) if len(cells) > 100 else (cells,)
    return all(pc.all(matches(part, pattern), min_count=0).as_py() for part in parts)


def any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(matches(cells, pattern)).as_py())


def null_where(mask: pa.ChunkedArray, values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(mask, None, values) if pc.any(mask).as_py() else values


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the space around each, and null where nothing is left."""
    if not _may_be_padded(cells):
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    return null_where(pc.equal(cells, ""), cells)


def without_blanks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Null in place of a cell that is empty, or nothing but space."""
    is_padded = _may_be_padded(cells)
    if not is_padded and not any((at[1:] == at[:-1]).any() for at, _ in layouts(cells)):
        return cells
    is_blank = pc.equal(pc.binary_length(cells), 0)
    if is_padded:
        is_blank = pc.or_(is_blank, pc.utf8_is_space(cells))
    return null_where(is_blank, cells)


def composed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An accent can be stored in two ways that look alike, which would split one group in two."""
    if highest_byte(cells) < _FIRST_MARK_BYTE:
        return cells
    is_split = pc.any(pc.match_substring_regex(cells, r"[\p{M}\x{1100}-\x{11ff}]")).as_py()
    return pc.utf8_normalize(cells, "NFC") if is_split else cells


def highest_byte(cells: pa.ChunkedArray) -> int:
    """Far quicker than any pattern, and often enough to rule one out."""
    return max((int(data.max(initial=0)) for _, data in layouts(cells)), default=0)


def _may_be_padded(cells: pa.ChunkedArray) -> bool:
    for offsets, data in layouts(cells):
        if len(data) and (data.min() <= 32 or data.max() > 127):
            ends = (
                data.take(at - offsets[0], mode="clip") for at in (offsets[:-1], offsets[1:] - 1)
            )
            if any(end.min() <= 32 or end.max() > 127 for end in ends):
                return True
    return False


def layouts(cells: pa.ChunkedArray) -> Iterator[tuple[npt.NDArray[np.int64], Bytes]]:
    """For each chunk, where its cells start and end, and their bytes."""
    width = np.int64 if pa.types.is_large_string(cells.type) else np.int32
    for chunk in cells.chunks:
        _, bounds, data = chunk.buffers()
        if len(chunk):
            first = chunk.offset * np.dtype(width).itemsize
            offsets = np.frombuffer(bounds, width, len(chunk) + 1, first)
            yield offsets, np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]  # type: ignore[misc]
