"""The files behind a table, and when its data last changed."""

from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from kernel_tools.sources.base import Table
from kernel_tools.sources.database import DatabaseSource
from kernel_tools.sources.documents.tables import DocumentTable, PassageTable
from kernel_tools.sources.files import FileSource, FileTable
from kernel_tools.sources.frames import FrameSource


def files_of(table: Table) -> list[Path]:
    source = table.source
    if isinstance(source, DatabaseSource):
        return source.files()
    if isinstance(table, FileTable):
        return [file for file, _ in cast(list[tuple[Path, object]], table.stamp)]
    if isinstance(source, FileSource) and isinstance(table, DocumentTable | PassageTable):
        return [source.folder / document.path for document in table.documents]
    return []


def changed_at(table: Table) -> datetime | None:
    if isinstance(table.source, FrameSource):
        return table.source.edit_noticed_at
    return last_written(files_of(table))


def last_written(files: list[Path]) -> datetime | None:
    try:
        return datetime.fromtimestamp(max(file.stat().st_mtime for file in files), UTC)
    except (OSError, ValueError):
        return None
