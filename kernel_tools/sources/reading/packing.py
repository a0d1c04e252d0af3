"""The bytes of a file, however it is packed, and never more of them than a limit allows."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from kernel_tools.errors import SourceError

MAX_BYTES = 500_000_000
HAS_PASSWORD = "it has a password. Save a copy without one"
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_FAULTS = (OSError, EOFError, UnicodeError, NotImplementedError, pa.ArrowException)
_PACKING_FAULTS = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BLOCK_BYTES = 1 << 24
_OPENING_BYTES = 20_000


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever goes wrong inside becomes a message that names the file."""
    try:
        yield
    except (SourceError, *_FAULTS, *_PACKING_FAULTS) as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise SourceError(f"Cannot read {name}: {cause.removeprefix('Cannot read ')}.") from error


def unpacked_name(name: str) -> PurePath:
    """`sales.csv` for `sales.csv.gz`."""
    path = PurePath(name)
    return path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path


def read_bytes(name: str, file: IO[bytes], limit: int) -> bytes:
    """The limit is for what unpacking yields. The caller knows the size of the file itself."""
    unpack = _UNPACKERS.get(PurePath(name).suffix.lower())
    if unpack is None:
        return file.read()
    stream, blocks, size = unpack(file), [], 0
    while block := stream.read(_BLOCK_BYTES):
        check_size(size := size + len(block), limit)
        blocks.append(block)
    return b"".join(blocks)


def open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """zipfile reads no more of a member than its stated size, so the sum of those is a bound."""
    archive = zipfile.ZipFile(file)
    check_size(sum(member.file_size for member in archive.infolist()), MAX_BYTES)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise SourceError(HAS_PASSWORD)
    return archive


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SourceError(
            f"it holds more than the limit of {limit // 10**6:,} MB. "
            "Load it into a DuckDB or SQLite file and connect that"
        )


def as_text(data: bytes, notes: list[str]) -> str:
    if (encoding := _encoding_of(data)) is None:
        raise SourceError("it holds binary data, not text")
    if not encoding.lower().startswith(("ascii", "utf")):
        notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")
    return data.decode(encoding)


def opening_of(path: Path) -> str:
    """Its first lines, to tell what kind of file it is. A fault is left for its reader to name."""
    try:
        with path.open("rb") as file:
            data = file.read(_OPENING_BYTES)
    except OSError:
        return ""
    return data.decode(encoding, "ignore") if (encoding := _encoding_of(data)) else ""


def _encoding_of(data: bytes) -> str | None:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, max_bytes=MAX_BYTES)["encoding"]
