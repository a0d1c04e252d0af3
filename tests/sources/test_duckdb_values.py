"""Values and settings that DuckDB has, and pandas or a notebook does not expect."""

from contextlib import closing

import duckdb
import pandas as pd
import pytest

from kernel_tools.errors import QueryError
from kernel_tools.sources.duck import locked_connection, select_in
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.run import to_frame


@pytest.fixture
def make_file(tmp_path):
    def make(query):
        with closing(duckdb.connect(tmp_path / "data.duckdb")) as connection:
            connection.sql(f"CREATE TABLE loans AS {query}")
        return tmp_path / "data.duckdb"

    return make


def read(value):
    with closing(locked_connection()) as connection:
        return to_frame(select_in(connection, f"SELECT UNNEST([{value}, NULL]) AS v", 2, None))["v"]


@pytest.mark.parametrize("rows", [3, SAMPLE_ROWS + 3])
def test_nan_is_missing_wherever_it_lies(make_evo, make_file, rows):
    score = f"IF(n = {rows - 1}, 'NaN'::DOUBLE, 2.5)"
    evo = make_evo(make_file(f"SELECT {score} AS score FROM range({rows}) AS t(n)"))
    assert evo.ask("average score").df.iat[0, 0] == 2.5
    assert evo.ask("How many loans have a score over 3?").df.iat[0, 0] == 0


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S"])
def test_an_endless_period_is_shown(make_evo, make_file, kind):
    days = f"['-infinity', '2024-05-01', 'infinity']::{kind}[]"
    evo = make_evo(make_file(f"SELECT UNNEST([1, 2, 3]) AS fee, UNNEST({days}) AS end_date"))
    found = evo.ask("list loans")
    assert [day.year for day in found.df["end_date"]] == [1, 2024, 9999]
    assert "9999-12-3" in found._repr_mimebundle_()["text/plain"]


@pytest.mark.parametrize("value", ["DATE '20240-01-01'", "TIME '24:00:00'", "union_value(a := 1)"])
def test_a_value_that_pandas_cannot_hold_is_named(value):
    with pytest.raises(QueryError, match="column v holds"):
        read(value)


def test_a_large_unsigned_number_keeps_its_digits_beside_a_missing_one():
    assert read(f"{2**64 - 1}::UBIGINT").tolist() == [2**64 - 1, pd.NA]


def test_no_connection_draws_a_progress_bar(make_file, monkeypatch):
    path, connect = make_file("SELECT 1 AS fee"), duckdb.connect

    def as_in_jupyter(*arguments):
        return connect(*arguments).execute("SET enable_progress_bar = true")

    monkeypatch.setattr(duckdb, "connect", as_in_jupyter)
    with closing(locked_connection(path)) as first, closing(locked_connection(path)) as second:
        for each in (first, second):
            assert each.sql("SELECT current_setting('enable_progress_bar')").fetchall() == [
                (False,)
            ]
