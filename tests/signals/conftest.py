import sqlite3
from contextlib import closing

import duckdb
import pytest

from evo_jupyter.answer import Answer
from evo_jupyter.signals import with_signals


@pytest.fixture(params=["frame", "csv", "sqlite", "duckdb"])
def stored(request, make_evo, tmp_path):
    """`stored(orders=frame)`: an Evo with those tables, once in each kind of source."""

    def store(**frames):
        path = tmp_path / f"data.{request.param}"
        if request.param == "frame":
            return make_evo(**frames)
        if request.param == "csv":
            path.mkdir()
            for name, frame in frames.items():
                frame.to_csv(path / f"{name}.csv", index=False)
        elif request.param == "sqlite":
            with closing(sqlite3.connect(path)) as connection:
                for name, frame in frames.items():
                    frame.to_sql(name, connection, index=False)
        else:
            with duckdb.connect(path) as connection:
                for name, frame in frames.items():
                    connection.from_df(frame).create(name)
        return make_evo(path)

    return store


@pytest.fixture
def signalled():
    """The answer that any backbone would get for this SQL."""

    def answer(evo, sql, dialect="duckdb"):
        with evo._toolbox() as box:
            box.build(None)
            result = box.execute_sql(sql, dialect)
            given = Answer(question=sql, status="answered", text="", df=result.frame, sql=sql)
            return with_signals(given, result, box)

    return answer
