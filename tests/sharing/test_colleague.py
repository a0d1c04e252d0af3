"""From the author's folder to a colleague's, in real kernels."""

import shutil
import subprocess
import sys

import nbformat
from click.testing import CliRunner
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from evo_jupyter.cli import main
from evo_jupyter.view.bundle import ANSWER_MIME_TYPE
from tests.scripted_model import ScriptedModel, answer

SETUP = "%load_ext evo_jupyter\nimport pandas as pd\norders = pd.read_csv('orders.csv')"
LESSONS = """
%evo define takings = SUM(CASE WHEN status = 'paid' THEN amount END)
%evo teach What is the magic number? = SELECT MIN(amount) FROM orders
"""
QUESTIONS = ["What are the takings?", "What is the magic number?", "What would a cynic quote?"]
RUNNERS = [
    ["jupyter", "execute", "--output=ran", "report.ipynb"],
    ["papermill", "--kernel=python3", "report.ipynb", "ran.ipynb"],
]


def run(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def shown(notebook):
    bundles = (output.get("data", {}) for cell in notebook.cells for output in cell.outputs)
    return [bundle[ANSWER_MIME_TYPE] for bundle in bundles if ANSWER_MIME_TYPE in bundle]


def test_a_colleague_gets_the_same_answers_with_no_model(tmp_path, orders):
    home = tmp_path / "author"
    home.mkdir()
    orders.to_csv(home / "orders.csv", index=False)
    with ScriptedModel(answer("SELECT SUM(amount) - MAX(amount) FROM orders")) as model:
        name_model = f"%evo model {model.name} --api-base {model.api_base}"
        *easy, hard = (f"%%evo\n{question}" for question in QUESTIONS)
        cells = [SETUP, LESSONS, *easy, name_model, hard]
        notebook = new_notebook(cells=list(map(new_code_cell, cells)))
        NotebookClient(notebook, timeout=120, resources={"metadata": {"path": home}}).execute()
    notebook.cells = [cell for cell in notebook.cells if cell.source not in (LESSONS, name_model)]
    nbformat.write(notebook, home / "report.ipynb")
    result = CliRunner().invoke(main, ["attach", str(home / "report.ipynb")])
    assert "1 definition, 1 key entry, 1 saved query" in result.output
    sentences = [view["sentence"] for view in shown(notebook)]
    assert [text.split()[-1].replace(",", "") for text in sentences] == ["7031.", "10.", "70."]

    for runner in RUNNERS:
        away = tmp_path / runner[0]
        shutil.copytree(home, away, ignore=shutil.ignore_patterns(".evo"))
        run(away, *runner)
        views = shown(nbformat.read(away / "ran.ipynb", 4))
        assert [view["sentence"] for view in views] == sentences
        assert all("attached" in str(view["notes"]) for view in views)
        assert not (away / ".evo" / "key.yaml").exists()
