"""JSON and JSON Lines. Nested objects become columns, and nested lists of objects tables."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from kernel_tools.errors import SourceError
from kernel_tools.sources.reading.grid import Grid, read_grid
from kernel_tools.sources.reading.loose_values import loose_column
from kernel_tools.sources.reading.names import distinct_names
from kernel_tools.sources.reading.packing import as_text
from kernel_tools.sources.reading.raw import Raw
from kernel_tools.words import name_words, singular

MAX_JSON_BYTES = 200_000_000
MAX_VALUES = 50_000_000
MAX_COLUMNS = 2_000
_MAX_DEPTH = 6
_BLANK = re.compile(r"[\s\x1e]*")
_WRAPPERS = {"data", "results", "records", "rows", "items", "value", "values", "result", "hits"}
_KEY_WORDS = {"id", "no", "number", "key", "code"}

Record = dict[str, Any]
KeyPath = tuple[str, ...]


def read_json_lines(data: bytes, name: str) -> list[Raw]:
    notes: list[str] = []
    return _noted(_of_list(_documents(data, notes), name), notes)


def read_json(data: bytes, name: str) -> list[Raw]:
    notes: list[str] = []
    documents = _documents(data, notes)
    root = documents[0] if len(documents) == 1 else documents
    if not isinstance(root, dict):
        return _noted(_of_list(root if isinstance(root, list) else documents, name), notes)
    if (records := _as_records(root)) is not None:
        return _noted(_of_list(records, name), notes)
    if root.keys() == {"schema", "data"}:  # pandas' orient="table"
        root = {"data": root["data"]}
    found = dict(_collections(root, ()))
    if not found:
        raise SourceError("it holds no list of records")
    tables: list[Raw] = []
    for path, rows in found.items():
        is_main = len(found) == 1 or (path[-1].lower() in _WRAPPERS and not tables)
        first, *nested = _of_list(rows, name if is_main else path[-1])
        first.name = "" if is_main else path[-1]
        tables += [first, *nested]
    if others := [key for key in root if root[key] and key not in {path[0] for path in found}]:
        notes.append(f"Set aside what stands beside the records: {', '.join(others[:8])}.")
    return _noted(tables, notes)


def _noted(tables: list[Raw], notes: list[str]) -> list[Raw]:
    tables[0].notes += notes
    return tables


def _documents(data: bytes, notes: list[str]) -> list[Any]:
    """The values that follow one another: one in JSON, and one a line in JSON Lines."""
    text = as_text(data, notes)
    decode, documents, at = json.JSONDecoder(strict=False).raw_decode, [], 0
    try:
        while (at := _BLANK.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = decode(text, at)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise SourceError(
            f"line {error.lineno:,}, column {error.colno:,} is not valid JSON ({error.msg}): "
            f"{text[max(error.pos - 20, 0) : error.pos + 20]!r}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise SourceError("it is nested too deeply, or holds too long a number") from error
    if not documents:
        raise SourceError("it is empty")
    return documents


def _collections(node: Record, path: KeyPath) -> Iterator[tuple[KeyPath, list[Any]]]:
    """The lists of records inside a wrapper."""
    for key, value in node.items():
        if isinstance(value, list) and any(isinstance(each, dict | list) for each in value[:10]):
            yield (*path, key), value
        elif isinstance(value, dict) and len(path) < _MAX_DEPTH:
            if (records := _as_records(value)) is not None:
                yield (*path, key), records
            else:
                yield from _collections(value, (*path, key))


def _as_records(node: Record) -> list[Record] | None:
    """The records of a table that is written as an object, in any of the ways that pandas has."""
    values = list(node.values())
    rows = node.get("data", node.get("rows"))
    if _all(list, rows) and _all(str, node.get("columns")):
        if {len(row) for row in rows} != {len(node["columns"])}:  # type: ignore[union-attr]
            raise SourceError("some of its rows are not as long as its list of columns")
        names = distinct_names(node["columns"])
        return [dict(zip(names, row, strict=True)) for row in rows]  # type: ignore[union-attr]
    if _all(list, values) and len({len(each) for each in values}) == 1 and values[0]:
        is_flat = not any(isinstance(each[0], dict | list) for each in values)
        return (
            [dict(zip(node, r, strict=True)) for r in zip(*values, strict=True)]
            if is_flat
            else None
        )
    if not _all(dict, values) or not values[0]:
        return None
    keys = list(dict.fromkeys(chain.from_iterable(values)))
    if _count_up(keys):
        return [{name: column.get(key) for name, column in node.items()} for key in keys]
    if len(values) < 2 or 2 * sum(map(len, values)) <= len(values) * len(keys):
        return None
    if _count_up(list(node)) and "0" in node:
        return values
    if _is_by_column(values):
        return [{"key": k, **{name: each.get(k) for name, each in node.items()}} for k in keys]
    label = "key" if "key" not in keys else "outer_key"
    return [{label: key, **record} for key, record in node.items()]


def _all(kind: type, values: object) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _count_up(keys: Sequence[str]) -> bool:
    """Row numbers, unlike years."""
    return all(map(str.isdecimal, keys)) and not all(re.fullmatch(r"(19|20)\d\d", k) for k in keys)


def _is_by_column(values: Sequence[Record]) -> bool:
    """The values of a column share a type, and those of a record seldom do."""
    kinds = [{isinstance(v, str) for v in each.values() if v is not None} for each in values]
    return all(len(kind) <= 1 for kind in kinds) and len(set().union(*kinds)) > 1


def _of_list(items: list[Any], name: str) -> list[Raw]:
    if _all(list, items) and not any(isinstance(cell, dict) for cell in items[0]):
        width = max(map(len, items))
        if min(map(len, items)) < width:
            raise SourceError("its rows are lists of different lengths")
        return read_grid(Grid(items), english=True) or _of_list([], name)
    items = list(chain.from_iterable(items)) if _all(list, items) else items
    records = [item for item in items if isinstance(item, dict)]
    if not any(records):
        raise SourceError("it holds no list of records")
    for number, item in enumerate(items if len(records) < len(items) else (), 1):
        if item is not None and not isinstance(item, dict):
            raise SourceError(f"record {number:,} is not an object like the rest: {item!r:.60}")
    return _tables(records, name, 0)


def _tables(records: list[Record], name: str, depth: int) -> list[Raw]:
    fields = dict(_fields(records, ()))
    _check_shape(len(records), len(fields))
    nested = {
        path: values
        for path, values in fields.items()
        if depth < _MAX_DEPTH and _are_lists_of_records(values)
    }
    own = {path: values for path, values in fields.items() if path not in nested}
    names = distinct_names(own)
    columns = {n: loose_column(n, values) for n, values in zip(names, own.values(), strict=True)}
    tables = [Raw(columns)] if columns else []
    link, keys = _key_of(own, name)
    for path, lists in nested.items():
        rows = [
            ({link: keys[at]} if link else {}) | row
            for at, each in enumerate(lists)
            for row in each or ()
        ]
        first, *deeper = _tables(rows, path[-1], depth + 1)
        first.name = first.name or path[-1] if tables else ""
        tables += [first, *deeper]
    return tables


def _fields(records: Sequence[Record], path: KeyPath) -> Iterator[tuple[KeyPath, list[Any]]]:
    keys = dict.fromkeys(chain.from_iterable(records))
    _check_shape(len(records), len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        first = next((value for value in values if value is not None), None)
        if isinstance(first, dict) and len(path) < _MAX_DEPTH and _are_alike(values):
            yield from _fields([value or {} for value in values], (*path, key))
        else:
            yield (*path, key), values


def _are_alike(values: Sequence[Any]) -> bool:
    """Objects whose keys are data, such as counts by word, would make a column of each word."""
    if not set(map(type, values)) <= {dict, type(None)}:
        return False
    return 0 < len(set(chain.from_iterable(filter(None, values)))) <= 200


def _are_lists_of_records(values: Sequence[Any]) -> bool:
    if not isinstance(next(filter(None, values), None), list):
        return False
    if not set(map(type, values)) <= {list, type(None)}:
        return False
    rows = list(chain.from_iterable(filter(None, values)))
    return _all(dict, rows) and any(rows)


def _key_of(fields: dict[KeyPath, list[Any]], name: str) -> tuple[str, list[Any]]:
    """The name under which nested records point at their parent, and each parent's key."""
    for path, values in fields.items():
        words = name_words("_".join(path))
        is_key = _KEY_WORDS.intersection(words[-1:]) and set(map(type, values)) <= {int, str}
        if is_key and len(set(values)) == len(values):
            entity = singular("".join(name_words(name)[-1:])) or "parent"
            return "_".join(path) if words[1:] else f"{entity}_{words[0]}", values
    return "", []


def _check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise SourceError(
            f"its {rows:,} records have {columns:,} fields between them. The limits are "
            f"{MAX_COLUMNS:,} fields and {MAX_VALUES:,} values"
        )
