"""Type a table that may lie in several files, whose columns need not agree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from kernel_tools.errors import SourceError
from kernel_tools.sources.profile import value_type
from kernel_tools.sources.reading.numbers import clashing_units
from kernel_tools.sources.reading.raw import Raw
from kernel_tools.sources.reading.text import Conventions, Typed, is_prose, type_table

_FAMILIES = {"integer": "number", "timestamp": "date"}
_MAX_NOTES = 10


def type_parts(
    parts: Mapping[str, Raw], conventions: Conventions
) -> tuple[dict[str, Typed], list[str]]:
    """The typed columns, and notes. The parts are keyed by the names of their files."""
    if len(parts) == 1:
        (raw,) = parts.values()
        return _type_part(raw, conventions), list(raw.notes)
    parts = _with_shared_names(parts)
    names = list(dict.fromkeys(name for raw in parts.values() for name in raw.columns))
    # Together, so that a 13th in one file settles the dates of all, and 007 keeps its zeros.
    stacked = {name: _stack(name, parts, _pieces(name, parts)) for name in names}
    typed = type_table(stacked, conventions, all(raw.english for raw in parts.values()))
    if unsettled := [name for name in names if _may_do_better_apart(typed[name], stacked[name])]:
        apart = [_type_part(raw, conventions) for raw in parts.values()]
        for name in unsettled:
            columns = [each[name] for each in apart if name in each]
            if _agree(columns):
                pieces = [each[name].values if name in each else None for each in apart]
                typed[name] = Typed(_stack(name, parts, pieces))
    for file, raw in parts.items():
        for name, doubted in raw.doubts.items():
            doubt = f"{file}: {doubted.doubt}"
            typed[name] = replace(doubted, values=stacked[name], doubt=doubt)
    notes = [f"{file}: {note}" for file, raw in parts.items() for note in raw.notes]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"There are {len(notes) - _MAX_NOTES:,} more notes like these."]
    return typed | _maybe_renamed(typed, parts), [*_gaps(names, parts), *notes]


def _type_part(raw: Raw, conventions: Conventions) -> dict[str, Typed]:
    return type_table(raw.columns, conventions, raw.english) | raw.doubts


def _with_shared_names(parts: Mapping[str, Raw]) -> dict[str, Raw]:
    """`Order ID` in one file is `order_id` in the next."""
    spelled: dict[str, str] = {}
    shared: dict[str, Raw] = {}
    for file, raw in parts.items():
        keys = [re.sub(r"[\s_]+", "", name).casefold() for name in raw.columns]
        if len(set(keys)) < len(keys):
            keys = [name.casefold() for name in raw.columns]
        if spelled and 2 * len(spelled.keys() & keys) < min(len(spelled), len(keys)):
            raise SourceError(
                f"{file} and {next(iter(parts))} are not parts of one table, since most of their "
                "columns differ. Narrow the pattern, or connect the folder for one table a file."
            )
        to = {own: spelled.setdefault(k, own) for own, k in zip(raw.columns, keys, strict=True)}
        shared[file] = replace(
            raw,
            columns={to[name]: values for name, values in raw.columns.items()},
            doubts={to[name]: doubted for name, doubted in raw.doubts.items()},
        )
    return shared


def _pieces(name: str, parts: Mapping[str, Raw]) -> list[pa.ChunkedArray | None]:
    return [raw.columns.get(name) for raw in parts.values()]


def _stack(
    name: str, parts: Mapping[str, Raw], pieces: Sequence[pa.ChunkedArray | None]
) -> pa.ChunkedArray:
    whole = [
        pa.chunked_array([pa.nulls(raw.rows)]) if piece is None or _is_blank(piece) else piece
        for raw, piece in zip(parts.values(), pieces, strict=True)
    ]
    kinds = {value_type(piece.type) for piece in whole if not _is_blank(piece)}
    try:
        if kinds == {"date", "timestamp"}:
            whole = [piece.cast(pa.timestamp("us"), safe=False) for piece in whole]
        elif len(kinds) != 1 and kinds != {"integer", "number"}:
            whole = [_as_text(piece) for piece in whole]
        tables = [pa.table([piece], [name]) for piece in whole]
        return pa.concat_tables(tables, promote_options="permissive")[0]
    except pa.ArrowException as error:
        raise SourceError(f"The files do not agree on what {name!r} holds: {error}") from error


def _as_text(piece: pa.ChunkedArray) -> pa.ChunkedArray:
    return piece.cast(pa.large_string())


def _is_blank(piece: pa.ChunkedArray) -> bool:
    return bool(piece.null_count == len(piece))


def _may_do_better_apart(typed: Typed, text: pa.ChunkedArray) -> bool:
    """Each file may keep to a convention of its own. A currency of its own is no convention."""
    if value_type(typed.values.type) != "text" or is_prose(text):
        return False
    return not clashing_units(text)


def _agree(columns: Sequence[Typed]) -> bool:
    kinds = {value_type(each.values.type) for each in columns if not _is_blank(each.values)}
    families = {_FAMILIES.get(kind, kind) for kind in kinds}
    return families in ({"number"}, {"date"}) and not any(each.doubt for each in columns)


def _gaps(names: Sequence[str], parts: Mapping[str, Raw]) -> list[str]:
    notes = []
    for name in names:
        if without := [file for file, raw in parts.items() if name not in raw.columns]:
            more = f" and {len(without) - 1:,} more" if without[1:] else ""
            notes.append(f"Column {name!r} is not in {without[0]}{more}, so it is missing there.")
    return notes


def _maybe_renamed(typed: Mapping[str, Typed], parts: Mapping[str, Raw]) -> dict[str, Typed]:
    """Two columns of numbers that never share a file may be one, and a sum of either is short."""
    holders = {
        name: frozenset(file for file, raw in parts.items() if name in raw.columns)
        for name, column in typed.items()
        if value_type(column.values.type) in ("integer", "number")
    }
    doubts = {}
    for name, files in holders.items():
        for other in (o for o in holders if len(files) < len(parts) and not files & holders[o]):
            doubt = (
                f"Column {name!r} of {min(files)} may be column {other!r} of "
                f"{min(holders[other])}. Give them one name, or connect the files one by one."
            )
            doubts[name] = Typed(typed[name].values, doubt, "number")
    return doubts
