"""What each line passes to `Evo`."""

from pathlib import Path
from unittest.mock import call

import pytest

from evo_jupyter.notebook.arguments import UsageError


def asked(question, fresh=False, on=(), model=None):
    return call.ask(question, fresh=fresh, on=list(on), model=model)


def connected(source, name=None, dayfirst=None, decimal=None):
    return call.connect(source, name, dayfirst=dayfirst, decimal=decimal)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%%evo\nWhat is revenue?", asked("What is revenue?")),
        ("%%evo What is revenue?", asked("What is revenue?")),
        ("\n%%evo What is revenue?\n", asked("What is revenue?")),
        ("%%evo status\nby --region", asked("status\nby --region")),
        ("%%evo --on a --on b --fresh --model m\nWhy", asked("Why", True, ["a", "b"], "m")),
        ("%evo what is revenue?", asked("what is revenue?")),
        ("%evo revenue?", asked("revenue?")),
        ("x = %evo what is revenue?", asked("what is revenue?")),
        ("if True:\n    %evo what's (it?\n1", asked("what's (it?")),
        ("%evo is {orders} $orders #1?", asked("is {orders} $orders #1?")),
        ('%evo Who\'s in "North"?', asked('Who\'s in "North"?')),
        ("%evo ask status of order 5?", asked("status of order 5?")),
        ("%evo connect my data.csv as sales", connected("my data.csv", "sales")),
        ("%evo connect 'sold as seen' as 'q 1'", connected("sold as seen", "q 1")),
        ("%evo connect 'orders'", connected("orders")),
        ("%evo connect ~/a.csv", connected(f"{Path.home()}/a.csv")),
        ("%evo connect a.csv --dayfirst --decimal ,", connected("a.csv", None, True, ",")),
        ("%evo connect a.csv --monthfirst", connected("a.csv", None, False)),
        ("path = 'a.csv'\n%evo connect path", connected("a.csv")),
        ("thing = 7\n%evo connect thing", connected(7, "thing")),
        (
            "%evo supersede q1 sales by Ann's sales",
            call.supersede("q1 sales", "Ann's sales", reason=None),
        ),
        (
            "%evo supersede 'a by b' by \"c\" --reason 'x by y'",
            call.supersede("a by b", "c", reason="x by y"),
        ),
        (
            '%evo supersede the "old" one by new',
            call.supersede('the "old" one', "new", reason=None),
        ),
        (
            "%evo teach Who's in? = SELECT a = 'b'",
            call.teach("Who's in?", "SELECT a = 'b'", unknown=False),
        ),
        ("%evo teach 'a = b?' --unknown", call.teach("a = b?", None, unknown=True)),
        ("%evo teach How many?", call.teach("How many?", None, unknown=False)),
        ("%evo check", call.check(None, runs=None, model=None)),
        ("%evo check my key.yaml --runs 5 --model m", call.check("my key.yaml", runs=5, model="m")),
        ("%evo build", call.build([])),
        ("%evo build Who's best?; How many?", call.build(["Who's best?", "How many?"])),
        ("qs = ['a; b']\n%evo build qs", call.build(["a; b"])),
        ("%evo resolve net revenue, 'a, b'", call.resolve("net revenue", "a, b")),
        (
            "%evo define big one = \"a b\" >= 2 AND c = 'x --table y' --table t --alias 'b o'",
            call.define(
                "big one", "\"a b\" >= 2 AND c = 'x --table y'", table="t", aliases=["b o"]
            ),
        ),
        ("%evo forget big one", call.forget("big one")),
        ("%evo diff a b", call.diff("a", "b")),
        ("%evo model m --api-base URL", call.use_model("m", api_base="URL")),
    ],
)
def test_line_reaches_evo(shell, spy, cell, expected):
    shell.run_cell(cell).raise_error()
    assert spy.method_calls[0] == expected


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%%evo", "QUESTION is missing"),
        ("%%evo -o class\nWhy", "needs a Python name"),
        ("%evo connect", "SOURCE is missing"),
        ("%evo connect a --dayfirst --monthfirst", "not both"),
        ("%evo define profit", "equals sign"),
        ("%evo define p = a --tabel t", "no option --tabel"),
        ("%evo build orders", "not a list of questions"),
        ("%evo build questoins", "no variable questoins"),
        ("%evo status of order 5?", "%evo ask"),
        ("%evo model with the best price?", "%evo ask"),
        ("%evo model --api-base URL", "Name the model"),
    ],
)
def test_a_wrong_line_says_why_and_does_nothing(shell, spy, capsys, cell, message):
    assert isinstance(shell.run_cell(cell).error_in_exec, UsageError)
    printed = capsys.readouterr().out
    assert message in printed
    assert "Usage: %" in printed
    assert spy.method_calls == []


@pytest.mark.parametrize("cell", ["len?", "%evo?", "%%evo?"])
def test_help_still_works(shell, cell):
    assert "'pinfo'" in shell.transform_cell(cell)


def test_a_magic_inside_a_string_is_left_alone(shell):
    cell = 'text = """\n%evo why?\n"""\n'
    assert shell.transform_cell(cell) == cell
