"""Plants a change in random orders, and counts how often a why-question puts it first.

python benchmarks/why.py [--trials 20] [--rows 4000]
"""

import argparse
import tempfile
from collections.abc import Callable
from contextlib import closing
from statistics import median
from time import process_time

import duckdb
import numpy as np
import pandas as pd

from evo_jupyter import Evo

SIZES = {"channel": 3, "category": 8, "store": 40, "coupon": 1000}
CUSTOMER_SIZES = {"country": 6, "tier": 2}
PLANTED_IN = ("channel", "category", "store", "country")

Plant = Callable[[pd.DataFrame, "pd.Series[bool]"], pd.DataFrame]
PLANTS: dict[str, tuple[str, Plant]] = {
    "amounts doubled": (
        "total amount",
        lambda rows, hit: rows.assign(amount=rows.amount * (1 + hit)),
    ),
    "rows vanished": ("number of orders", lambda rows, hit: rows[~hit]),
    "rate of an average": (
        "average amount",
        lambda rows, hit: rows.assign(amount=rows.amount * (1 + hit)),
    ),
    "mix of an average": ("average amount", lambda rows, hit: pd.concat([rows, *[rows[hit]] * 2])),
}


def world(rows: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(seed)

    def labels(sizes: dict[str, int], count: int) -> dict[str, object]:
        return {
            name: pd.Categorical.from_codes(
                random.integers(0, size, count), [f"{name}{n}" for n in range(size)]
            ).astype(str)
            for name, size in sizes.items()
        }

    names = [f"person{n}" for n in range(500)]
    customers = pd.DataFrame(
        {"customer_id": range(500), "name": names, **labels(CUSTOMER_SIZES, 500)}
    )
    orders = {
        "customer_id": random.integers(0, 500, rows),
        "order_date": pd.Timestamp("2025-04-01")
        - pd.to_timedelta(random.integers(1, 60, rows), "D"),
        "amount": random.lognormal(4, 0.5, rows),
    }
    return pd.DataFrame(orders | labels(SIZES, rows)), customers


def trial(kind: str, rows: int, seed: int) -> tuple[bool, float, float]:
    """Whether it was found, and the CPU seconds of the question and of one bare group-by."""
    (orders, customers), (measure, plant) = world(rows, seed), PLANTS[kind]
    dimension = PLANTED_IN[seed % len(PLANTED_IN)]
    is_target = orders.merge(customers, how="left")[dimension] == f"{dimension}1"
    if kind.startswith("mix"):
        orders["amount"] *= 1 + 2 * is_target
    orders = plant(orders, is_target & (orders.order_date >= "2025-03-01"))
    frames = {"orders": orders.reset_index(drop=True), "customers": customers}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Evo(folder, "builtin", today="2025-04-15", namespace=frames)) as evo,
    ):
        evo.ask(measure)
        started = process_time()
        change = evo.ask(f"Why did the {measure} change last month?").change
        asked = process_time()
    bare = process_time()
    duckdb.from_df(orders).aggregate("channel, SUM(amount)").df()
    first = change.contributions[0] if change else None
    is_found = first is not None and (first.dimension, first.value) == (dimension, f"{dimension}1")
    return is_found, asked - started, process_time() - bare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--rows", type=int, default=4000)
    options = parser.parse_args()
    for kind in PLANTS:
        trials = [trial(kind, options.rows, seed) for seed in range(options.trials)]
        found, asked, bare = zip(*trials, strict=True)
        print(
            f"{kind}: first in {sum(found)} of {len(found)}; "
            f"{median(asked):.2f} CPU s, one bare group-by {median(bare):.3f}"
        )


if __name__ == "__main__":
    main()
