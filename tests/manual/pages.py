"""The frames and files that each page's examples speak of. Files go in the current folder."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd

from tests.evolution.tills import txn
from tests.exchange.conftest import NURSERY
from tests.exploration.tickets import tickets
from tests.trade import trade_frames


def variables_for(page, evo):
    return _SPECIAL.get(page, lambda _: _shop())(evo)


def _shop():
    """Up to today, so that "last month" has rows."""
    frames = trade_frames(rows=900)
    orders = frames["orders"]
    orders["order_date"] += pd.Timestamp(date.today()) - orders["order_date"].max()
    orders["status"] = orders["status"].replace({"cancelled": "paid"})
    return frames | {"orders": orders.assign(amount=orders["revenue"], refund=1)}


def _sales():
    return pd.DataFrame({"region": ["North", "South"], "amount": [10, 20]})


def _write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def _asked_once(evo, variables):
    for name, frame in variables.items():
        evo.connect(frame, name)
    evo.ask("How many orders were there?")
    return {}


def _documents(_):
    _write("handbook/keys.md", "# Keys\n\nWe rotate keys every month, from the vault's page.\n")
    return {}


def _warehouse(_):
    with closing(duckdb.connect("warehouse.duckdb")) as connection:
        connection.execute(NURSERY)
    shutil.copytree(Path(__file__).parents[1] / "exchange" / "project", "analytics")
    return {"duckdb": duckdb}


def _files(_):
    for year in (2024, 2025):
        _write(f"exports/sales_{year}.csv", _sales().to_csv(index=False))
    return {}


def _magics(evo):
    _write(
        "exports/March orders.csv", "day;revenue;refund;amount;status\n01/03/2025;1,5;0;2;paid\n"
    )
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        pd.DataFrame({"product": ["Kettle"]}).to_sql("products", connection, index=False)
    _asked_once(evo, {"orders": _shop()["orders"], "regions": pd.DataFrame({"takings": [1, 2]})})
    for name in ("revenue by region", "regional revenue"):
        evo.define(name, "SUM(takings)")
    return {"frame": _sales(), "sales_2024": _sales()}


def _ontology(_):
    items = {"product_id": [1, 2, 1], "price": [5, 6, 7], "quantity": [1, 2, 3]}
    return {
        "order_items": pd.DataFrame(items),
        "products": pd.DataFrame({"product_id": [1, 2], "cost": [2, 3]}),
        "orders": _shop()["orders"][["order_id", "status", "amount"]],
    }


_SPECIAL = {
    "answer-key": lambda evo: _asked_once(evo, _shop()),
    "documents": _documents,
    "evolution": lambda _: {"txn": txn()},
    "exchange": _warehouse,
    "exploration": lambda _: {"incidents": tickets(rows=200)},
    "files": _files,
    "follow-ups": lambda _: trade_frames(rows=900),
    "magics": _magics,
    "ontology": _ontology,
    "replay": lambda _: {"raw": _sales(), "clean": _sales()[:1]},
    "signals": lambda _: {"sales": _sales()},
    "sources": _warehouse,
    "superseded": lambda _: {"sales": _sales(), "sales_2024": _sales()},
    "widgets": lambda _: {"commits": pd.DataFrame({"author": ["Ann", "Bo", "Ann"]})},
}
