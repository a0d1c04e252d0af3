"""Seeded inputs of any size. The peers' kernels run this file too, so it needs only pandas."""

import sqlite3
from contextlib import closing
from itertools import product

import numpy as np
import pandas as pd

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
WORDS = ["".join(each) + "x" for each in product(_SYLLABLES, repeat=2)]
"""4,225 words that mean nothing, for the names of tables and columns."""
np.random.default_rng(0).shuffle(WORDS)


def names(count: int, seed: int) -> list[str]:
    """Of two words each. As in real schemas, a few words are common and most are rare."""
    random, odds = np.random.default_rng(seed), 1 / np.arange(10, len(WORDS) + 10)
    pairs = random.choice(len(WORDS), (2 * count + 9, 2), p=odds / odds.sum())
    return list(dict.fromkeys(f"{WORDS[a]}_{WORDS[b]}" for a, b in pairs if a != b))[:count]


def shop(rows: int, tables: int = 3) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    countries = random.choice(["Chile", "Kenya", "Nepal"], 200)
    staff = [f"{first} {last}".title() for first, last in zip(WORDS[:40], WORDS[40:], strict=False)]
    orders = {
        "order_id": np.arange(rows),
        "customer_id": random.integers(0, 200, rows),
        "employee_id": random.integers(0, 40, rows),
        "order_date": pd.to_datetime(random.integers(19_723, 20_454, rows), unit="D"),
        "amount": random.uniform(1, 99, rows).round(2),
    }
    frames = {
        "customers": pd.DataFrame({"customer_id": range(200), "country": countries}),
        "employees": pd.DataFrame({"employee_id": range(40), "name": staff}),
        "orders": pd.DataFrame(orders),
    }
    for seed, name in enumerate(names(tables - len(frames), 0), 1):
        frames[name] = pd.DataFrame(random.integers(0, 999, (50, 8)), columns=names(8, seed))
    return frames


def wide(rows: int) -> pd.DataFrame:
    """20 columns: a key, a time, five of text and thirteen of numbers."""
    random = np.random.default_rng(0)

    def text(distinct: int) -> pd.api.extensions.ExtensionArray:
        return pd.array(names(distinct, distinct), "str").take(random.integers(0, distinct, rows))

    texts = {"region": 8, "channel": 4, "product": 900, "city": 5_000, "campaign": 60_000}
    columns = {
        "sale_id": np.arange(rows),
        "sold_at": pd.to_datetime(random.integers(1_700_000_000, 1_760_000_000, rows), unit="s"),
        **{name: text(distinct) for name, distinct in texts.items()},
        **{name: random.random(rows) for name in ["amount", *names(12, 1)]},
    }
    return pd.DataFrame(columns, copy=False)


def warehouse(path: str, tables: int, columns: int) -> None:
    """A SQLite file: the shop, and other tables that each point at an earlier one."""
    with closing(sqlite3.connect(path)) as database:
        for name, frame in shop(5_000).items():
            frame.to_sql(name, database, index=False)
        others = names(tables - 3, 0)
        database.execute("BEGIN")
        for at, name in enumerate(others):
            parent = others[at // 2]
            fields = ["id INTEGER PRIMARY KEY", f"{parent}_id INTEGER REFERENCES {parent}(id)"]
            fields += [f"{column} REAL" for column in names(columns - 2, at + 1)]
            database.execute(f"CREATE TABLE {name} ({', '.join(fields)})")
            rows = [[row, row // 2, *[row * 1.5] * (columns - 2)] for row in range(10)]
            database.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * columns)})", rows)
        database.commit()
