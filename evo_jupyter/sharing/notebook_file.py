"""Reads and writes a closed notebook."""

import json
import os
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell

from evo_jupyter.sharing.cell import MAGIC_LINE, is_attachment
from evo_jupyter.sharing.contents import AttachmentError
from evo_jupyter.whole_file import write_whole

_LOAD = "%load_ext evo_jupyter"
_LOADS = re.compile(r"^[ \t]*%(?:re)?load_ext[ \t]+evo_jupyter\b", re.MULTILINE)
_ASKS = re.compile(
    r"^[^#\n]*(?:%evo[ \t]+(?!(?:connect|define|model|api|status|help)\b)|%%evo\b)", re.M
)
_FIRST_MINOR_WITH_IDS = 5


class NotebookFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        # JupyterLab tells a kernel which notebook it belongs to.
        if (running := os.environ.get("JPY_SESSION_NAME")) and Path(running) == path.resolve():
            raise AttachmentError(f"{path.name} is open, and has this kernel. Use `%evo attach`.")
        try:
            self._before = path.read_bytes()
            self._notebook = _parsed(self._before.decode("utf-8-sig"))
            self.code: list[Any] = [c for c in self._notebook.cells if c.cell_type == "code"]
            self._attachments = [cell for cell in self.code if is_attachment(cell.source)]
        except OSError as error:
            raise AttachmentError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            raise AttachmentError(f"{path} is not a notebook: {str(error)[:200]}") from error

    @property
    def attachment(self) -> str | None:
        """The last one, which is the one in force after Run All."""
        return self._attachments[-1].source if self._attachments else None

    def put(self, text: str) -> list[str]:
        """Save it with this attachment, and return what else the user should know."""
        asks, stands = self._first(_ASKS), self._first(MAGIC_LINE)
        is_late = asks is not None and stands is not None and asks < stands
        remarks = ["It stands after a question. Move it up, so that Run All works."] * is_late
        if [cell.source for cell in self._attachments] == [text]:
            return remarks
        if self._attachments:
            kept, *others = self._attachments
            kept.update(source=text, outputs=[], execution_count=None)
            self._notebook.cells = [
                cell for cell in self._notebook.cells if not any(cell is each for each in others)
            ]
        else:
            remarks = self._insert(text)
        try:
            if self.path.read_bytes() != self._before:
                raise AttachmentError(f"{self.path} changed meanwhile. Close it, and attach again.")
            newline = "\r\n" if b"\r\n" in self._before else "\n"
            saved = nbformat.v4.writes(self._notebook)  # type: ignore[no-untyped-call]
            write_whole(self.path, f"{saved}\n", newline=newline)
        except OSError as error:
            raise AttachmentError(f"Cannot write {self.path}: {error.strerror}.") from error
        return remarks

    def _insert(self, text: str) -> list[str]:
        cells, new = self._notebook.cells, [self._cell(text, jupyter={"source_hidden": True})]
        loads, asks = (self._first(pattern) for pattern in (_LOADS, _ASKS))
        if loads is not None and (asks is None or loads < asks):
            cells[loads + 1 : loads + 1] = new
            return []
        # One cell both loads the extension and asks, so there is no room between the two.
        at = asks or 0
        cells[at:at] = [self._cell(_LOAD), *new]
        return [f"A cell with `{_LOAD}` was added before it, so that Run All works."]

    def _first(self, pattern: re.Pattern[str]) -> int | None:
        cells = enumerate(self._notebook.cells)
        return next(
            (at for at, c in cells if c.cell_type == "code" and pattern.search(c.source)), None
        )

    def _cell(self, source: str, **metadata: object) -> Any:
        cell = new_code_cell(source, metadata=metadata)  # type: ignore[no-untyped-call]
        if self._notebook.get("nbformat_minor", 0) < _FIRST_MINOR_WITH_IDS:
            del cell["id"]
        return cell


def _parsed(text: str) -> Any:
    """`nbformat.reads` would also repair cell ids, and nothing but the attachment may change."""
    if json.loads(text).get("nbformat") != 4:
        raise ValueError("it is not in notebook format 4")
    return nbformat.v4.to_notebook_json(json.loads(text))  # type: ignore[no-untyped-call]
