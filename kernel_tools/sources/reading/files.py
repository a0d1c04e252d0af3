"""Read a data file, of any format and however it is packed, into tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.patterns import is_clutter
from kernel_tools.sources.reading import packing
from kernel_tools.sources.reading.delimited import read_delimited
from kernel_tools.sources.reading.json_records import MAX_JSON_BYTES, read_json, read_json_lines
from kernel_tools.sources.reading.packing import read_bytes, reading, unpacked_name
from kernel_tools.sources.reading.parquet import read_parquet
from kernel_tools.sources.reading.raw import Raw
from kernel_tools.sources.reading.serial_dates import with_serial_dates
from kernel_tools.sources.reading.text import Conventions, Typed
from kernel_tools.sources.reading.union import type_parts
from kernel_tools.sources.reading.workbook import read_workbook

Reader = Callable[[bytes, str], list[Raw]]
"""From a file's bytes and its name without suffixes."""

_JSON_READERS: dict[str, Reader] = {
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], lambda data, _: [read_delimited(data)]),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], lambda d, _: read_workbook(d)),
    **_JSON_READERS,
    ".parquet": lambda data, _: [read_parquet(pa.BufferReader(data))],
}


@dataclass(frozen=True)
class FileData:
    """A file's table, its doubted columns by name, and notes on what was set aside."""

    table: pa.Table
    doubts: dict[str, Typed]
    notes: list[str]


def is_table_file(path: Path) -> bool:
    suffix = _format_of(path.name)
    if suffix == ".txt" and path.is_file():
        return _is_tab_separated(path, path.stat().st_mtime_ns)
    return suffix in _READERS or path.suffix.lower() == ".zip"


def read_file(path: Path, conventions: Conventions) -> FileData:
    """The file's first table."""
    return typed_table({path.name: read_raw(path)[0]}, conventions)


def typed_table(parts: Mapping[str, Raw], conventions: Conventions) -> FileData:
    """One table from its parts, which are keyed by the names of their files."""
    typed, notes = type_parts(parts, conventions)
    typed = with_serial_dates(typed, notes)
    doubts = {name: column for name, column in typed.items() if column.doubt}
    return FileData(pa.table({name: each.values for name, each in typed.items()}), doubts, notes)


def read_raw(path: Path) -> list[Raw]:
    """The file's tables, of which there is at least one."""
    with reading(path.name), path.open("rb") as file:
        if path.suffix.lower() == ".zip":
            return _read_archive(file)
        if path.suffix.lower() == ".parquet":
            return [read_parquet(file)]
        packing.check_size(path.stat().st_size, limit := _limit_for(path.name))
        return _read(path.name, read_bytes(path.name, file, limit))


def _read(name: str, data: bytes) -> list[Raw]:
    reader = _READERS.get(_format_of(name), _READERS[".tsv"])
    return reader(data, unpacked_name(name).stem)


def _read_archive(file: IO[bytes]) -> list[Raw]:
    archive, size = packing.open_archive(file), 0
    members = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not any(map(is_clutter, PurePath(member.filename).parts))
    ]
    readable = [name for name in members if _format_of(name) in _READERS]
    if not readable:
        raise SourceError("it holds no CSV, Excel, JSON or Parquet file")
    tables: list[Raw] = []
    for name in readable:
        with reading(name), archive.open(name) as member:
            packing.check_size(archive.getinfo(name).file_size, _limit_for(name))
            data = read_bytes(name, member, _limit_for(name))
            packing.check_size(size := size + len(data), packing.MAX_BYTES)
            for raw in _read(name, data):
                if len(readable) > 1:
                    raw.name = raw.name or unpacked_name(name).stem
                tables.append(raw)
    if others := [name for name in members if name not in readable]:
        tables[0].notes.append(f"Left out of the archive, as not data: {', '.join(others[:5])}.")
    return tables


def _format_of(name: str) -> str:
    return unpacked_name(name).suffix.lower() if name else ""


def _limit_for(name: str) -> int:
    return MAX_JSON_BYTES if _format_of(name) in _JSON_READERS else packing.MAX_BYTES


@lru_cache(maxsize=1 << 14)
def _is_tab_separated(path: Path, modified: int) -> bool:
    """Excel saves tab-separated text as `.txt`, which is otherwise a document."""
    lines = packing.opening_of(path).splitlines()
    tabs = [line.strip(" ").count("\t") for line in lines if line.strip()]
    usual = max(set(tabs), key=tabs.count, default=0)
    is_indented = all(line.startswith("\t") for line in lines if "\t" in line)
    return usual > 0 and tabs.count(usual) >= max(2, 0.7 * len(tabs)) and not is_indented
