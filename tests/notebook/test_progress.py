import io
import queue

import pytest

from evo_jupyter.notebook import progress as progress_module
from evo_jupyter.notebook.progress import Progress, TerminalLine


class RecordedLine(queue.Queue):
    def show(self, text):
        self.put(text)

    def erase(self):
        self.put(None)


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress_module, "QUIET_SECONDS", 600)
    progress, line = Progress(), RecordedLine()
    with progress.shown_on(line):
        progress("Reading orders")
    assert line.empty()


def test_slow_work_shows_without_a_callback_and_is_erased_on_failure():
    progress, line = Progress(), RecordedLine()
    with pytest.raises(ZeroDivisionError), progress.shown_on(line):
        assert line.get(timeout=30) == "Working…"
        progress("Reading \x1b")
        assert line.get(timeout=30) == r"Reading \x1b…"
        raise ZeroDivisionError
    assert line.get_nowait() is None


def test_a_pipe_gets_no_progress():
    pipe = io.StringIO()
    TerminalLine(pipe).show("Working…")
    assert pipe.getvalue() == ""
