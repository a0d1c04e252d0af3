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
from tests.trade import trade_frames


def variables_for(page):
    return _SET_UP.get(page, _shop)()


def _shop():
    return trade_frames(rows=900)


def _shop_up_to_today():
    frames = _shop()
    orders = frames["orders"]
    orders["order_date"] += pd.Timestamp(date.today()) - orders["order_date"].max()
    return frames


def _sales():
    return pd.DataFrame({"area": ["North", "South"], "amount": [10, 20]})


def _write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def _files():
    for year in (2024, 2025):
        _write(f"exports/sales_{year}.csv", "region,amount\nNorth,10\nSouth,20\n")
    _write("exports/March orders.csv", "day;revenue\n01/03/2025;1,5\n")
    _write("handbook/keys.md", "# Keys\n\nWe rotate keys every month, from the vault's page.\n")
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        _shop()["orders"].to_sql("orders", connection, index=False)
    return {}


def _warehouse():
    with closing(duckdb.connect("warehouse.duckdb")) as connection:
        connection.execute(NURSERY)
    shutil.copytree(Path(__file__).parents[1] / "exchange" / "project", "analytics")
    return {"duckdb": duckdb}


_SET_UP = {
    "README": _shop_up_to_today,
    "evolution": lambda: _shop() | {"txn": txn()},
    "getting-started": _files,
    "magics": _files,
    "questions": lambda: _shop() | {"raw": _sales(), "clean": _sales()[:1]},
    "sharing": lambda: _shop() | _warehouse(),
    "signals": lambda: _shop() | {"sales": _sales(), "sales_2024": _sales()},
    "sources": lambda: _files() | _warehouse(),
}
