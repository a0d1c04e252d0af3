"""The key on disk, which people and other kernels may change at any time."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from evo_jupyter.evolution.key.entries import AnswerKeyError, Entry, Key
from evo_jupyter.whole_file import write_whole

if TYPE_CHECKING:
    from evo_jupyter.evolution.key.reading import KeyText

FILE_NAME = "key.yaml"

_LOCK_WAIT_SECONDS = 30


def read_key(path: Path) -> Key:
    with _explained(path):
        return _parsed(path.read_bytes(), path).key


class KeyFile:
    """A workspace's own key, which is empty until its file exists."""

    def __init__(self, path: Path, lock: Path) -> None:
        self.path = path
        self._lock = lock

    def read(self) -> Key:
        with _explained(self.path):
            return _parsed(data, self.path).key if (data := self._bytes()) else Key()

    def replace(self, is_old: Callable[[Entry], bool], new: Entry | None) -> list[Entry]:
        """Put `new` in the place of the old entries, and return those."""
        with self._locked() as (before, text):
            places = [at for at, entry in enumerate(text.key.questions) if is_old(entry)]
            old = [text.key.questions[at] for at in places]
            added = [_keeping_signals(new, old)] if new else []
            if old != added:
                self._write(_rewritten(text, added, places), like=before)
            return old

    def exchange(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        """Take out the entries that are still as in `old`, and add those of `new` that it lacks."""
        if not (old or new):
            return
        with self._locked() as (before, text):
            has = text.key.questions
            places = [at for at, entry in enumerate(has) if entry in old]
            if (added := [entry for entry in new if entry not in has]) or places:
                self._write(_rewritten(text, added, places), like=before)

    @contextmanager
    def _locked(self) -> Iterator[tuple[bytes, "KeyText"]]:
        from filelock import FileLock

        # The lock makes the workspace's folder, if need be.
        with _explained(self.path), FileLock(self._lock, _LOCK_WAIT_SECONDS):
            before = self._bytes()
            yield before, _parsed(before, self.path)

    def _bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""

    def _write(self, text: str, like: bytes) -> None:
        encoding = json.detect_encoding(like)
        newline = "\r\n" if "\r\n" in like.decode(encoding) else "\n"
        write_whole(self.path, text, encoding, newline)


def _keeping_signals(new: Entry, old: list[Entry]) -> Entry:
    """Only people write `quiet` and `superseded`, and teaching says nothing of them."""
    if not old or new.unknown:
        return new
    return new.model_copy(update=old[0].model_dump(include={"quiet", "superseded"}))


def _rewritten(text: "KeyText", new: Sequence[Entry], places: list[int]) -> str:
    """The new text, once it is known to read back as the key that was meant."""
    from evo_jupyter.evolution.key.reading import KeyText
    from evo_jupyter.evolution.key.rewriting import with_entries

    meant = [entry for at, entry in enumerate(text.key.questions) if at not in places]
    first = places[0] if places else len(meant)
    meant[first:first] = new
    rewritten = with_entries(text, new, places)
    with suppress(AnswerKeyError):
        if KeyText(rewritten, text.name).key == text.key.model_copy(update={"questions": meant}):
            return rewritten
    raise AnswerKeyError(
        f"{text.name} cannot take this change without harm, so it was left as it is. "
        "Make the change in an editor."
    )


@lru_cache(maxsize=4)
def _parsed(data: bytes, path: Path) -> "KeyText":
    from evo_jupyter.evolution.key.reading import KeyText

    try:
        # YAML allows the same encodings as JSON, and marks them in the same way.
        return KeyText(data.decode(json.detect_encoding(data)), str(path))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AnswerKeyError(f"{path}, line {line}: save the file as UTF-8.") from error


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AnswerKeyError(f"The key {path} cannot be used: {error.strerror or error}") from error
