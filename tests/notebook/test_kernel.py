"""What a real kernel leaves in a saved notebook."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_notebook

QUICKSTART = Path(__file__).parents[2] / "notebooks" / "quickstart.ipynb"

# Makes `%evo status` last until its progress line has been shown.
SLOW_STATUS = """
%load_ext evo_jupyter
import threading
evo = %evo api
shown = threading.Event()
publisher = get_ipython().display_pub
publish = publisher.publish

def watch(data, **options):
    publish(data, **options)
    if data.get("text/plain") == "Working…":
        shown.set()

def status():
    shown.clear()
    return f"progress shown: {shown.wait(30)}"

publisher.publish, evo.status = watch, status
"""


def execute(notebook, folder):
    return NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()


def test_progress_leaves_nothing_and_an_error_stops_the_run(tmp_path):
    sources = [
        SLOW_STATUS,
        "%evo status",
        "print('mine')\n%evo status",
        "%evo connect gone.csv",
        "1",
    ]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    with pytest.raises(CellExecutionError):
        execute(notebook, tmp_path)

    _, alone, shared, failed, after = (cell.outputs for cell in notebook.cells)
    result = {"text/plain": "progress shown: True"}
    assert [output.data for output in alone] == [result]
    assert shared[0].text == "mine\n"
    assert [output.data for output in shared[1:] if output.data] == [result]
    [[message]] = [output.traceback for output in failed]
    assert "gone.csv" in message
    assert after == []


def test_the_evolution_notebooks_give_the_same_answers(tmp_path):
    def sentences(name):
        (tmp_path / name).mkdir()
        cells = execute(
            nbformat.read(QUICKSTART.with_name(f"{name}.ipynb"), 4), tmp_path / name
        ).cells
        asked = [cell for cell in cells if cell.source.startswith("%%evo\n")]
        return [cell.outputs[-1].data["text/plain"].partition("\n")[0] for cell in asked]

    first, *learnt, last = sentences("evolution")
    assert [each.startswith("I don't know") for each in (first, *learnt, last)] == [1, 0, 0, 0, 1]
    assert "Leeds" in learnt[0]
    assert sentences("evolved") == learnt


def test_the_quickstart_tells_the_same_story_twice_and_exports(tmp_path):
    for _ in range(2):
        notebook = execute(nbformat.read(QUICKSTART, as_version=4), tmp_path)
        html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
        assert html.count(">No answer<") == 1
        assert html.count(">SQL</summary>") == 5
