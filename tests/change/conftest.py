import sqlite3
from contextlib import closing

import pytest

from evo_jupyter import Evo
from tests.agent.conftest import own_ports, script
from tests.trade import trade_frames

__all__ = ["own_ports", "script"]


@pytest.fixture(scope="module", params=["frames", "sqlite"])
def trade(request, tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("trade"), trade_frames()
    is_stored = request.param == "sqlite"
    with closing(
        Evo(folder, "builtin", today="2025-04-15", namespace={} if is_stored else frames)
    ) as evo:
        if is_stored:
            with closing(sqlite3.connect(folder / "trade.sqlite")) as connection:
                for name, frame in frames.items():
                    frame.to_sql(name, connection, index=False)
            evo.connect(folder / "trade.sqlite")
        evo.define("margin", "ROUND(100.0 * (1 - SUM(cost) / SUM(revenue)), 2)", table="orders")
        evo.define("profit", "SUM(revenue) - SUM(cost)", table="orders")
        yield evo
