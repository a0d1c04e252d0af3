"""What the magics of one kernel share."""

import re
import sys
from functools import cached_property
from typing import TYPE_CHECKING

from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell

from evo_jupyter.notebook.cell_line import CellLine
from evo_jupyter.notebook.comm import Frontends
from evo_jupyter.notebook.progress import Progress, TerminalLine, TransientLine

if TYPE_CHECKING:
    from evo_jupyter.evo import Evo

_LONE_MAGIC = re.compile(r"%%evo\b.*|%evo\b[^\n]*", re.DOTALL)


class Session:
    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self.progress = Progress()
        self._run: ExecutionInfo | None = None
        shell.events.register("post_run_cell", self._leave_cell)
        self._offered: set[str] = set()
        self._frontends = Frontends(self)

    @property
    def has_frontend(self) -> bool:
        """Whether the JupyterLab extension is connected to this kernel."""
        return self._frontends.any_open

    @cached_property
    def evo(self) -> "Evo":
        from evo_jupyter import Evo

        return Evo(
            namespace=self.shell.user_ns, progress=self.progress, running_cell=lambda: self._run
        )

    def offer_cell(self, source: str) -> None:
        """Once, and only to a notebook: a terminal would put it at the prompt."""
        if source not in self._offered and getattr(self.shell, "kernel", None):
            self._offered.add(source)
            self.shell.set_next_input(source)

    def note_cell(self, info: ExecutionInfo) -> None:
        self._run = info

    def _leave_cell(self, _: object) -> None:
        """What a button asks belongs to no cell."""
        self._run = None

    def progress_line(self) -> TransientLine:
        if getattr(self.shell, "kernel", None) is None:
            return TerminalLine(sys.stderr)
        cell = (self._run and self._run.raw_cell) or ""
        owns_cell = _LONE_MAGIC.fullmatch(cell.strip()) is not None
        return CellLine(self.shell.display_pub, owns_cell=owns_cell)
