"""The text of an attachment, and the one place where such text is read."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from evo_jupyter.sharing.contents import AttachmentError, Contents
from kernel_tools.ontology.records import Record

MAGIC = "%%evo_ontology"
FORMAT = 1
OWN_SUFFIX = ".evo.json"
MAX_BYTES = 4_000_000
"""Escaped for the kernel, it must stay within the 10 MiB of a Jupyter message."""

MAGIC_LINE = re.compile(rf"\A\s*{MAGIC}(?!\S)")
_START = re.compile(rf'\s*(?:{MAGIC}|\{{\s*"format"\s*:)')
_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]")


def is_attachment(cell: str) -> bool:
    return MAGIC_LINE.match(cell) is not None


def cell_of(contents: Contents) -> str:
    return f"{MAGIC}\n{body_of(contents)}"


def body_of(contents: Contents) -> str:
    data = contents.model_dump(mode="json", exclude_defaults=True)
    for section in {"statements", "schema_layer"} & data.keys():
        data[section] = _typed(getattr(contents, section), data[section])
    for patch, fields in zip(contents.patches, data.get("patches", ()), strict=True):
        fields["records"] = _typed(patch.records, fields["records"])
    body = _BEYOND_ASCII.sub(_visible, json.dumps(data, ensure_ascii=False, indent=2))
    _refuse_oversized(len(f"{MAGIC}\n{body}".encode()), "Attach fewer sources")
    return body


def read_text(text: str) -> Contents:
    """From a whole cell, or from its body."""
    _refuse_oversized(len(text.encode(errors="replace")))
    magic = MAGIC_LINE.match(text)
    try:
        data = from_json(text[magic.end() if magic else 0 :].encode(), allow_inf_nan=False)
    except ValueError as error:
        raise _damaged(f"it is not JSON ({error})") from error
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged("it has no format version")
    if version > FORMAT:
        raise AttachmentError(
            f"The attachment has format {version}, from a newer evo-jupyter; this one reads "
            f"format {FORMAT}. Upgrade evo-jupyter. Nothing was changed."
        )
    try:
        contents = Contents.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise _damaged(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    for entry in contents.key:
        if entry.rows is not None or not entry.tables:
            raise _damaged(f"the key entry “{entry.question}” holds rows, or names no table")
    for saved in contents.queries:
        if saved.python:
            raise _damaged(f"the saved query “{saved.question}” holds Python")
    return contents


def is_attachment_file(path: Path) -> bool:
    """By how it starts, so that one that is damaged or too large is still known for what it is."""
    try:
        with path.open("rb") as file:
            start = file.read(200)
    except OSError:
        return False
    return _START.match(start.decode(json.detect_encoding(start), "ignore")) is not None


def read_file(path: Path) -> Contents:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        _refuse_oversized(len(data))
        return read_text(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise AttachmentError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise _damaged("it is not UTF-8 text") from error


def _typed(records: Sequence[Record], dumped: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The type is a default, and yet the reader needs it."""
    return [{"type": type(r).__name__, **rest} for r, rest in zip(records, dumped, strict=True)]


def _visible(match: re.Match[str]) -> str:
    """Whoever reviews the cell must see every character that is in it."""
    return match[0] if match[0].isprintable() else json.dumps(match[0])[1:-1]


def _refuse_oversized(size: int, advice: str = "Nothing was changed") -> None:
    if size > MAX_BYTES:
        raise AttachmentError(
            f"The attachment is too large: the limit is {MAX_BYTES // 10**6} MB. {advice}."
        )


def _damaged(fault: str) -> AttachmentError:
    return AttachmentError(
        f"The attachment is damaged: {fault[:300]}. Nothing was changed. "
        "Get a new copy from its author, or delete it."
    )
