"""Times evo-jupyter in a real kernel, beside bare pandas + DuckDB in the same run.

uv run python benchmarks/speed.py [--rounds 5]
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

from jupyter_client.manager import start_new_kernel

MAKE_DATA = """
import numpy as np, pandas as pd
_random = np.random.default_rng(0)
customers = pd.DataFrame({{
    "customer_id": range(200), "country": _random.choice(["Chile", "Kenya", "Nepal"], 200)}})
orders = pd.DataFrame({{
    "order_id": range({rows}),
    "customer_id": _random.integers(0, 200, {rows}),
    "order_date": pd.to_datetime(_random.integers(19_700, 20_400, {rows}), unit="D"),
    "amount": _random.uniform(1, 99, {rows}).round(2)}})
for _n in range({tables} - 2):
    globals()[f"other_{{_n}}"] = pd.DataFrame({{f"{{c}}{{_n}}": range(50) for c in "abcdefgh"}})
"""
QUESTION = "%%evo -o _answer\nWhat is the total amount by country for orders with amount above {0}?"
BARE_QUERY = (
    'duckdb.sql("SELECT country, SUM(amount) FROM orders JOIN customers USING (customer_id) '
    'WHERE amount > {0} GROUP BY 1 ORDER BY 2 DESC").df()'
)
WARM_QUESTIONS = 7


@dataclass(frozen=True)
class Contender:
    load: str
    cell: str
    check: str = ""


BARE = Contender("import pandas, duckdb", BARE_QUERY)
EVO = Contender("%load_ext evo_jupyter", QUESTION, "assert len(_answer.df) == 3")
SIZES = {"5 tables": (5_000, 5), "200 tables": (5_000, 200), "5M rows": (5_000_000, 2)}


def timings(contender: Contender, rows: int, tables: int) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        started = perf_counter()
        manager, client = start_new_kernel(
            cwd=folder, env=os.environ | {"EVO_MODEL": "builtin"}, stderr=subprocess.DEVNULL
        )

        def seconds(code: str) -> float:
            before = perf_counter()
            reply = client.execute_interactive(code, output_hook=lambda _: None)["content"]
            if reply["status"] != "ok":
                raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
            return perf_counter() - before

        try:
            yield "load", seconds(contender.load)
            seconds(MAKE_DATA.format(rows=rows, tables=tables))
            seconds(contender.cell.format(1))
            yield "new kernel to first answer", perf_counter() - started
            # Each is a new question, so that nothing can be replayed.
            warm = [seconds(contender.cell.format(n + 2)) for n in range(WARM_QUESTIONS)]
            yield "warm answer", statistics.median(warm)
            seconds(contender.check)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    print("| Data | Work | Bare, ms | evo-jupyter, ms | Ratio |\n|---|---|--:|--:|--:|")
    for size, (rows, tables) in SIZES.items():
        taken: dict[str, dict[Contender, list[float]]] = defaultdict(lambda: defaultdict(list))
        for contender in (BARE, EVO) * rounds:
            for work, spent in timings(contender, rows, tables):
                taken[work][contender].append(spent)
        for work, by_contender in taken.items():
            bare, evo = (1000 * statistics.median(by_contender[each]) for each in (BARE, EVO))
            print(f"| {size} | {work} | {bare:,.0f} | {evo:,.0f} | {evo / bare:.2f} |")


if __name__ == "__main__":
    main()
