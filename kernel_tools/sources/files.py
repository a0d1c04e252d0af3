"""A data file, a document, or a folder of them, as a source. A changed file is read again."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.arrow import ArrowTable, MemoryEngine
from kernel_tools.sources.base import Source, Table, file_stamp
from kernel_tools.sources.descriptions import describes_columns
from kernel_tools.sources.documents.document import is_document_file
from kernel_tools.sources.documents.shelf import Shelf
from kernel_tools.sources.patterns import is_pattern, root_of, without_wildcards
from kernel_tools.sources.reading import Conventions, Typed, is_table_file, read_file, type_text

MAX_FILES = 10_000
_PART_FILE = re.compile(r"(part|data)[-_.]\d.*\.parquet")


@dataclass(eq=False, kw_only=True)
class FileTable(ArrowTable):
    data: dict[str, Typed]
    stamp: object

    def _read_column(self, name: str) -> Typed:
        return self.data[name]


class FileSource(Source):
    def __init__(
        self, name: str, path: Path, engine: MemoryEngine, conventions: Conventions
    ) -> None:
        super().__init__(name)
        self.path = path
        self.kind = "folder" if path.is_dir() else "file"
        self._engine = engine
        self._conventions = conventions
        self._read: dict[Path, FileTable] = {}
        self._shelf = Shelf(self, path, engine, conventions)

    def tables(self) -> list[Table]:
        current: dict[Path, FileTable] = {}
        unreadable: list[str] = []
        data_files, documents = self._files()
        for home, files in self._by_table(data_files).items():
            try:
                current[home] = self._table(home, files)
            except SourceError as error:
                if self.kind == "file":
                    raise
                unreadable.append(f"Left out: {error}")
        self._read = current
        shelved = self._shelf.tables(documents, beside_data=bool(data_files))
        notes = (note for table in current.values() for note in table.notes)
        self.notes = [*unreadable, *notes, *self._shelf.notes]
        return [*(t for t in current.values() if not describes_columns(t.columns)), *shelved]

    def _files(self) -> tuple[list[Path], list[Path]]:
        """The data files, and the documents."""
        data_files: list[Path] = []
        documents: list[Path] = []
        for file in [self.path] if self.kind == "file" else _readable_files(self.path):
            (data_files if is_table_file(file) else documents).append(file)
            if len(data_files) > MAX_FILES:
                raise SourceError(f"{self.path.name} holds more than {MAX_FILES:,} data files.")
        return data_files, documents

    def _by_table(self, files: list[Path]) -> dict[Path, list[Path]]:
        tables = defaultdict(list)
        for file in files:
            tables[file if self.kind == "file" else _dataset_of(file)].append(file)
        return tables

    def _table(self, home: Path, files: list[Path]) -> FileTable:
        stamp = [(file, file_stamp(file)) for file in files]
        known = self._read.get(home)
        if known and known.stamp == stamp:
            return known
        parts = [read_file(file, self._conventions) for file in files]
        try:
            whole = pa.concat_tables([part.table for part in parts], promote_options="permissive")
        except pa.ArrowException as error:
            raise SourceError(f"The parts of {home.name} do not agree: {error}") from error
        doubts = {name: doubt for part in parts for name, doubt in part.doubts.items()}
        data = {name: Typed(whole[name]) for name in whole.column_names}
        data |= {name: replace(doubted, values=whole[name]) for name, doubted in doubts.items()}
        partitions = [_partition(file, home) for file in files]
        for key in partitions[0].keys() - data.keys():
            runs = [
                pa.repeat(pa.scalar(partition.get(key), pa.string()), len(part.table))
                for partition, part in zip(partitions, parts, strict=True)
            ]
            data[key] = type_text(key, pa.chunked_array(runs), self._conventions)
        return FileTable(
            source=self,
            engine=self._engine,
            stored_name=self.name if home == self.path else bare_name(home),
            columns=tuple(data),
            data=data,
            stamp=stamp,
            notes=[note for part in parts for note in part.notes],
        )


def is_file_source(path: Path) -> bool:
    return path.is_dir() or is_pattern(path) or is_table_file(path) or is_document_file(path)


def bare_name(path: Path) -> str:
    name = Path(path.name.removesuffix(".gz")).stem
    return (without_wildcards(name) or root_of(path).name) if is_pattern(path) else name


def _readable_files(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.glob("*")):
        if entry.name.startswith((".", "~$", "__", "node_modules")):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _readable_files(entry)
        elif is_table_file(entry) or (is_document_file(entry) and entry.is_file()):
            yield entry


def _dataset_of(file: Path) -> Path:
    """The folder of a table written in parts (`sales/year=2024/part-0.parquet`), or the file."""
    folder = file.parent
    while "=" in folder.name:
        folder = folder.parent
    return folder if folder != file.parent or _PART_FILE.fullmatch(file.name) else file


def _partition(file: Path, home: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in file.relative_to(home).parts[:-1])
    return {k: None if v == "__HIVE_DEFAULT_PARTITION__" else unquote(v) for k, v in pairs}
