"""A client's calls meet the guard, the checks, the privacy bounds and the signals."""

import re
import sqlite3
from contextlib import closing

import pytest

from evo_jupyter.evolution.edits.tool import AddQueryTool
from evo_jupyter.serving import runs as grouping
from evo_jupyter.serving.session import Session

TOTAL = "SELECT SUM(amount) AS total FROM orders"
TOP = (
    "SELECT c.name, COUNT(*) AS n FROM orders o JOIN customers c ON c.id = o.customer_id "
    "GROUP BY c.name ORDER BY n DESC"
)


@pytest.fixture
def call(make_evo, shop):
    session = Session(make_evo(shop))
    return lambda name, **arguments: session.call(name, arguments, "tester")


@pytest.mark.parametrize("tool", ["execute_sql", "answer"])
@pytest.mark.parametrize("sql", ["DELETE FROM orders", "SELECT * FROM sqlite_master"])
def test_only_the_sources_are_read(call, shop, tool, sql):
    before = shop.read_bytes()
    assert call(tool, sql=sql).failed
    assert shop.read_bytes() == before


def test_a_doubled_sum_is_sent_back(call):
    sql = "SELECT SUM(credit) FROM customers c JOIN orders o ON c.id = o.customer_id"
    assert "fails a check" in call("execute_sql", sql=sql).text
    reply = call("answer", sql=sql, question="What is the total credit?")
    assert reply.failed and "not accepted" in reply.text and "40000" not in reply.text


@pytest.mark.parametrize("tool", ["execute_sql", "answer"])
def test_signals_come_with_a_result_and_private_values_do_not(call, runs, tool):
    text = call(tool, sql=TOP, question="Who placed the most orders?").text
    assert "<private> | 200" in text
    assert "orders is as of 2024-10-27. It is stale" in text
    assert "row 1 has the most, but was last seen 2024-07-19" in text
    single = call(tool, sql="SELECT email FROM customers WHERE id = 1", question="Which email?")
    assert "marker" not in f"{text} {single.text} {runs()}".lower()


def test_a_period_that_the_data_does_not_cover_is_no_answer(call):
    sql = f"{TOTAL} WHERE ordered_on >= '2019-01-01' AND ordered_on < '2020-01-01'"
    assert "is no answer. The data does not cover 2019" in call("execute_sql", sql=sql).text
    assert call("answer", sql=sql).text.startswith("Status: unknown. The data does not cover 2019")


def test_what_a_notebook_says_holds_at_the_next_call(call, notebook):
    assert "takings" not in call("manifest").text
    notebook.define("takings", "SUM(CASE WHEN status = 'paid' THEN amount END)")
    assert "Defined terms: takings" in call("manifest").text
    assert "status = 'paid'" in call("manifest", question="What are the takings?").text
    assert call("answer", sql=TOTAL, question="What are the takings?").failed
    notebook.supersede("legacy_totals", by="orders")
    reply = call("execute_sql", sql="SELECT * FROM legacy_totals", question="What is the amount?")
    assert reply.failed and "superseded. Use orders" in reply.text


def test_bad_calls_are_explained(call):
    assert "There is no tool drop" in call("drop").text
    assert "sql: Field required" in call("execute_sql").text
    assert call("browse", question="why " * 10_000).failed


def test_each_question_is_one_trajectory(call, runs, monkeypatch):
    call("browse", text="orders")
    call("execute_sql", sql=TOTAL, question="What is the total amount?")
    assert [run.status for run in runs()] == ["open"]
    assert "3000" in call("answer", sql=TOTAL).text
    call("resolve", mentions=["weather"], question="Is it raining?")
    call("decline", reason="No weather is recorded.")
    call("browse", question="First?")
    call("browse", question="Second?")
    monkeypatch.setattr(grouping, "IDLE_SECONDS", -1)
    call("browse")
    assert [(run.question, run.status, run.usage.model_calls) for run in runs()] == [
        ("What is the total amount?", "answered", 3),
        ("Is it raining?", "unknown", 2),
        ("First?", "open", 1),
        ("Second?", "open", 1),
        ("", "open", 1),
    ]
    first = runs()[0]
    assert [step.tool for step in first.steps] == ["browse", "execute_sql", "execute_sql"]
    assert first.model == "mcp:tester" and "SUM(amount)" in first.sql


def test_an_evolved_query_tool_appears_and_ends_its_question(make_evo, shop, notebook, runs):
    session = Session(make_evo(shop))
    assert "total_of" not in str(session.declarations())
    edit = AddQueryTool(
        name="total_of",
        question="What is the total of {state} orders?",
        sql=f"{TOTAL} WHERE status = 'paid'",
        blanks=[{"name": "state", "example": "paid"}],
    )
    with notebook._toolbox() as box:
        box.build(None)
        patch = edit.patch(box).but(trunk=True)
        box.ontology.commit({patch.id: patch}, "evolution", patch.summary)
    assert session.declarations()[-1]["parameters"]["required"] == ["state"]
    assert "total\n1000" in session.call("total_of", {"state": "open"}, "tester").text
    assert runs()[-1].status == "answered"


def test_python_is_never_run(call, monkeypatch):
    monkeypatch.setenv("EVO_PYTHON", "1")
    assert "There is no tool" in call("execute_python", sql=TOTAL, python="print(1)").text
    assert "Python was not run" in call("answer", sql=TOTAL, python="print(df.total)").text


def test_a_sources_error_quotes_no_value(make_evo, make_sqlite):
    rows = ", ".join(f"({n})" for n in range(200))
    script = f"CREATE TABLE staff (salary INT); INSERT INTO staff VALUES {rows}, ('12 Marker');"
    session = Session(make_evo(make_sqlite(script, "odd.sqlite")))
    reply = session.call("execute_sql", {"sql": "SELECT AVG(salary) FROM staff"}, "tester")
    assert reply.failed and "salary" in reply.text and "Marker" not in reply.text


def test_drift_is_told(call, notebook, shop):
    paid = "SUM(CASE WHEN status = 'paid' THEN amount END)"
    notebook.define("takings", paid)
    asked = {"sql": f"SELECT {paid} FROM orders", "question": "What are the takings?"}
    with closing(sqlite3.connect(shop, isolation_level=None)) as owner:
        owner.execute("UPDATE orders SET status = 'settled' WHERE id < 9")
        assert re.search("Drift: .*settled", call("answer", **asked).text)
        owner.execute("ALTER TABLE orders RENAME status TO state")
    assert "Status: unknown" in call("answer", **asked | {"sql": TOTAL}).text
