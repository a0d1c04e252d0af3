"""When a table's data last changed."""

from datetime import UTC, datetime
from pathlib import Path

from kernel_tools.sources.base import Table
from kernel_tools.sources.frames import FrameSource


def changed_at(table: Table) -> datetime | None:
    if isinstance(table.source, FrameSource):
        return table.source.edit_noticed_at
    return last_written(table.files())


def last_written(files: list[Path]) -> datetime | None:
    try:
        return datetime.fromtimestamp(max(file.stat().st_mtime for file in files), UTC)
    except (OSError, ValueError):
        return None
