"""uv run python -m benchmarks.speed.real QUESTIONS.jsonl

Other people's questions, in the format of `accuracy.py`. A database's tables become DataFrames in
one kernel, and each question is asked once. The bare cell then runs the answer's own SQL.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import quantiles

from benchmarks.speed.contenders import BARE, EVO
from benchmarks.speed.kernel import new_kernel
from benchmarks.speed.report import amount, heading, row

_AS_FRAMES = """
import sqlite3
_database = sqlite3.connect({address!r}, uri=True)
for (_name,) in _database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
    globals()[_name] = pandas.read_sql(f'SELECT * FROM "{{_name}}"', _database)
"""


def main(questions: Path) -> None:
    asked = defaultdict(list)
    for line in questions.read_text().splitlines():
        entry = json.loads(line)
        asked[questions.parent / entry["db"]].append(entry["question"])
    taken = [pair for database, each in asked.items() for pair in _timed(database, each)]
    heading(f"{len(taken)} answered questions", "", "evo-jupyter", "Bare", "Ratio")
    columns = [*zip(*taken, strict=True), [ours / bare for ours, bare in taken]]
    for name, tenth in {"Median": 4, "Nine in ten are within": 8}.items():
        ours, bare, ratio = (quantiles(column, n=10)[tenth] for column in columns)
        row(name, amount(ours), amount(bare), f"{ratio:.2g}")


def _timed(database: Path, questions: list[str]) -> Iterator[tuple[float, float]]:
    """Without the first question, which builds the ontology."""
    with new_kernel() as kernel:
        kernel.run(f"{BARE.load}\n{EVO.load}\nduckdb.sql('SELECT 1').df()")
        kernel.run(_AS_FRAMES.format(address=f"{database.resolve().as_uri()}?immutable=1"))
        for number, question in enumerate(questions):
            ours = kernel.run(EVO.cell.format(words=question))
            if number and kernel.value("_result.status") == "answered":
                # To bare DuckDB, a frame's dates that are stored as text stay text.
                with suppress(RuntimeError):
                    yield ours, kernel.run("duckdb.sql(_result.sql).df()")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
