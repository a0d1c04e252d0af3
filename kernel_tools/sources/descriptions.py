"""Files that describe columns: a data dictionary in CSV, or JSON keyed by table."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from kernel_tools.errors import SourceError
from kernel_tools.sources.base import ColumnNote
from kernel_tools.sources.reading import Conventions
from kernel_tools.sources.reading.files import read_file
from kernel_tools.sources.reading.packing import opening_of
from kernel_tools.words import name_words

Descriptions = dict[tuple[str, str], ColumnNote]
"""Keyed by lower-case table and column. A file with no table column is named for its table."""

_TABLE = ("table_name", "table")
_COLUMN = ("original_column_name", "column_name", "column")
_MEANING = ("column_description", "description", "comment", "value_description")
_USUAL_PLACES = (
    "database_description",
    "../database_description/{name}",
    "../metadata/{name}.json",
    "data_dictionary.csv",
)
_MAX_BYTES = 10_000_000


def describes_columns(header: Iterable[str]) -> bool:
    names = {_plain(name) for name in header}
    return bool(names.intersection(_COLUMN) and names.intersection(_MEANING))


def descriptions_near(path: Path) -> Descriptions:
    """What the description files in the usual places say about the source at `path`."""
    folder = path if path.is_dir() else path.parent
    found: Descriptions = {}
    for place in _USUAL_PLACES:
        found |= read_descriptions(folder / place.format(name=path.stem))
    return found


def read_descriptions(path: Path) -> Descriptions:
    """Empty when the file, or the files of the folder, are something else."""
    found: Descriptions = {}
    for file in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
        for table, raw in _entries(file):
            entry = {_plain(key): str(value).strip() for key, value in raw.items() if value}
            if column := _first(entry, _COLUMN):
                meaning = " ".join(entry[key] for key in _MEANING if key in entry)
                label = entry.get("label") or entry.get("column_name", "")
                note = ColumnNote(" ".join(meaning.split()), "" if label == column else label)
                found[(_first(entry, _TABLE) or table).lower(), column.lower()] = note
    return found


def _entries(file: Path) -> Iterator[tuple[str, Mapping[str, object]]]:
    if not file.is_file() or file.stat().st_size > _MAX_BYTES:
        return
    if file.suffix == ".json":
        try:
            document = json.loads(file.read_bytes())
            for table, entries in document.get("table_metadata", document).items():
                yield from ((table, entry) for entry in entries if describes_columns(entry.keys()))
        except (ValueError, AttributeError, TypeError):
            return
    elif file.suffix == ".csv" and "column" in opening_of(file)[:2000].lower():
        try:
            rows = read_file(file, Conventions()).table
        except SourceError:
            return
        if describes_columns(rows.column_names):
            yield from ((file.stem, entry) for entry in rows.to_pylist())


def _plain(header: str) -> str:
    return "_".join(name_words(header))


def _first(entry: Mapping[str, str], keys: Iterable[str]) -> str | None:
    return next((entry[key] for key in keys if key in entry), None)
