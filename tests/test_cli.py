import inspect
import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from evo_jupyter import Evo
from evo_jupyter.cli import main
from evo_jupyter.cli_setup import Exit

TOTAL = "What is the total revenue?"


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "orders.csv").write_text(
        "region,revenue,order_date\nNorth,10,2024-01-15\n=South,32,2024-02-15\n"
    )
    (tmp_path / "draft.csv").write_text("region,revenue,order_date\nNorth,1,2024-01-15\n")
    return lambda *words: CliRunner().invoke(main, ["ask", *words], catch_exceptions=False)


@pytest.mark.parametrize(
    "words", [(TOTAL, "orders.csv"), ("orders.csv", TOTAL), ("-s", "orders.csv", TOTAL)]
)
def test_sources_stand_anywhere(ask, words):
    result = ask(*words)
    assert result.exit_code == Exit.ANSWERED
    assert "42" in result.stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (("What is the total profit?", "orders.csv"), Exit.UNKNOWN, "profit"),
        (("Why " * 100, "orders.csv"), Exit.UNKNOWN, "builtin"),
        ((TOTAL, "orders.csv", "draft.csv"), Exit.AMBIGUOUS, "draft"),
        ((TOTAL, "orders.csv", "draft.csv", "--on", "orders"), Exit.ANSWERED, "42"),
        ((TOTAL, "orders.csv", "--trace"), Exit.ANSWERED, "Trace:"),
        ((TOTAL, "-s", "gone.csv"), Exit.ERROR, "gone.csv"),
        (("gone.csv", TOTAL), Exit.USAGE, "No such file or folder: 'gone.csv'"),
        ((TOTAL,), Exit.USAGE, "Name a source"),
        (("orders.csv",), Exit.USAGE, "question is missing"),
        ((TOTAL, "orders.csv", "--json", "--csv"), Exit.USAGE, "only one"),
        ((TOTAL, "orders.csv", "--today", "soon"), Exit.USAGE, "--today"),
    ],
)
def test_exit_codes(ask, words, code, message):
    result = ask(*words)
    assert result.exit_code == code
    assert message in (result.stderr if code in (Exit.ERROR, Exit.USAGE) else result.stdout)


def test_json_with_a_date_and_a_workspace(ask, tmp_path):
    options = ["--json", "--today", "2024-02-20", "--workspace", "kept"]
    document = json.loads(ask("Total revenue last month", "orders.csv", *options).stdout)
    assert (document["status"], document["rows"]) == ("answered", [[10]])
    assert (tmp_path / "kept").is_dir()
    assert not (tmp_path / ".evo").exists()


def test_dates_and_numbers_that_read_two_ways(ask, tmp_path):
    (tmp_path / "sales.csv").write_text("day;revenue\n01/02/2024;1,500\n02/01/2024;2,250\n")
    words = ["Total revenue in February 2024", "sales.csv", "--json", "--decimal", ","]
    assert json.loads(ask(*words, "--dayfirst").stdout)["rows"] == [[1.5]]
    assert json.loads(ask(*words, "--monthfirst").stdout)["rows"] == [[2.25]]
    assert ask(*words).exit_code != Exit.ANSWERED


def test_csv_is_the_whole_result_and_runs_no_formula(ask, tmp_path):
    with (tmp_path / "orders.csv").open("a") as file:
        file.writelines(f"Zone {number},1,2024-03-01\n" for number in range(50))
    lines = ask("Total revenue by region", "orders.csv", "--csv").stdout.splitlines()
    assert len(lines) == 53
    assert "'=South,32" in lines


def test_a_refusal_writes_no_csv(ask):
    result = ask("What is the total profit?", "orders.csv", "--csv")
    assert (result.exit_code, result.stdout) == (Exit.UNKNOWN, "")
    assert "profit" in result.stderr


@pytest.fixture
def check(tmp_path):
    (tmp_path / "orders.csv").write_text("region,revenue\nNorth,10\nSouth,32\n")

    def run(entries, *options):
        (tmp_path / "key.yaml").write_text(f"questions: [{entries}]")
        words = ["check", "orders.csv", "--key", "key.yaml", *options]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run


RIGHT = "{question: Total revenue, rows: 42}"


@pytest.mark.parametrize(
    ("entries", "code", "message"),
    [
        (RIGHT, 0, "Passed. 1 of 1"),
        ("{question: Total revenue, rows: 43}", Exit.FAILED, "Expected: 43\n  Got: 42"),
        ("{question: Total revenue, sql: SELECT gone FROM orders}", Exit.ERROR, "SQL fails"),
        ("{question: Total revenue, row: 42}", Exit.ERROR, "key.yaml, line 1"),
        ("", Exit.INCOMPLETE, "empty"),
        (RIGHT + ", {question: Q, rows: 1, tables: {gone: [a]}}", Exit.INCOMPLETE, "Not checked"),
    ],
)
def test_exit_codes_of_check(check, entries, code, message):
    result = check(entries)
    assert result.exit_code == code
    assert message in result.output


def test_check_as_json(check):
    report = json.loads(check(RIGHT, "--json", "--runs", "2").stdout)
    assert (report["status"], report["right"], report["wrong"]) == ("passed", 2, 0)


def test_a_database_url_alone_is_explored(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as connection:
        connection.executescript("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2)")
    done = CliRunner().invoke(main, ["explore", "sqlite:///shop.sqlite", "--json"])
    assert json.loads(done.stdout)["findings"] == []


@pytest.mark.parametrize("command", ["evolve", "explore"])
def test_the_numbers_default_as_they_do_in_python(command):
    given = inspect.signature(getattr(Evo, command)).parameters
    numbers = {p.name: p.default for p in main.commands[command].params if p.metavar == "N"}
    assert numbers == {name: p.default for name, p in given.items() if type(p.default) is int}


def test_advice_is_for_a_shell(ask):
    said = ask("How much did we splurge?", "orders.csv").stdout
    assert "`--model NAME`" in said and "%evo model" not in said
