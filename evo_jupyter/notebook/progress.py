"""A line that says what is going on, shown only while work is slow."""

import contextvars
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, TextIO

from evo_jupyter.printable import printable_line

QUIET_SECONDS = 0.3
_REFRESH_SECONDS = 0.1


class TransientLine(Protocol):
    def show(self, text: str) -> None: ...

    def erase(self) -> None: ...


class Progress:
    """The callback for `Evo(progress=...)`. It is silent outside `shown_on`."""

    def __init__(self) -> None:
        self._latest = ""

    def __call__(self, text: str) -> None:
        self._latest = text

    @contextmanager
    def shown_on(self, line: TransientLine) -> Iterator[None]:
        self._latest = "Working"
        done = threading.Event()
        # The context tells the kernel which cell the thread's output belongs to.
        context = contextvars.copy_context()
        painter = threading.Thread(target=context.run, args=(self._paint, line, done), daemon=True)
        painter.start()
        try:
            yield
        finally:
            done.set()
            painter.join()

    def _paint(self, line: TransientLine, done: threading.Event) -> None:
        shown = None
        while not done.wait(QUIET_SECONDS if shown is None else _REFRESH_SECONDS):
            if shown != self._latest:
                shown = self._latest
                line.show(printable_line(shown).rstrip(".…") + "…")
        if shown is not None:
            line.erase()


class TerminalLine:
    """Writes nothing to a pipe or a file, where it could not be erased."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def show(self, text: str) -> None:
        if self._stream.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\x1b[K{text[:width]}", end="", file=self._stream, flush=True)

    def erase(self) -> None:
        self.show("")
