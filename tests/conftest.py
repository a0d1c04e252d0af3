import os
import signal
import sqlite3
from contextlib import closing

import pytest

from evo_jupyter import Evo
from tests.servers.fixtures import make_mariadb, make_postgres, spark  # noqa: F401


@pytest.fixture(autouse=True)
def _own_folder_and_no_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("EVO_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def make_evo(tmp_path):
    """`make_evo(orders=frame)`: an Evo with those frames, on this test's workspace."""
    made = []

    def make(*sources, options=None, **frames):
        evo = Evo(tmp_path / ".evo", **{"today": "2025-04-15", **(options or {})})
        made.append(evo)
        for source in sources:
            evo.connect(source)
        for name, frame in frames.items():
            evo.connect(frame, name)
        return evo

    yield make
    for evo in made:
        evo.close()


@pytest.fixture
def make_sqlite(tmp_path):
    def make(script, name="data.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return make


@pytest.fixture(scope="session", autouse=True)
def stop_button():
    """A shell starts a background job deaf to it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
