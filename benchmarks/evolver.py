"""Runs the builder and the evolution agent once with a model, on generated, cryptic columns.

uv run python benchmarks/evolver.py --model NAME [--api-base URL]
"""

import argparse
import tempfile
from contextlib import closing

import numpy as np
import pandas as pd

from evo_jupyter import Evo

ASKED = (
    "How many large accounts (20 seats or more) are in EMEA?",
    "What is the average number of seats per account by region?",
    "What is our net promoter score?",
)
MRR = "SUM(v2) / 100.0 FROM subs WHERE st IN (1, 2)"
TAUGHT = {
    "What is our MRR?": f"SELECT {MRR}",
    "What is the MRR in APAC?": f"SELECT {MRR} AND rgn = 'APAC'",
    "MRR by region": f"SELECT rgn, {MRR} GROUP BY rgn",
    "How many accounts are there in AMER?": "SELECT COUNT(*) FROM subs WHERE rgn = 'AMER'",
    "What is our net promoter score?": None,
}


def subscriptions() -> pd.DataFrame:
    chance, rows = np.random.default_rng(3), 400
    return pd.DataFrame(
        {
            "acct_id": range(rows),
            "rgn": chance.choice(["EMEA", "APAC", "AMER"], rows),
            "pln": chance.choice(["B", "P", "E"], rows),
            "st": chance.choice([1, 2, 3, 9], rows, p=[0.6, 0.15, 0.15, 0.1]),
            "v1": chance.integers(1000, 90000, rows),
            "v2": chance.integers(1000, 90000, rows),
            "seats": chance.integers(1, 60, rows),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base")
    options, subs = parser.parse_args(), subscriptions()
    with (
        tempfile.TemporaryDirectory() as workspace,
        closing(Evo(workspace, options.model, options.api_base)) as evo,
    ):
        evo.connect(subs, "subs")
        print(evo.build(ASKED))
        for question, sql in TAUGHT.items():
            evo.teach(question, sql, unknown=sql is None)
        print(evo.evolve(model_calls=90, rounds=2))
        print(evo.ask("Which plan has the highest MRR?"))
    print("By pandas:", (subs[subs.st < 3].groupby("pln").v2.sum() / 100).nlargest(1).to_dict())


if __name__ == "__main__":
    main()
