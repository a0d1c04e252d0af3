"""uv run python -m benchmarks.speed [PART]... [--rounds N] [--no-peers]"""

import argparse
import os
import platform
from pathlib import Path

import psutil

from benchmarks.speed.features import features
from benchmarks.speed.growth import growth, terms
from benchmarks.speed.large import rows, tables, wide
from benchmarks.speed.report import Options
from benchmarks.speed.session import rerun, session
from benchmarks.speed.sources import sources

PARTS = {
    part.__name__: part
    for part in (session, rerun, rows, wide, tables, terms, growth, features, sources)
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=3, help="new kernels for each figure")
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path.home() / ".cache" / "evo-jupyter-peers",
        help="the folder in which uv makes the peers' environments",
    )
    parser.add_argument("--no-peers", action="store_const", const=None, dest="peers")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}")
    if given.peers:
        given.peers.mkdir(parents=True, exist_ok=True)
    print(f"Python {platform.python_version()} on {os.cpu_count()} cores")
    for name in given.parts or PARTS:
        PARTS[name](Options(given.rounds, given.peers and given.peers.resolve()))
        print(f"\nLoad average: {psutil.getloadavg()[0]:.1f}", flush=True)


if __name__ == "__main__":
    main()
