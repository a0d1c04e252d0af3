"""A process killed while it attaches, and attachments past the size limit."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from evo_jupyter import EvoError
from evo_jupyter.sharing import cell

# Each fork attaches to a copy of its own, and is killed two lines later than the fork before it.
KILLER = """
import itertools, os, shutil, signal, sys
import nbformat
from evo_jupyter.evo import Evo
from evo_jupyter.sharing import notebook_file, notebook_sources

for point in itertools.count(0, 2):
    shutil.copy("report.ipynb", copy := f"copy-{point:03}.ipynb")
    if not os.fork():
        lines = itertools.count()

        def trace(frame, event, _):
            if event == "line" and next(lines) == point:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace if frame.f_code.co_name == "write_whole" else None

        evo = Evo(sys.argv[1])
        evo.connect("orders.parquet")
        sys.settrace(trace)
        evo.attach(copy, all_sources=True)
        os._exit(0)
    if not os.WIFSIGNALED(status := os.wait()[1]):
        sys.exit(os.WEXITSTATUS(status))
"""


@pytest.fixture
def notebook():
    cells = [new_code_cell("%load_ext evo_jupyter"), new_code_cell("%%evo\nWhat are the takings?")]
    nbformat.write(new_notebook(cells=cells), "report.ipynb")
    return Path("report.ipynb")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork and SIGKILL.")
def test_kill_9_leaves_the_old_notebook_or_the_new_one(author, orders, notebook):
    orders.to_parquet("orders.parquet")
    author.attach(notebook, all_sources=True)
    old = json.loads(notebook.read_text())
    author.define("peak", "MAX(amount)")
    history = author.history()
    subprocess.run([sys.executable, "-c", KILLER, author.workspace], check=True, timeout=300)

    *killed, new = (json.loads(copy.read_text()) for copy in sorted(Path().glob("copy-*.ipynb")))
    assert "peak" in str(new) and "peak" not in str(old)
    assert all(each in (old, new) for each in killed) and old in killed and new in killed
    assert author.history() == history
    author.attach("copy-006.ipynb", all_sources=True)
    assert json.loads(Path("copy-006.ipynb").read_text()) == new


def test_no_attachment_is_made_that_could_not_be_read(author, notebook, monkeypatch):
    before, size = notebook.read_bytes(), len(author.attachment().cell.encode())
    monkeypatch.setattr(cell, "MAX_BYTES", size)
    assert cell.read_text(author.attachment().cell).definitions
    monkeypatch.setattr(cell, "MAX_BYTES", size - 1)
    for attempt in (author.attachment, lambda: author.attach(notebook, all_sources=True)):
        with pytest.raises(EvoError, match=r"too large.*Attach fewer sources"):
            attempt()
    assert notebook.read_bytes() == before


def test_a_huge_file_is_refused_unread(reader):
    with Path("huge.evo.json").open("wb") as file:
        # A hole, so it takes no room. No machine could hold it in memory.
        file.truncate(2**40 if sys.platform == "linux" else 2**23)
    with pytest.raises(EvoError, match="too large: the limit is 4 MB"):
        reader.load("huge.evo.json")
