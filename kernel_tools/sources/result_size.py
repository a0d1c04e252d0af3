"""Takes in a result piece by piece, so that one too large is refused before memory runs out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from sys import getsizeof
from typing import Any

import pyarrow as pa
from sqlglot import exp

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


def rows_from(cursor: Iterable[Any], max_rows: int) -> list[Any]:
    size, wanted = 0, islice(cursor, max_rows)
    with _gathered() as rows:
        while batch := list(islice(wanted, min(len(rows) + _FIRST_ROWS, _MOST_ROWS))):
            rows += batch
            weight = _usual_weight(batch[:: len(batch) // _ROWS_WEIGHED or 1])
            _refuse_past_the_limit(size := size + weight * len(batch))
        return rows


def row_limit(query: exp.Expr) -> int | None:
    """The n of its `LIMIT n`, where that is a plain number of rows."""
    limit = query.args.get("limit")
    is_count = limit and limit.expression and not limit.args.get("limit_options")
    return int(limit.expression.name) if limit and is_count and limit.expression.is_int else None


def rows_that_fit(first: pa.Table) -> int:
    """How many such rows a driver may hand over."""
    spread = (first.slice(at, 1) for at in range(0, len(first), len(first) // 200 or 1))
    rows = [[column[0].as_py() for column in row.columns] for row in spread]
    return MAX_RESULT_BYTES // _usual_weight(rows)


def too_long(max_rows: int) -> QueryError:
    return QueryError(f"The result has more than {max_rows:,} rows. Filter or aggregate it.")


def too_large() -> QueryError:
    return QueryError(
        f"The result takes more than {MAX_RESULT_BYTES / 10**9:g} GB of memory. {_ADVICE}"
    )


def _usual_weight(rows: Sequence[Sequence[Any]]) -> int:
    return sum(getsizeof(row) + sum(map(getsizeof, row)) for row in rows) // len(rows)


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
        raise too_large()
