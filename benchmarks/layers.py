"""Shows, with no model, an accepted and a rejected patch to each layer.

uv run python benchmarks/layers.py

Each case is taught on generated data and evolved. Then a question that was never taught is asked.
"""

import tempfile
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo_jupyter import Evo
from evo_jupyter.evolution.grading.expected import expected_of
from evo_jupyter.evolution.grading.verdict import grade

PAID = "SELECT SUM(amt) FROM txn WHERE st = 'P'"
ABOVE = "SELECT MAX(amt) - (SELECT MIN(amt) FROM txn) FROM txn WHERE loc = '{}'"
FLOOR = "How far above the floor does {} get?"


class Case(NamedTuple):
    taught: dict[str, str | None]
    untaught: tuple[str, str]


CONTENT = Case(
    {"Total takings": PAID, "Takings in Leeds": f"{PAID} AND loc = 'Leeds'"},
    ("Takings in York", f"{PAID} AND loc = 'York'"),
)
TOOL = Case(
    {FLOOR.format(place): ABOVE.format(place) for place in ("Leeds", "Hull")},
    (FLOOR.format("York"), ABOVE.format("York")),
)
SCHEMA = Case(
    {
        "What is the typical amt?": "SELECT AVG(amt) FROM txn",
        "Typical qty in Hull": "SELECT AVG(qty) FROM txn WHERE loc = 'Hull'",
    },
    ("Typical amt in York", "SELECT AVG(amt) FROM txn WHERE loc = 'York'"),
)
# With one of these taught as having no answer, the same patch would turn a refusal into a guess.
UNKNOWN = ("Takings in Bath", FLOOR.format("Bath"), "Typical amt in Bath")


def till() -> pd.DataFrame:
    chance, rows = np.random.default_rng(0), 500
    return pd.DataFrame(
        {
            "loc": chance.choice(["Leeds", "York", "Hull", "Bath"], rows),
            "st": chance.choice(["P", "V"], rows),
            "amt": chance.gamma(3, 12, rows).round(2),
            "qty": chance.integers(1, 9, rows),
        }
    )


def outcome(evo: Evo, question: str, sql: str) -> str:
    with evo._toolbox() as box:
        expected = expected_of(sql, box)
    return grade(evo.ask(question), expected).outcome.label


def show(case: Case) -> None:
    with tempfile.TemporaryDirectory() as workspace, closing(Evo(workspace, "builtin")) as evo:
        evo.connect(till(), "txn")
        for question, sql in case.taught.items():
            evo.teach(question, sql, unknown=sql is None)
        before = outcome(evo, *case.untaught)
        for each in evo.evolve().decisions:
            print(f"{each.patch.layer:<8}{each.status:<9}{each.patch.summary}. {each.reason}")
        print(f"{'':<17}“{case.untaught[0]}” was {before}, and is {outcome(evo, *case.untaught)}.")


if __name__ == "__main__":
    for case, unknown in zip((CONTENT, TOOL, SCHEMA), UNKNOWN, strict=True):
        show(case)
        show(case._replace(taught=case.taught | {unknown: None}))
