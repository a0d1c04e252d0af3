from unittest.mock import create_autospec

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from evo_jupyter import Evo


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.run_line_magic("load_ext", "evo_jupyter")
    shell.user_ns["orders"] = pd.DataFrame(
        {"region": ["North", "South", "North"], "revenue": [10, 20, 12], "unit_cost": [1, 2, 3]}
    )
    yield shell
    shell.run_line_magic("evo", "api").close()
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


@pytest.fixture
def spy(shell):
    """Stands in for the notebook's Evo, to see exactly what a line passes on."""
    session = shell.magics_manager.registry["EvoMagics"].session
    session.evo = create_autospec(Evo, instance=True)
    return session.evo
