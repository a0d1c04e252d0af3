"""A data file, a document, or a folder or pattern of them. A changed file is read again."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from urllib.parse import unquote

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.arrow import ArrowTable, MemoryEngine
from kernel_tools.sources.base import Source, Table, file_stamp
from kernel_tools.sources.descriptions import describes_columns
from kernel_tools.sources.documents.reader import is_document_file
from kernel_tools.sources.documents.shelf import Shelf
from kernel_tools.sources.patterns import (
    files_matching,
    is_clutter,
    is_pattern,
    root_of,
    without_wildcards,
)
from kernel_tools.sources.reading import Conventions, Typed
from kernel_tools.sources.reading.files import is_table_file, read_raw, typed_table
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.packing import check_size, reading, unpacked_name
from kernel_tools.sources.reading.raw import Raw

MAX_FILES = 10_000
MAX_BYTES_IN_PARTS = 4_000_000_000
FILE_COLUMN = "source_file"
_PART_FILE = re.compile(r"(part|data)[-_.]\d.*\.parquet|part-\d{5}.*")

Stamp = list[tuple[Path, tuple[int, ...]]]


@dataclass(eq=False, kw_only=True)
class FileTable(ArrowTable):
    data: dict[str, Typed]
    stamp: Stamp
    own_name: str
    """Before it is told apart from a table of that name in another file."""

    def files(self) -> list[Path]:
        return [file for file, _ in self.stamp]

    def _read_column(self, name: str) -> Typed:
        return self.data[name]


class FileSource(Source):
    def __init__(
        self, name: str, path: Path, engine: MemoryEngine, conventions: Conventions
    ) -> None:
        super().__init__(name)
        self.path = path
        self.kind = "folder" if path.is_dir() else "files" if is_pattern(path) else "file"
        self.folder = path if self.kind == "folder" else root_of(path)
        """What the paths of its documents are relative to."""
        self._engine = engine
        self.conventions = conventions
        self._read: dict[Path, tuple[Stamp, list[FileTable] | SourceError]] = {}
        self._shelf = Shelf(self, self.folder, engine, conventions)
        self._stamps: object = None
        self._tables: list[Table] = []

    def tables(self) -> list[Table]:
        stamps = {os.fspath(file): _stamp_if_any(file) for file in self._listed()}
        if stamps != self._stamps:
            self._tables, self._stamps = self._read_all(map(Path, stamps)), stamps
        return self._tables

    def _listed(self) -> Iterable[Path]:
        if self.kind == "folder":
            return _files_in(self.path)
        return files_matching(self.path) if self.kind == "files" else [self.path]

    def _read_all(self, files: Iterable[Path]) -> list[Table]:
        data_files, documents = self._sorted(files)
        homes = self._by_home(data_files)
        self._read = {home: self._current(home, files) for home, files in homes.items()}
        found = {home: read for home, (_, read) in self._read.items() if isinstance(read, list)}
        errors = [read for _, read in self._read.values() if isinstance(read, SourceError)]
        if errors and self.kind != "folder":
            raise SourceError(str(errors[0]))
        _tell_apart(found, self.folder)
        tables = [table for each in found.values() for table in each]
        shelved = self._shelf.tables(documents, beside_data=bool(tables))
        notes = (
            f"{table.stored_name}: {note}" if tables[1:] else note
            for table in tables
            for note in table.notes
        )
        self.notes = [*(f"Left out: {error}" for error in errors), *notes, *self._shelf.notes]
        return [*(table for table in tables if not describes_columns(table.columns)), *shelved]

    def _sorted(self, files: Iterable[Path]) -> tuple[list[Path], list[Path]]:
        """The data files, and the documents."""
        data_files: list[Path] = []
        documents: list[Path] = []
        for file in files:
            if is_table_file(file):
                data_files.append(file)
            elif is_document_file(file):
                documents.append(file)
            if len(data_files) > MAX_FILES:
                raise SourceError(f"{self.path.name} holds more than {MAX_FILES:,} data files.")
        if self.kind == "files" and not data_files and not documents:
            raise SourceError(f"No file that can be read fits {self.path.name}.")
        return sorted(data_files), sorted(documents)

    def _by_home(self, files: list[Path]) -> dict[Path, list[Path]]:
        """The files that make up the same tables."""
        homes = defaultdict(list)
        for file in files:
            homes[_dataset_of(file) if self.kind == "folder" else self.path].append(file)
        return homes

    def _current(
        self, home: Path, files: list[Path]
    ) -> tuple[Stamp, list[FileTable] | SourceError]:
        stamp: Stamp = []
        try:
            stamp = [(file, file_stamp(file)) for file in files]
            known = self._read.get(home)
            return known if known and known[0] == stamp else (stamp, self._tables_of(home, stamp))
        except SourceError as error:
            return stamp, error

    def _tables_of(self, home: Path, stamp: Stamp) -> list[FileTable]:
        parts: dict[str, dict[str, Raw]] = defaultdict(dict)
        size = 0
        # Jobs that write in parts leave empty files behind.
        for file in [file for file, (_, length, *_) in stamp if length] or [stamp[0][0]]:
            raws = read_raw(file)
            place = file.relative_to(self.folder if self.kind == "files" else home.parent)
            names = distinct_names(raw.name or "-" for raw in raws)
            for name, raw in zip(names, raws, strict=True):
                self._add_origin(raw, place)
                parts[name if raw.name else ""][place.as_posix()] = raw
                size += sum(values.nbytes for values in raw.columns.values())
            with reading(home.name):
                check_size(size, MAX_BYTES_IN_PARTS)
        whole = self.name if home == self.path else bare_name(home)
        return [self._table(name or whole, each, stamp) for name, each in parts.items()]

    def _add_origin(self, raw: Raw, place: Path) -> None:
        """Folders such as `year=2024` hold data, and so may the names of the files of a pattern."""
        pairs = (folder.split("=", 1) for folder in place.parts[:-1] if "=" in folder)
        origin = {k: None if v == "__HIVE_DEFAULT_PARTITION__" else unquote(v) for k, v in pairs}
        if self.kind == "files":
            origin[FILE_COLUMN] = place.as_posix()
        taken, rows = {name.lower() for name in raw.columns}, raw.rows
        for key, value in origin.items():
            if key.lower() not in taken:
                run = pa.repeat(pa.scalar(value, pa.string()), rows)
                raw.columns[key] = pa.chunked_array([run])

    def _table(self, name: str, parts: dict[str, Raw], stamp: Stamp) -> FileTable:
        read = typed_table(parts, self.conventions)
        data = {column: Typed(read.table[column]) for column in read.table.column_names}
        return FileTable(
            source=self,
            engine=self._engine,
            stored_name=name,
            own_name=name,
            columns=tuple(data),
            data=data | read.doubts,
            stamp=stamp,
            notes=read.notes,
        )


def is_file_source(path: Path) -> bool:
    return path.is_dir() or is_pattern(path) or is_table_file(path) or is_document_file(path)


def bare_name(path: Path) -> str:
    name = unpacked_name(path.name).stem if path.name else ""
    if is_pattern(path):
        return without_wildcards(name) or root_of(path).name
    # `sales.csv.zip`
    return Path(name).stem if path.suffix == ".zip" and is_table_file(Path(name)) else name


def _tell_apart(found: dict[Path, list[FileTable]], root: Path) -> None:
    """Two workbooks may each have a sheet called Summary, and two folders a `sales.csv`."""
    counts = Counter(table.own_name.lower() for tables in found.values() for table in tables)
    for home, tables in found.items():
        folder = home.parent.name if root in home.parent.parents else ""
        for table in tables:
            owner = folder if table.own_name == bare_name(home) else bare_name(home)
            is_shared = owner and counts[table.own_name.lower()] > 1
            table.stored_name = f"{owner}_{table.own_name}" if is_shared else table.own_name


def _stamp_if_any(file: Path) -> tuple[int, ...]:
    """Reading the file names the fault, and spares the rest of its folder."""
    try:
        return file_stamp(file)
    except SourceError:
        return ()


def _files_in(folder: str | Path) -> Iterator[Path]:
    """As entries of their folders, which serve for a stamp and cost far less than paths."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in (entry for entry in entries if not is_clutter(entry.name)):
            # A link that leads nowhere must not end the listing.
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    yield from _files_in(entry.path)
                elif entry.is_file():
                    yield cast(Path, entry)


def _dataset_of(file: Path) -> Path:
    """The folder of a table written in parts (`sales/year=2024/part-0.parquet`), or the file."""
    folder = file.parent
    while "=" in folder.name:
        folder = folder.parent
    return folder if folder != file.parent or _PART_FILE.fullmatch(file.name) else file
