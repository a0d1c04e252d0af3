"""A shop whose columns nobody could guess, and questions that an analyst has taught about it."""

import pandas as pd

TAKINGS = [
    ("What are the total takings?", "SELECT SUM(amt) FROM txn WHERE st = 'P'"),
    ("Takings in Leeds", "SELECT SUM(amt) FROM txn WHERE st = 'P' AND loc = 'Leeds'"),
]
BRANCH = [
    ("How many txn are there for each branch?", "SELECT loc, COUNT(*) FROM txn GROUP BY loc"),
    ("Highest amt by branch", "SELECT loc, MAX(amt) FROM txn GROUP BY loc"),
]


def txn():
    return pd.DataFrame(
        {
            "txn_id": range(1, 9),
            "loc": ["Leeds", "York", "Leeds", "Hull", "York", "Leeds", "Hull", "York"],
            "st": ["P", "P", "V", "P", "V", "P", "P", "P"],
            "amt": [10.0, 20.0, 300.0, 40.0, 500.0, 60.0, 70.0, 85.0],
            "qty": [1, 2, 3, 1, 2, 5, 4, 2],
            "op": [7, 7, 8, 9, 8, 7, 9, 9],
        }
    )


def teach(evo, pairs):
    for question, sql in pairs:
        evo.teach(question, sql)
    return evo


def rows(answer):
    assert answer.status == "answered", answer.text
    return sorted(answer.df.values.tolist())
