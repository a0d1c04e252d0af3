"""CPU seconds to read each kind of file, and to join a large table to a frame, beside bare tools.

uv run python benchmarks/files.py
"""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.parquet

from evo_jupyter import Evo
from kernel_tools.sources.reading import Conventions
from kernel_tools.sources.reading.files import read_file

ROWS = 1_000_000
CUSTOMERS = 50_000


def orders(rows: int) -> pd.DataFrame:
    random, start = np.random.default_rng(0), pd.Timestamp("2021-01-01")
    return pd.DataFrame(
        {
            "order_id": np.arange(rows),
            "customer_id": random.integers(0, CUSTOMERS, rows),
            "sku": [f"P{number:05d}" for number in random.integers(0, 9000, rows)],
            "region": random.choice(["North", "South", "East", "West"], rows),
            "ordered_at": start + pd.to_timedelta(random.integers(0, 10**8, rows), "s"),
            "quantity": random.integers(1, 20, rows),
            "amount": (random.random(rows) * 1000).round(2),
            "paid": random.random(rows) < 0.5,
        }
    )


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    taken = []
    for _ in range(runs):
        started = time.process_time()
        work()
        taken.append(time.process_time() - started)
    return min(taken)


def time_files(folder: Path, frame: pd.DataFrame) -> None:
    def compare(name: str, bare: Callable[[Path], object]) -> None:
        ours = seconds(lambda: read_file(folder / name, Conventions()))
        theirs = seconds(lambda: bare(folder / name))
        print(f"{name:16} {ours:6.2f} s {theirs:6.2f} s bare {ours / theirs:5.1f}x")

    frame.to_csv(folder / "plain.csv", index=False)
    compare("plain.csv", pyarrow.csv.read_csv)
    frame.to_csv(folder / "quoted.csv", index=False, quoting=1)
    compare("quoted.csv", pyarrow.csv.read_csv)
    european = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}
    frame.to_csv(folder / "european.csv", index=False, **european)
    compare("european.csv", lambda path: pd.read_csv(path, parse_dates=["ordered_at"], **european))
    frame.to_parquet(folder / "a.parquet")
    compare("a.parquet", pyarrow.parquet.read_table)
    frame[: ROWS // 5].to_json(folder / "a.jsonl", orient="records", lines=True, date_format="iso")
    compare("a.jsonl", lambda path: pd.read_json(path, lines=True))
    frame[: ROWS // 20].to_excel(folder / "a.xlsx", index=False)
    compare("a.xlsx", lambda path: pd.read_excel(path, engine="calamine"))


def time_across(folder: Path, frame: pd.DataFrame) -> None:
    segments = np.where(np.arange(CUSTOMERS) % 100, "Retail", "Wholesale")
    customers = pd.DataFrame({"customer_id": np.arange(CUSTOMERS), "segment": segments})
    with closing(sqlite3.connect(folder / "shop.sqlite")) as connection:
        frame.to_sql("orders", connection, index=False)

        def by_hand() -> object:
            rows = pd.read_sql("SELECT customer_id, amount FROM orders", connection)
            return rows.merge(customers).groupby("segment")["amount"].sum()

        print(f"{seconds(by_hand):6.2f} s read_sql of two columns, merge and group")
    with closing(Evo(folder / ".evo", namespace={"customers": customers})) as evo:
        evo.connect(folder / "shop.sqlite")
        print(f"{seconds(evo.build, runs=1):6.2f} s to build, and prove the join")
        for question in [
            "total amount for the Wholesale segment",
            "total amount by segment in March 2022",
            "total amount by segment",
        ]:
            taken = seconds(lambda asked=question: evo.ask(asked), runs=1)
            steps = [step for step in evo.last_answer.trace if step.tool == "execute_sql"]
            print(f"{taken:6.2f} s {question}: {steps[-1].output}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        data = orders(ROWS)
        time_files(Path(scratch), data)
        time_across(Path(scratch), data)
