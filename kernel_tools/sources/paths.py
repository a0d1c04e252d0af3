"""From a path as it was typed to the source that lies there."""

import re
from os import PathLike
from pathlib import Path

from kernel_tools.errors import SourceError
from kernel_tools.sources.arrow import MemoryEngine
from kernel_tools.sources.base import Source
from kernel_tools.sources.catalog import SUPPORTED
from kernel_tools.sources.duckdb_file import DuckDBSource
from kernel_tools.sources.files import FileSource, is_file_source
from kernel_tools.sources.patterns import is_there
from kernel_tools.sources.reading import Conventions
from kernel_tools.sources.reading.packing import reading
from kernel_tools.sources.sqlite_file import SQLiteSource


def path_of(target: str | PathLike[str]) -> Path:
    try:
        path = Path(target).expanduser().resolve()
        path.exists()
    except OSError as error:
        raise SourceError(f"That path cannot be used: {error.strerror}.") from None
    except (ValueError, RuntimeError):
        problem = "a character that no path can hold, an unknown ~user or a loop of links"
        raise SourceError(f"That path has {problem}.") from None
    if not is_there(path):
        # Such as "host=db password=...", which is no URL and no path.
        shown = "that address" if re.search("://|[@=]", str(target)) else target
        raise SourceError(f"There is no file or folder at {shown}. Connect {SUPPORTED}.")
    return path


def source_at(path: Path, name: str, memory: MemoryEngine, conventions: Conventions) -> Source:
    if is_file_source(path):
        return FileSource(name, path, memory, conventions)
    with reading(path.name), path.open("rb") as file:
        signature = file.read(16)
    if signature == b"SQLite format 3\0":
        return SQLiteSource(name, path, memory.timeout)
    if signature[8:12] == b"DUCK":
        return DuckDBSource(name, path, memory.timeout)
    raise SourceError(f"{path.name} is not a kind of file that can be read. Connect {SUPPORTED}.")
