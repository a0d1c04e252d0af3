"""Reads and writes a closed notebook, as the JSON that it is.

`nbformat` would also repair cell ids, and takes longer to import than a question takes to answer.
"""

import json
import os
import re
from pathlib import Path
from typing import Any
from uuid import uuid4

from evo_jupyter.sharing.cell import MAGIC_LINE, is_attachment
from evo_jupyter.sharing.contents import AttachmentError
from evo_jupyter.whole_file import write_whole

_LOAD = "%load_ext evo_jupyter"
_LOADS = re.compile(r"^[ \t]*%(?:re)?load_ext[ \t]+evo_jupyter\b", re.MULTILINE)
_ASKS = re.compile(
    r"^[^#\n]*(?:%evo[ \t]+(?!(?:connect|define|model|api|status|help)\b)|%%evo\b)", re.M
)
_FIRST_MINOR_WITH_IDS = 5

Cell = dict[str, Any]


class NotebookFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        # JupyterLab tells a kernel which notebook it belongs to.
        if (running := os.environ.get("JPY_SESSION_NAME")) and Path(running) == path.resolve():
            raise AttachmentError(f"{path.name} is open, and has this kernel. Use `%evo attach`.")
        try:
            self._before = path.read_bytes()
            self._notebook = json.loads(self._before.decode("utf-8-sig"))
            if self._notebook.get("nbformat") != 4:
                raise ValueError("it is not in notebook format 4")
            self._has_ids = self._notebook.get("nbformat_minor", 0) >= _FIRST_MINOR_WITH_IDS
            self._cells: list[Cell] = self._notebook["cells"]
            if not isinstance(self._cells, list):
                raise ValueError("its cells are not a list")
            self.code = [cell for cell in self._cells if cell["cell_type"] == "code"]
            self._attachments = [cell for cell in self.code if is_attachment(source_of(cell))]
        except OSError as error:
            raise AttachmentError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, KeyError, AttributeError, TypeError, RecursionError) as error:
            raise AttachmentError(f"{path} is not a notebook: {str(error)[:200]}") from error

    @property
    def attachment(self) -> str | None:
        """The last one, which is the one in force after Run All."""
        return source_of(self._attachments[-1]) if self._attachments else None

    def put(self, text: str) -> list[str]:
        """Save it with this attachment, and return what else the user should know."""
        asks, stands = self._first(_ASKS), self._first(MAGIC_LINE)
        is_late = asks is not None and stands is not None and asks < stands
        remarks = ["It stands after a question. Move it up, so that Run All works."] * is_late
        if [*map(source_of, self._attachments)] == [text]:
            return remarks
        if self._attachments:
            kept, *others = self._attachments
            kept.update(source=_lines(text), outputs=[], execution_count=None)
            self._cells[:] = [c for c in self._cells if not any(c is each for each in others)]
        else:
            remarks = self._insert(text)
        try:
            if self.path.read_bytes() != self._before:
                raise AttachmentError(f"{self.path} changed meanwhile. Close it, and attach again.")
            newline = "\r\n" if b"\r\n" in self._before else "\n"
            saved = json.dumps(self._notebook, ensure_ascii=False, indent=1)
            # Half of an emoji in an output cannot be encoded, and JSON has an escape for it.
            saved = saved.encode(errors="backslashreplace").decode()
            write_whole(self.path, f"{saved}\n", newline=newline)
        except OSError as error:
            raise AttachmentError(f"Cannot write {self.path}: {error.strerror}.") from error
        return remarks

    def _insert(self, text: str) -> list[str]:
        cells, new = self._cells, [self._cell(text, jupyter={"source_hidden": True})]
        loads, asks = (self._first(pattern) for pattern in (_LOADS, _ASKS))
        if loads is not None and (asks is None or loads < asks):
            cells[loads + 1 : loads + 1] = new
            return []
        # One cell both loads the extension and asks, so there is no room between the two.
        at = asks or 0
        cells[at:at] = [self._cell(_LOAD), *new]
        return [f"A cell with `{_LOAD}` was added before it, so that Run All works."]

    def _first(self, pattern: re.Pattern[str]) -> int | None:
        code = ((at, cell) for at, cell in enumerate(self._cells) if cell["cell_type"] == "code")
        return next((at for at, cell in code if pattern.search(source_of(cell))), None)

    def _cell(self, source: str, **metadata: object) -> Cell:
        """With its fields in the order in which Jupyter saves them."""
        return {
            "cell_type": "code",
            "execution_count": None,
            **({"id": uuid4().hex[:8]} if self._has_ids else {}),
            "metadata": metadata,
            "outputs": [],
            "source": _lines(source),
        }


def source_of(cell: Cell) -> str:
    """It is saved as a list of lines, or as one text."""
    return "".join(cell["source"])


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)
