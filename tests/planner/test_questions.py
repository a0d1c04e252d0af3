"""The tables of cases beside this file, on a SQLite file and on the same data as DataFrames."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from evo_jupyter import Evo

HERE = Path(__file__).parent


def cases(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    pairs = [line.split("=>") for line in lines if line and not line.startswith("#")]
    return [
        pytest.param(question.strip(), outcome.strip(), id=question.strip())
        for question, outcome in pairs
    ]


@pytest.fixture(scope="module", params=["sqlite", "frames"])
def shop(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    evo = Evo(folder / ".evo", model="builtin", today="2025-04-15")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as connection:
        connection.executescript((HERE / "shop.sql").read_text())
        if request.param == "sqlite":
            evo.connect(folder / "shop.sqlite")
        else:
            for (name,) in connection.execute("SELECT name FROM sqlite_master").fetchall():
                evo.connect(pd.read_sql(f"SELECT * FROM {name}", connection), name)
    yield evo
    evo.close()


def plain(value):
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    return float(round(value, 6)) if isinstance(value, int | float) else value


@pytest.mark.parametrize(("question", "outcome"), cases("answered.txt"))
def test_answers(shop, question, outcome):
    is_sorted, rows, columns = re.fullmatch(r"(sorted )?(\[.*\])(?: in (.*))?", outcome).groups()

    answer = shop.ask(question)

    assert answer.status == "answered", answer
    frame = answer.df[columns.split(", ")] if columns else answer.df
    got, expected = (
        [[plain(value) for value in row] for row in table]
        for table in (frame.astype(object).to_numpy().tolist(), json.loads(rows))
    )
    order = list if is_sorted else sorted
    assert order(got) == order(expected), answer.reading


@pytest.mark.parametrize(("question", "outcome"), cases("declined.txt"))
def test_declines(shop, question, outcome):
    status, words = outcome.split(" ", 1)

    answer = shop.ask(question)

    assert (answer.status, answer.df, answer.sql) == (status, None, None), answer.reading
    assert words in " ".join([answer.reason, *answer.options])
    assert answer.next_steps


def test_says_how_it_read_the_question(shop):
    answer = shop.ask("What was the total shipping fee in Norway last month?")

    assert answer.text == "Total shipping fee: 5."
    assert answer.reading == (
        "total shipping fee, from orders, where customer country is 'Norway' "
        "and order date is in March 2025"
    )
    assert [(r.mention, r.term, r.values) for r in answer.resolved] == [
        ("shipping fee", "shipping fee", []),
        ("Norway", "country", ["Norway"]),
    ]
    assert [(hop.source, hop.target) for hop in answer.path] == [("orders", "customers")]


def test_a_tie_at_the_cut_is_pointed_out(shop):
    assert "tie" in shop.ask("Which product is the most expensive?").notes[0]


def test_an_unplaced_word_comes_with_a_way_to_define_it(shop):
    answer = shop.ask("What is the total postage by country?")

    assert answer.unplaced == ["postage"]
    assert "%evo define postage =" in answer.next_steps[0]


def test_a_guessed_reading_runs_once_it_is_confirmed(shop):
    question = (
        "Give the salaries of staff with customers who placed orders containing products "
        "in the category Cups and with a salary above 4000"
    )
    offered = shop.ask(question)
    assert (offered.status, offered.df) == ("ambiguous", None)

    assert shop.settle(question, offered.options[0]).df.salary.tolist() == [5000]
