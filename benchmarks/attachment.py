"""The CPU time of the first question, under an attachment of many definitions.

uv run python benchmarks/attachment.py [DEFINITIONS]
"""

import json
import sys
import tempfile
from contextlib import closing
from time import process_time

import pandas as pd

from evo_jupyter import Evo

ORDERS = pd.DataFrame({"amount": [n % 97 for n in range(2000)], "status": ["paid", "open"] * 1000})


def definition(number: int) -> dict[str, str]:
    condition = f"amount > {number % 90}"
    kind, sql = (
        ("metric", f"SUM(CASE WHEN {condition} THEN amount * {number} END)")
        if number % 3
        else ("filter", f"{condition} AND status = 'paid'")
    )
    return {"name": f"figure {number}", "kind": kind, "table": "orders", "sql": sql}


def first_question(count: int) -> float:
    definitions = [definition(number) for number in range(1, count + 1)]
    cell = {"format": 1, "tables": {"orders": list(ORDERS)}, "definitions": definitions}
    with tempfile.TemporaryDirectory() as workspace, closing(Evo(workspace, "builtin")) as evo:
        evo.connect(ORDERS, "orders")
        evo.use_attachment(json.dumps(cell))
        started = process_time()
        assert evo.ask("What is figure 1?").status == "answered"
        return process_time() - started


if __name__ == "__main__":
    first_question(1)  # The imports are not timed.
    for count in (1, int(sys.argv[1]) if sys.argv[1:] else 1000):
        print(f"{count:>6,} definitions: {first_question(count):.2f} s")
