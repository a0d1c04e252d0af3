"""What a chart adds to a warm answer, in CPU time, and to a saved notebook.

python benchmarks/charts.py
"""

import json
from collections.abc import Callable
from contextlib import closing
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

from evo_jupyter import Answer, Evo
from evo_jupyter.charts.request import ChartRequest

QUESTIONS = (
    "Total cost by team",
    "Total cost by month",
    "Total cost by month and team",
    "Total cost by team as a pie chart",
    "Total cost by day",
)
RUNS = 31


def milliseconds(work: Callable[[], object]) -> float:
    spent = []
    for _ in range(RUNS):
        started = process_time()
        work()
        spent.append(process_time() - started)
    return 1000 * median(spent)


def kilobytes(answer: Answer) -> float:
    return len(json.dumps(answer._repr_mimebundle_())) / 1000


def main() -> None:
    rng, rows = np.random.default_rng(0), 10_000
    days = rng.choice(pd.date_range("2023-01-01", "2024-12-31"), rows)
    teams = rng.choice(list("ABCDE"), rows)
    costs = pd.DataFrame(
        {"paid_on": days, "team": teams, "cost": rng.uniform(1, 99, rows).round(2)}
    )
    print(
        "| Question | Rows | Answer and table, ms | Chart, ms | Chart, kB |\n|---|---|---|---|---|"
    )
    with TemporaryDirectory() as folder, closing(Evo(folder, model="builtin")) as evo:
        evo.connect(costs, "costs")
        for question in QUESTIONS:
            drawn = evo.ask(question)
            plain = drawn.model_copy(update={"chart_request": ChartRequest(kind="none")})
            asking = milliseconds(partial(evo.ask, question))
            with_chart, without = (milliseconds(each._repr_mimebundle_) for each in (drawn, plain))
            print(
                f"| {question} | {len(drawn.df)} | {asking + without:.0f} "
                f"| {with_chart - without:.1f} | {kilobytes(drawn) - kilobytes(plain):.0f} |"
            )


if __name__ == "__main__":
    main()
