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
    assert not unused.intersection(printed.split())
