"""How often exploration finds something in tables of pure noise, where it should find nothing.

python benchmarks/exploration_noise.py [TABLES]
"""

import sys
from contextlib import closing
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from evo_jupyter import Evo


def noise(seed: int) -> pd.DataFrame:
    """Every column is drawn apart from the others, from tails both short and long."""
    rng = np.random.default_rng(seed)
    rows, days = rng.choice([40, 150, 600, 4000]), rng.choice([30, 120, 400, 1200])
    started = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.uniform(0, days, rows), "D")
    frame = pd.DataFrame(
        {
            "started_at": started,
            "ended_at": started + pd.to_timedelta(rng.exponential(3, rows), "D"),
            "weight": rng.normal(100, 15, rows),
            "amount": rng.lognormal(3, 1, rows),
            "quantity": rng.poisson(2, rows),
            "refund": rng.exponential(50, rows) * (rng.random(rows) < 0.1),
            "balance": rng.standard_t(3, rows),
        }
    )
    for name, size in {"side": 2, "shift": 3, "team": 6, "site": 12, "desk": 40}.items():
        frame[name] = rng.choice([f"{name} {at}" for at in range(size)], rows)
    return frame


def main(tables: int) -> None:
    false = 0
    for seed in range(tables):
        with TemporaryDirectory() as folder, closing(Evo(folder, model="builtin")) as evo:
            evo.connect(noise(seed), "events")
            findings = evo.explore().findings
        false += bool(findings)
        for finding in findings:
            print(f"seed {seed}: {finding.text}")
    print(f"{false} of {tables} tables of noise gave a finding.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
