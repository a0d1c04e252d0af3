"""Asks the same questions of SQLite files and of the same data in a server, and compares.

uv run python benchmarks/servers.py questions.jsonl DUMPS URL

The question set is as for accuracy.py. DUMPS holds NAME.sql for each NAME.sqlite. Each dump is
loaded into a new database on the PostgreSQL server at URL, which is dropped again afterwards.
"""

import argparse
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from itertools import groupby
from pathlib import Path

import pandas as pd
import sqlalchemy
from accuracy import read_questions

from evo_jupyter import Evo, EvoError
from kernel_tools.sources.servers.address import parsed_url


@contextmanager
def loaded(dump: Path, server: sqlalchemy.URL) -> Iterator[sqlalchemy.URL]:
    def execute(url: sqlalchemy.URL, script: str) -> None:
        engine = sqlalchemy.create_engine(
            url, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool
        )
        with closing(engine.raw_connection()) as connection:
            connection.cursor().execute(script)

    url = server.set(database=f"evo_{uuid.uuid4().hex}")
    execute(server, f"CREATE DATABASE {url.database}")
    try:
        execute(url, dump.read_text(encoding="utf-8"))
        yield url
    finally:
        execute(server, f"DROP DATABASE {url.database} WITH (FORCE)")


def outcomes(sources: list[object], questions: list[str], today: date) -> list[object]:
    """For each question its sorted rows, or else its status or error."""
    found: list[object] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Evo(folder, "builtin", None, today)) as evo,
    ):
        for source in sources:
            evo.connect(source)
        for question in questions:
            try:
                answer = evo.ask(question, fresh=True)
            except EvoError as error:
                found.append(f"error: {error}")
            else:
                found.append(answer.status if answer.df is None else rows_of(answer.df))
    return found


def rows_of(frame: pd.DataFrame) -> list[list[str]]:
    """SQLite has no types for dates or flags, so values are compared as they are written."""

    def written(value: object) -> str:
        if isinstance(value, int | float) and not pd.isna(value):
            return f"{float(value):.9g}"
        return "" if pd.isna(value) is True else str(value).removesuffix(" 00:00:00")

    return sorted([written(v) for v in row] for row in frame.astype(object).to_numpy().tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("dumps", type=Path)
    parser.add_argument("url", type=parsed_url)
    options, tally = parser.parse_args(), Counter[str]()
    everything = sorted(read_questions(options.questions, None), key=lambda each: each.db)
    for file, group in groupby(everything, lambda each: each.db):
        questions, today = sorted({each.question for each in group}), date.today()
        # These are found beside the file by themselves, and the server must have them too.
        described = list(options.questions.parent.glob(f"metadata/{Path(file).stem}.json"))
        with loaded(options.dumps / f"{Path(file).stem}.sql", options.url) as url:
            in_server = outcomes([url, *described], questions, today)
        in_file = outcomes([options.questions.parent / file], questions, today)
        for question, one, other in zip(questions, in_file, in_server, strict=True):
            if one == other:
                tally["same rows" if isinstance(one, list) else "declined by both"] += 1
            else:
                tally["different"] += 1
                print(f"{file}: {question}\n  file:   {one!s:.300}\n  server: {other!s:.300}")
    print(dict(tally))


if __name__ == "__main__":
    main()
