"""What is proven about a column outlasts an edit to another, and never one to itself."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.sources.arrow import ArrowEngine

ROWS = 60_000
QUESTION = "total amount by country"


@pytest.fixture
def frames():
    orders = {
        "order_id": np.arange(ROWS),
        "customer_id": np.arange(ROWS) % 2,
        "order_date": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) % 90, "D"),
        "amount": np.ones(ROWS),
    }
    customers = {"customer_id": [0, 1], "country": ["Chile", "Nepal"]}
    return {"orders": pd.DataFrame(orders), "customers": pd.DataFrame(customers)}


@pytest.fixture
def evo(frames, tmp_path):
    evo = Evo(tmp_path / ".evo", namespace=frames, today="2024-06-01")
    assert evo.ask(QUESTION).df.iloc[:, 1].tolist() == [ROWS / 2] * 2
    yield evo
    evo.close()


def test_a_new_column_costs_no_query_but_the_answer(evo, frames, monkeypatch):
    ran, fetch = [], ArrowEngine.fetch
    monkeypatch.setattr(ArrowEngine, "fetch", lambda *given: ran.append(given[1]) or fetch(*given))
    frames["orders"] = frames["orders"].assign(fee=2.0)
    answer = evo.ask(QUESTION)
    assert [sql for sql in ran if "orders" in sql] == [answer.sql]


def test_an_edited_column_is_proven_again(evo, frames):
    orders, last = frames["orders"], ROWS - 1
    orders.loc[last, "order_date"] = pd.Timestamp("2024-05-30")
    assert str(evo.ask(QUESTION).freshness.as_of) == "2024-05-30"
    orders.loc[last, "customer_id"] = 7
    answer = evo.ask(QUESTION)
    assert any("with no customer" in note for note in answer.notes)
    assert any("has changed" in note for note in answer.notes)
    orders.loc[last, "order_id"] = 0
    assert any("order_id no longer identifies" in note for note in evo.ask(QUESTION).notes)


def test_a_large_frame_is_freed_once_its_name_is_rebound(evo, frames):
    frames["orders"] = pd.concat([frames["orders"]] * 10)
    evo.ask(QUESTION)
    old = weakref.ref(frames["orders"])
    gc.disable()
    try:
        frames["orders"] = frames["orders"].head()
        evo.ask(QUESTION)
        assert old() is None
    finally:
        gc.enable()
