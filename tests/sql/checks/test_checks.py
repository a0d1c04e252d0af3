"""The tables of cases beside this file, on a SQLite file and on the same data as DataFrames."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.errors import QueryError
from kernel_tools.ontology.records import Constraint
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.checks import faults
from kernel_tools.sql.checks.inspection import Inspection

HERE = Path(__file__).parent
PLANNER = HERE.parents[1] / "planner"
ENGINES = ["sqlite", "duckdb"]


def lines_of(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def cases(*names):
    for line in (line for name in names for line in lines_of(HERE / name)):
        verdict, question, sql = line.split(" | ", 2)
        outcome, _, only = verdict.partition(" on ")
        for engine in [only] if only else ENGINES:
            yield pytest.param(engine, outcome, question, sql, id=f"{engine}: {sql}")


@contextmanager
def shops(folder):
    with closing(sqlite3.connect(folder / "shop.sqlite")) as connection:
        connection.executescript((PLANNER / "shop.sql").read_text())
        made = {e: Evo(folder / e, model="builtin", today="2025-04-15") for e in ENGINES}
        made["sqlite"].connect(folder / "shop.sqlite")
        for (name,) in connection.execute("SELECT name FROM sqlite_master").fetchall():
            made["duckdb"].connect(pd.read_sql(f"SELECT * FROM {name}", connection), name)
    with closing(made["sqlite"]), closing(made["duckdb"]):
        yield made


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with shops(tmp_path_factory.mktemp("plain")) as made:
        yield made


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    with shops(tmp_path_factory.mktemp("taught")) as made:
        for evo in made.values():
            evo.define(
                "net fees", "SUM(shipping_fee) FILTER (WHERE status NOT IN ('cancelled', 'void'))"
            )
            evo.define("senior", "age >= 60")
            evo.define("list value", "SUM(products.price)", table="order_items")
            constrain(evo, "staff", "salary", "required", "manager_id IS NOT NULL")
            constrain(evo, "products", "grade", "unique", "grade")
        yield made


def constrain(evo, table, column, kind, sql):
    with evo._toolbox() as box:
        box.build(None)
        term = box.ontology.column_term(table, column)
        owner = {"binding": term.binding, "term": term.id, "table": table, "origin": "user"}
        rule = Constraint(id=f"{term.id}/{kind}", kind=kind, sql=sql, **owner)
        box.ontology.commit({rule.id: rule}, "user", "Added a rule")


def checked(evo, sql, question=""):
    with evo._toolbox() as box:
        found = faults(box, box.execute_sql(sql), question)
        assert [step.output for step in box.trace if step.tool == "check"] == []
        return found


def outcome_of(evo, sql, question):
    return next((fault.check for fault in checked(evo, sql, question)), "passes")


@pytest.mark.parametrize(
    ("engine", "outcome", "question", "sql"),
    list(cases("fan_out.txt", "literals.txt", "constants.txt")),
)
def test_checks_that_need_only_the_data(plain, engine, outcome, question, sql):
    assert outcome_of(plain[engine], sql, question) == outcome


@pytest.mark.parametrize(("engine", "outcome", "question", "sql"), list(cases("ontology.txt")))
def test_checks_against_definitions_and_rules(taught, engine, outcome, question, sql):
    assert outcome_of(taught[engine], sql, question) == outcome


@pytest.mark.parametrize("engine", ENGINES)
def test_the_planners_queries_pass_with_no_join_probed(plain, engine, monkeypatch):
    evo, probe, probed = plain[engine], Inspection.probe, []

    def recorded(inspection, template, rows):
        if "GROUP BY" in template:
            probed.append(inspection.question)
        return probe(inspection, template, rows)

    monkeypatch.setattr(Inspection, "probe", recorded)
    questions = [line.split("=>")[0].strip() for line in lines_of(PLANNER / "answered.txt")]
    answers = [evo.ask(question) for question in questions]
    assert [answer.reason for answer in answers if answer.status == "unknown"] == []
    found = {
        answer.question: checked(evo, answer.sql, answer.question)
        for answer in answers
        if answer.sql
    }
    assert {question: each for question, each in found.items() if each} == {}
    assert probed == []


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (
            "SELECT SUM(shipping_fee) FROM orders JOIN order_items USING (order_id)",
            "The join with order_items repeats rows of orders, so SUM(shipping_fee) is over 10 "
            "rows, not 7.",
        ),
        (
            "SELECT * FROM customers WHERE country = 'Norwey'",
            "customers.country does not hold 'Norwey'. Nearest: 'Norway'.",
        ),
        (
            "SELECT * FROM customers WHERE country = 'Chad'",
            "customers.country does not hold 'Chad'. It holds: 'India', 'Norway', 'Peru'.",
        ),
        (
            "SELECT * FROM customers WHERE email = 'ines@example.org'",
            "customers.email does not hold 'ines@example.org'.",
        ),
    ],
)
def test_a_fault_gives_its_exact_reason(plain, sql, message):
    assert [fault.message for fault in checked(plain["duckdb"], sql)] == [message]


def test_a_value_beyond_the_sample_is_held(make_evo):
    evo = make_evo(events=pd.DataFrame({"kind": ["click"] * SAMPLE_ROWS + ["refund"]}))
    count = "SELECT COUNT(*) FROM events WHERE kind = '{}'"
    assert checked(evo, count.format("refund")) == []
    assert "Nearest: 'refund'" in checked(evo, count.format("refunds"))[0].message


def test_a_query_too_deep_to_check_is_refused(plain):
    with pytest.raises(QueryError, match="too deeply"):
        checked(plain["sqlite"], f"SELECT {' + '.join(['age'] * 700)} FROM customers")


@pytest.mark.parametrize(("year", "outcome"), [(2019, "absent_literal"), (2012, "passes")])
def test_an_absent_year_is_a_fault_unless_it_was_asked_for(make_evo, year, outcome):
    evo = make_evo(films=pd.DataFrame({"year": [2001, 2002, 2002]}))
    sql = f"SELECT COUNT(*) FROM films WHERE year = {year}"
    assert outcome_of(evo, sql, "How many films in 2012?") == outcome


def test_a_stray_value_does_not_stop_an_equality(make_evo, make_sqlite):
    rows = ", ".join(f"({94000 + n})" for n in range(20))
    script = f"CREATE TABLE trips (zip INTEGER); INSERT INTO trips VALUES {rows}, ('94040-1724');"
    assert checked(make_evo(make_sqlite(script)), "SELECT * FROM trips WHERE zip = 94002") == []


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ("day LIKE '2024-03%'", "absent_literal"),
        ("day = '3/'", "absent_literal"),
        ("day LIKE '3/%'", "passes"),
        ("day LIKE '7/%'", "passes"),
        ("day = '7/31/2024'", "passes"),
        ("day = '2024-07-31'", "passes"),
    ],
)
def test_a_date_is_sought_as_text_only_in_its_stored_form(make_evo, tmp_path, condition, outcome):
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as connection:
        visits = pd.DataFrame({"day": ["3/30/2024", "3/31/2024", "4/13/2024"]})
        visits.to_sql("visits", connection, index=False)
    evo = make_evo()
    evo.connect(tmp_path / "log.sqlite")
    assert outcome_of(evo, f"SELECT COUNT(*) FROM visits WHERE {condition}", "") == outcome
