"""A Parquet file."""

from typing import IO

import pandas as pd

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.frames import arrow_column, frame_column, frame_column_names
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.packing import check_size
from kernel_tools.sources.reading.raw import Raw

MAX_PARQUET_BYTES = 2_000_000_000


def read_parquet(file: IO[bytes]) -> Raw:
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file)
    metadata = parquet.metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), MAX_PARQUET_BYTES)
    # A repeated value takes no room in the file, but eight bytes a row in memory.
    check_size(metadata.num_rows * metadata.num_columns * 8, MAX_PARQUET_BYTES * 2)
    if b"pandas" in (metadata.metadata or {}):
        try:
            frame = pd.read_parquet(file)  # restores the index and the dtypes
        except (KeyError, TypeError, ValueError) as error:
            raise SourceError(f"pandas cannot restore the frame in it ({error})") from error
        names = frame_column_names(frame)
        return Raw({name: frame_column(frame, at) for at, name in enumerate(names)})
    table = parquet.read()
    names = distinct_names(table.column_names)
    return Raw(dict(zip(names, map(arrow_column, table.columns), strict=True)))
