"""Python that a model writes: offered as a cell, or tried in a process of its own."""

import os
import time

import pandas as pd
import pytest

from evo_jupyter import EvoError
from evo_jupyter.view import answer_bundle
from kernel_tools.python.process import Limits, run_python
from tests.agent.shop import MARKER, shop_frames
from tests.notebook.conftest import shell
from tests.scripted_model import answer, call

__all__ = ["shell"]

QUESTION, AMOUNTS = "How skewed is the amount of orders?", "SELECT amount FROM orders"
SKEW = '''\
from pathlib import Path
Path("ran").write_text("""two
lines""")  # A sign that it has run.
round(df["amount"].skew(), 2)'''


def with_python(code=SKEW):
    return call("answer", sql=AMOUNTS, text="skew of the amount", python=code)


def test_it_is_shown_replayed_and_never_run(script, shop, tmp_path):
    model = script(with_python())
    first, again = shop(model).ask(QUESTION), shop(model).ask(QUESTION)

    assert first.text.startswith("Skew of the amount: this needs Python")
    assert (again.text, again.python_cell) == (first.text, first.python_cell)
    assert again.replayed and len(model.requests) == 1
    assert first.python_cell in str(first) and "skew()" in answer_bundle(first)["text/html"]
    assert first.chart is None and not (tmp_path / "ran").exists()


def test_its_cell_runs_only_once_the_first_line_is_gone(script, shell, tmp_path):
    shell.user_ns.update(orders=shop_frames()["orders"], df="mine")
    model = script(with_python())
    shell.run_cell(f"%evo model {model.name} --api-base {model.api_base}")
    cell = shell.run_cell(f"%%evo\n{QUESTION}").result.python_cell

    assert shell.run_cell(cell).success and not (tmp_path / "ran").exists()
    assert shell.run_cell(cell.partition("\n")[2]).result == 0.05
    assert (tmp_path / "ran").read_text() == "two\nlines" and shell.user_ns["df"] == "mine"


@pytest.mark.parametrize("code", ["df[", "!ls", "x = 1 # \u202e", "from os import *", "1\n" * 5000])
def test_code_that_is_not_plain_python_is_sent_back(script, shop, code):
    model = script(with_python(code), with_python("df.skew()"))
    assert shop(model).ask(QUESTION).python == "df.skew()"
    assert "Your python" in model.told()


def test_its_query_alone_is_neither_taught_nor_attached(script, shop):
    evo = shop(script(with_python()))
    evo.ask(QUESTION)
    with pytest.raises(EvoError, match="no query to keep"):
        evo.teach(QUESTION)
    assert "skew" not in evo.attachment().cell


def test_a_model_is_asked_for_the_data_and_code_draws_the_chart(script, shop):
    model = script(answer("SELECT status, SUM(amount) AS total FROM orders GROUP BY status"))
    for _ in range(2):
        assert (
            shop(model).ask("Amount by status as a pie chart").chart.to_dict()["mark"]["type"]
            == "arc"
        )
    assert "pie" not in model.told() and len(model.requests) == 1


def test_the_tool_is_off_even_for_a_model_that_calls_it(script, shop, tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    model = script(call("execute_python", sql=AMOUNTS, python=touch), with_python())
    shop(model).ask(QUESTION)
    assert "execute_python" not in str(model.requests[0]) and not (tmp_path / "ran").exists()


def test_the_tool_gets_a_copy_with_no_private_value_and_no_key(script, shop, monkeypatch):
    monkeypatch.setenv("EVO_PYTHON", "1")
    monkeypatch.setenv("SOME_API_KEY", f"{MARKER}-key")
    code = "import os\nprint(os.environ, df.to_csv())\nos.getpid()"
    model = script(
        call("execute_python", sql="SELECT * FROM customers", python=code), with_python()
    )
    shop(model).ask(QUESTION)

    assert "Côte d'Ivoire" in model.told() and "Private columns were left out" in model.told()
    assert MARKER not in model.received
    assert int(model.told().split()[-1]) != os.getpid()


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("df.iloc[0, 0] = 9\ndf['y']", "Line 2: KeyError: 'y'"),
        ("bytearray(900 * 2**20)", "MemoryError"),
        ("while True: print('x' * 10_000)", "The rest is cut off"),
    ],
)
def test_a_failure_is_reported_within_bounds(code, said):
    frame = pd.DataFrame({"x": [1]})
    outcome = run_python(code, frame, Limits(seconds=60, megabytes=800))
    assert outcome.failure and said in outcome.output and len(outcome.output) < 5000
    assert frame.iloc[0, 0] == 1


def test_it_is_stopped_at_its_time_limit():
    outcome = run_python("import time\ntime.sleep(600)", pd.DataFrame(), Limits(1, 2048))
    assert outcome.failure == "It was stopped at its limit of 1 seconds."


def test_what_it_starts_ends_with_it(tmp_path):
    start = f"import subprocess\nsubprocess.Popen(['sh', '-c', 'sleep 1; : > {tmp_path}/ran']).pid"
    assert run_python(start, pd.DataFrame(), Limits(60, 2048)).output.isdigit()
    time.sleep(1.2)
    assert not (tmp_path / "ran").exists()
