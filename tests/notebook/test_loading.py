import subprocess
import sys

import pytest

HEAVY = {"pandas", "numpy", "pyarrow", "pydantic", "duckdb", "kuzu", "sqlglot", "litellm"}

LOAD_EXT = """
from IPython import InteractiveShell
InteractiveShell.instance().run_cell("%load_ext evo_jupyter\\n%evo help").raise_error()
"""
CLI_HELP = """
from evo_jupyter.cli import main
main(["ask", "--help"], standalone_mode=False)
"""


@pytest.mark.parametrize("code", [LOAD_EXT, CLI_HELP], ids=["load_ext", "help"])
def test_starting_imports_nothing_heavy_and_writes_nothing(code, tmp_path):
    folder = tmp_path / "empty"
    folder.mkdir()
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    printed = subprocess.check_output(command, cwd=folder, text=True)
    modules = set(printed.splitlines()[-1].split())
    assert "evo_jupyter" in modules
    assert not modules & HEAVY
    assert not list(folder.iterdir())


FIRST_ANSWER = """
import gc, sys
import pandas as pd
from evo_jupyter import Evo
sales = pd.DataFrame({"region": ["North", "South"], "amount": [1, 2]})
assert len(Evo(namespace={"sales": sales}).ask("Total amount by region").df) == 2
assert gc.isenabled() and not gc.get_freeze_count()
print(*sys.modules)
"""


def test_a_first_answer_imports_no_library_that_it_does_not_use(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", FIRST_ANSWER], cwd=tmp_path, text=True)
    unused = {"altair", "filelock", "ipywidgets", "litellm", "mcp", "polars", "sqlalchemy", "yaml"}
    unused |= {"chardet", "rapidfuzz", "python_calamine", "pyarrow.csv", "pyarrow.parquet"}
    unused |= {"kernel_tools.sources.reading.files", "kernel_tools.sources.documents.reader"}
    assert not unused.intersection(printed.split())
    sharing = {name for name in printed.split() if name.startswith("evo_jupyter.sharing.")}
    assert sharing == {"evo_jupyter.sharing.methods", "evo_jupyter.sharing.unborrowed"}


LATE_ANSWER = """
import threading
import pandas as pd
from evo_jupyter import Evo
def ask():
    threading.main_thread().join()
    print(Evo(namespace={"sales": pd.DataFrame({"amount": [1, 2]})}).ask("Total amount").text)
threading.Thread(target=ask).start()
"""


def test_a_thread_that_outlives_the_main_one_is_answered(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", LATE_ANSWER], cwd=tmp_path, text=True)
    assert printed == "Total amount: 3.\n"


ONE_CELL = """
import pandas as pd
from IPython import InteractiveShell
shell = InteractiveShell.instance()
shell.user_ns["sales"] = pd.DataFrame({"amount": [1, 2], "cost": [3, 4]})
cell = "%load_ext evo_jupyter\\nfirst = %evo total cost?\\n%evo what is the total amount?"
last = shell.run_cell(cell, store_history=True).result
print(shell.user_ns["first"].text, last.text, shell.find_line_magic("pinfo").__name__)
"""


def test_the_cell_that_loads_the_extension_may_ask(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    printed = subprocess.check_output([sys.executable, "-c", ONE_CELL], cwd=tmp_path, text=True)
    assert printed.splitlines()[-1] == "Total cost: 7. Total amount: 3. pinfo"
