"""A first and a warm question on servers, Spark and documents, against their bare libraries."""

import importlib.util
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch
from uuid import uuid4

import numpy as np
import sqlalchemy

from benchmarks.speed import data
from benchmarks.speed.questions import JOIN
from benchmarks.speed.report import Options, amount, heading, row
from evo_jupyter import Evo
from kernel_tools.sources.servers.engine import ServerEngine

SIZES = (5_000, 1_000_000)
_SERVERS = {
    "PostgreSQL": ("TEST_POSTGRES_URL", "(SELECT generate_series(1, {}) AS n) AS numbers"),
    "MariaDB": ("TEST_MARIADB_URL", "(SELECT CAST(seq AS INT) AS n FROM seq_1_to_{}) AS numbers"),
}
_SHOP = {
    "customers": "SELECT n AS customer_id, "
    "CASE MOD(n, 3) WHEN 0 THEN 'Chile' WHEN 1 THEN 'Kenya' ELSE 'Nepal' END AS country FROM {}",
    "orders": "SELECT n AS order_id, 1 + MOD(n, 200) AS customer_id, "
    "CAST('2025-06-30' AS DATE) - {days} AS order_date, "
    "CAST(MOD(n, 9973) / 100.0 AS DECIMAL(6, 2)) AS amount FROM {}",
}

Work = Callable[[int], object]


def sources(_: Options) -> None:
    figures = ("evo-jupyter", "Bare", "Ratio", "CPU here", "Bare CPU here", "Queries")
    heading("Servers, Spark and documents", "Source", "Question", *figures)
    for name, (variable, numbers) in _SERVERS.items():
        if variable not in os.environ:
            row(
                name, f"skipped: set {variable}, or run this under `python -m tests.servers.launch`"
            )
        for size in SIZES if variable in os.environ else ():
            _server(name, os.environ[variable], numbers, size)
    if importlib.util.find_spec("pyspark") and shutil.which("java"):
        _spark()
    else:
        row("Spark", "skipped: it needs the `spark` extra, and Java")
    for count in (20, 2_000):
        _documents(count)


def _server(name: str, url: str, numbers: str, size: int) -> None:
    days = "MOD(n, 700)" if name == "PostgreSQL" else "INTERVAL MOD(n, 700) DAY"
    with _new_database(url) as engine:
        with engine.begin() as connection:
            for (table, sql), rows in zip(_SHOP.items(), (200, size), strict=True):
                made = sql.format(numbers.format(rows), days=days)
                connection.exec_driver_sql(f"CREATE TABLE {table} AS {made}")
                connection.exec_driver_sql(f"ALTER TABLE {table} ADD PRIMARY KEY ({table[:-1]}_id)")

        def bare(number: int) -> object:
            with closing(engine.raw_connection()) as driver, closing(driver.cursor()) as cursor:
                cursor.execute(JOIN.sql.format(number))
                return cursor.fetchall()

        _compare(f"{name}, {size:,} rows", engine, JOIN.words.format, bare, (ServerEngine, "rows"))


@contextmanager
def _new_database(url: str) -> Iterator[sqlalchemy.Engine]:
    options = {"poolclass": sqlalchemy.NullPool, "isolation_level": "AUTOCOMMIT"}
    with sqlalchemy.create_engine(url, **options).connect() as owner:
        owner.exec_driver_sql(f"CREATE DATABASE {(name := f'evo_speed_{uuid4().hex}')}")
        engine = sqlalchemy.create_engine(owner.engine.url.set(database=name))
        try:
            yield engine
        finally:
            engine.dispose()
            owner.exec_driver_sql(f"DROP DATABASE {name}")


def _spark() -> None:
    from pyspark.sql import SparkSession

    from kernel_tools.sources.spark import SparkEngine

    with TemporaryDirectory() as folder:
        settings: dict[str, Any] = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
            for size in SIZES:
                for (table, sql), rows in zip(_SHOP.items(), (200, size), strict=True):
                    numbers = f"(SELECT CAST(id AS INT) AS n FROM range(1, {rows + 1}))"
                    path = str(Path(folder, f"{table}_{size}"))
                    spark.sql(sql.format(numbers, days="MOD(n, 700)")).write.parquet(path)
                    spark.read.parquet(path).createOrReplaceTempView(table)
                _compare(
                    f"Spark, {size:,} rows",
                    spark,
                    JOIN.words.format,
                    lambda number: spark.sql(JOIN.sql.format(number)).collect(),
                    (SparkEngine, "fetch"),
                )


def _documents(count: int) -> None:
    """Against SQLite's full-text search, filled with the same paragraphs."""
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder, closing(sqlite3.connect(":memory:")) as index:
        for number, name in enumerate(data.names(count, 0)):
            paragraphs = [" ".join(random.choice(data.WORDS, 60)) + "." for _ in range(12)]
            text = "\n\n".join([f"# {name}", *paragraphs, f"{data.WORDS[number]} is due."])
            Path(folder, f"{name}.md").write_text(text)

        def bare(number: int) -> object:
            if number < 2:
                index.execute(f"CREATE VIRTUAL TABLE said{number} USING fts5(quote)")
                texts = (file.read_text().split("\n\n") for file in Path(folder).iterdir())
                quotes = ([quote] for each in texts for quote in each)
                index.executemany(f"INSERT INTO said{number} VALUES (?)", quotes)
            table = f"said{min(number, 1)}"
            sql = f"SELECT * FROM {table} WHERE {table} MATCH ? ORDER BY rank LIMIT 3"
            return index.execute(sql, [data.WORDS[number]]).fetchall()

        def question(number: int) -> str:
            return f"What do the docs say about {data.WORDS[number]}?"

        _compare(f"{count:,} documents", folder, question, bare, None)


def _compare(
    name: str,
    source: object,
    question: Callable[[int], str],
    bare: Work,
    sender: tuple[type, str] | None,
) -> None:
    """Number 0 warms up imports and caches. Number 1 is the first question, with connecting."""
    queries = 0

    def counted(*given: Any) -> object:
        nonlocal queries
        queries += 1
        return send(*given)

    def timed(work: Work, number: int) -> tuple[float, float, int]:
        before = perf_counter(), process_time(), queries
        work(number)
        return perf_counter() - before[0], process_time() - before[1], queries - before[2]

    def ours(number: int) -> None:
        evo = warming if number == 0 else measured
        if number < 2:
            evo.connect(source)
        assert evo.ask(question(number)).status == "answered"

    owner, method = sender or (ServerEngine, "rows")
    send = getattr(owner, method)
    with (
        TemporaryDirectory() as folder,
        closing(Evo(Path(folder, "warming"))) as warming,
        closing(Evo(Path(folder, "measured"))) as measured,
        patch.object(owner, method, counted),
    ):
        runs = [(*timed(ours, number), *timed(bare, number)) for number in range(9)]
    for which, chosen in (("first", runs[1:2]), ("warm", runs[2:])):
        wall, cpu, sent, bare_wall, bare_cpu, _ = map(median, zip(*chosen, strict=True))
        times = amount(wall), amount(bare_wall), f"{wall / bare_wall:.3g}"
        row(name, which, *times, amount(cpu), amount(bare_cpu), f"{sent:g}" if sender else "")
