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
