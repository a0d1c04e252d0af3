from contextlib import closing

import pytest

from evo_jupyter import Evo
from tests.agent.conftest import own_ports, script
from tests.notebook.conftest import shell
from tests.trade import trade_frames

__all__ = ["own_ports", "script", "shell"]


@pytest.fixture(scope="module")
def trade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trade")
    with closing(Evo(folder, "builtin", today="2025-04-15", namespace=trade_frames())) as evo:
        yield evo
