"""One small company, and ways to put it into every kind of source.

It is awkward on purpose: names in mixed case or reserved, labels that differ only by case or
accent, exact decimals, gaps, and times close to midnight.
"""

import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd

from tests.servers.fixtures import execute

TODAY = date(2025, 4, 15)
TYPES = {
    "Sellers": {
        "SellerId": "INTEGER",
        "name": "VARCHAR(40)",
        "region": "VARCHAR(20)",
        "grade": "VARCHAR(2)",
        "salary": "INTEGER",
    },
    "orders": {
        "order_id": "INTEGER",
        "SellerId": "INTEGER",
        "ordered_at": "TIMESTAMP",
        "amount": "DECIMAL(10, 2)",
        "quantity": "INTEGER",
        "status": "VARCHAR(20)",
        "group": "VARCHAR(20)",
        "is_gift": "BOOLEAN",
    },
    "audits": {"audit_id": "INTEGER", "audit_date": "DATE", "due_date": "DATE", "score": "DOUBLE"},
    "parcels": {"postage": "INTEGER", "sent_on": "VARCHAR(20)", "signed_at": "VARCHAR(30)"},
}


def _order(number):
    # Ada sold the most, and has not been seen since February.
    seller = 1 if number < 60 and number % 4 else 2 + number % 3
    return (
        number + 1,
        seller,
        datetime(2024, 12, 15, 23 * (number % 2), 30) + timedelta(number),
        Decimal(number * 731 % 9973) / 100 if number % 11 else None,
        1 + number * number % 7,
        ("paid", "paid", "open", "paid", "refunded", None, "paid")[number % 7],
        ("retail", "trade")[number % 5 == 0],
        number % 9 == 0,
    )


ROWS = {
    "Sellers": [
        (1, "Ada Novak", "North", "A", 9000),
        (2, "Bo O'Neil", "North", "a", 5001),
        (3, "Cyd Okafor", "South", "B", None),
        (4, "Zoë \\ 100%", "South", "Á", 6100),
        (5, "Eli Marsh", None, "B", 4000),
    ],
    "orders": [_order(number) for number in range(121)],
    "audits": [
        (n + 1, day := date(2024, 9, 2) + timedelta(7 * n), day + timedelta(20 + n), n % 5 / 10)
        for n in range(16)
    ],
    "parcels": [
        (1, "28/02/2025", "Mar 1, 2025 23:00"),
        (2, "3/3/2025", "Mar 14, 2025 08:30"),
        (4, "03/03/2025", "Sep 30, 2024 10:00"),
        (8, "31/03/2025", None),
        (16, "02/04/2025", "Apr 3, 2025 09:05"),
        (32, "N/A", None),
    ],
}


def frames():
    made = {name: pd.DataFrame(ROWS[name], columns=list(TYPES[name])) for name in TYPES}
    made["orders"]["amount"] = made["orders"]["amount"].astype(float)
    made["Sellers"]["salary"] = made["Sellers"]["salary"].astype("Int64")
    for column in ("audit_date", "due_date"):
        made["audits"][column] = pd.to_datetime(made["audits"][column]).dt.date
    return made


def script(quote='"', escapes_backslash=False, **renamed_types):
    def value(each):
        if each is None or isinstance(each, int | float | Decimal):
            return "NULL" if each is None else str(each)
        text = str(each).replace("'", "''")
        return "'" + (text.replace("\\", "\\\\") if escapes_backslash else text) + "'"

    statements = []
    for name, types in TYPES.items():
        columns = (f"{quote}{c}{quote} {renamed_types.get(t, t)}" for c, t in types.items())
        rows = (f"({', '.join(map(value, row))})" for row in ROWS[name])
        statements.append(f"CREATE TABLE {quote}{name}{quote} ({', '.join(columns)})")
        statements.append(f"INSERT INTO {quote}{name}{quote} VALUES {', '.join(rows)}")
    return ";\n".join(statements)


def as_frames(request, folder):
    return frames()


def as_csv(request, folder):
    for name, frame in frames().items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return {"company": folder}


def as_sqlite(request, folder):
    with closing(sqlite3.connect(folder / "company.sqlite")) as connection:
        connection.executescript(script())
    return {"company": folder / "company.sqlite"}


def as_sqlite_connection(request, folder):
    connection = sqlite3.connect(":memory:")
    request.addfinalizer(connection.close)
    connection.executescript(script())
    return {"company": connection}


def as_duckdb_connection(request, folder):
    import duckdb

    return {"company": duckdb.connect().execute(script())}


def as_postgres(request, folder):
    url = request.getfixturevalue("make_postgres")()
    execute(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET TimeZone = 'Pacific/Auckland'")
    execute(url, script(TIMESTAMP="TIMESTAMPTZ", DOUBLE="REAL"))
    return {"company": url}


def as_mariadb(request, folder):
    made = script("`", escapes_backslash=True, TIMESTAMP="DATETIME", DOUBLE="FLOAT")
    return {"company": request.getfixturevalue("make_mariadb")(made)}


def as_spark(request, folder):
    spark = request.getfixturevalue("spark").newSession()
    for name, types in TYPES.items():
        texts = [[None if each is None else str(each) for each in row] for row in ROWS[name]]
        frame = pd.DataFrame(texts, columns=list(types), dtype=object)
        frame.to_parquet(folder / f"{name}.parquet")
        casts = (
            f"CAST(`{c}` AS {t.replace('DOUBLE', 'FLOAT')}) AS `{c}`" for c, t in types.items()
        )
        spark.read.parquet(str(folder / f"{name}.parquet")).selectExpr(*casts).createTempView(name)
    return {"company": spark}


SOURCES = {
    "DataFrame": as_frames,
    "CSV": as_csv,
    "SQLite": as_sqlite,
    "sqlite3 connection": as_sqlite_connection,
    "DuckDB connection": as_duckdb_connection,
    "PostgreSQL": as_postgres,
    "MariaDB": as_mariadb,
    "Spark": as_spark,
}
