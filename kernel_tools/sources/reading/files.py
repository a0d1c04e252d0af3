"""Read one CSV, TSV or Parquet file into a typed table."""

import gzip
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.delimited import split_cells
from kernel_tools.sources.reading.frames import frame_column, frame_column_names
from kernel_tools.sources.reading.text import Conventions, Typed, type_table
from kernel_tools.sources.reading.totals import set_aside_summaries

MAX_TEXT_BYTES = 500_000_000
MAX_PARQUET_BYTES = 2_000_000_000


@dataclass(frozen=True)
class FileData:
    """A file's table, its doubted columns by name, and notes on what was set aside."""

    table: pa.Table
    doubts: dict[str, Typed]
    notes: list[str]


def is_table_file(path: Path) -> bool:
    return path.name.lower().endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet"))


def read_file(path: Path, conventions: Conventions) -> FileData:
    notes: list[str] = []
    try:
        if path.suffix.lower() == ".parquet":
            columns, english = _read_parquet(path), True
        else:
            table, separator = split_cells(read_text(path, notes), notes)
            table = set_aside_summaries(table, notes)
            columns = dict(zip(table.column_names, table.columns, strict=True))
            english = separator == ","
    except (SourceError, OSError, EOFError, UnicodeError, zlib.error, pa.ArrowException) as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise SourceError(f"Cannot read {path.name}: {cause}.") from error
    typed = type_table(columns, conventions, english)
    doubts = {name: column for name, column in typed.items() if column.doubt}
    return FileData(
        pa.table({name: column.values for name, column in typed.items()}), doubts, notes
    )


def read_text(path: Path, notes: list[str]) -> str:
    import chardet

    _check_size(path.stat().st_size, MAX_TEXT_BYTES)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    _check_size(len(data), MAX_TEXT_BYTES)
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=MAX_TEXT_BYTES
    )["encoding"]
    if encoding is None:
        raise SourceError("it holds binary data, not text. Save it as CSV")
    if not encoding.lower().startswith(("ascii", "utf")):
        notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")
    # An accent can be stored in two ways that look alike, which would split one group in two.
    return unicodedata.normalize("NFC", data.decode(encoding))


def _read_parquet(path: Path) -> dict[str, pa.ChunkedArray]:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    _check_size(sum(group.total_byte_size for group in groups), MAX_PARQUET_BYTES)
    if b"pandas" in (metadata.metadata or {}):
        frame = pd.read_parquet(path, partitioning=None)  # restores the index and the dtypes
    else:
        frame = pq.ParquetFile(path).read().to_pandas(types_mapper=pd.ArrowDtype)
    return {name: frame_column(frame, at) for at, name in enumerate(frame_column_names(frame))}


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SourceError(
            f"it holds more than the limit of {limit // 10**6:,} MB. "
            "Load it into a DuckDB or SQLite file and connect that"
        )
