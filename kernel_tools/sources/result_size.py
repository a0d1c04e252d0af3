"""Takes in a result piece by piece, so that one too large is refused before memory runs out."""

from collections.abc import Iterator
from contextlib import contextmanager
from sys import getsizeof
from typing import Any

import pyarrow as pa

from kernel_tools.errors import QueryError

MAX_RESULT_BYTES = 2_000_000_000
_FIRST_ROWS, _MOST_ROWS, _ROWS_WEIGHED = 16, 16_384, 16
_ADVICE = "Filter or aggregate it, or ask for fewer columns."


def table_from(reader: pa.RecordBatchReader) -> pa.Table:
    size = 0
    with reader, _gathered() as batches:
        for batch in reader:
            batches.append(batch)
            _refuse_past_the_limit(size := size + batch.get_total_buffer_size())
        return pa.Table.from_batches(batches, reader.schema)


def rows_from(cursor: Any, max_rows: int) -> list[Any]:
    size = 0
    with _gathered() as rows:
        while (wanted := min(len(rows) + _FIRST_ROWS, _MOST_ROWS, max_rows - len(rows))) and (
            batch := cursor.fetchmany(wanted)
        ):
            rows += batch
            sample = batch[:: len(batch) // _ROWS_WEIGHED or 1]
            weight = sum(getsizeof(row) + sum(map(getsizeof, row)) for row in sample)
            _refuse_past_the_limit(size := size + weight * len(batch) // len(sample))
        return rows


@contextmanager
def _gathered() -> Iterator[list[Any]]:
    pieces: list[Any] = []
    try:
        yield pieces
    except BaseException as error:
        # A notebook keeps the last traceback, which would keep all of these.
        pieces.clear()
        if isinstance(error, MemoryError):
            raise QueryError(f"The result does not fit in memory. {_ADVICE}") from None
        raise


def _refuse_past_the_limit(size: int) -> None:
    if size > MAX_RESULT_BYTES:
        raise QueryError(
            f"The result takes more than {MAX_RESULT_BYTES / 10**9:g} GB of memory. {_ADVICE}"
        )
