import pandas as pd
import pytest

from kernel_tools.errors import EvoError
from tests.scripted_model import answer, call

FLIGHTS = """
CREATE TABLE airports (id INTEGER PRIMARY KEY, city TEXT);
CREATE TABLE flights (id INTEGER PRIMARY KEY, fare REAL,
    origin INTEGER REFERENCES airports (id), destination INTEGER REFERENCES airports (id));
INSERT INTO airports VALUES (1, 'Oslo'), (2, 'Rome');
INSERT INTO flights VALUES (1, 10, 1, 2), (2, 20, 1, 2), (3, 70, 2, 1);
"""


def option_with(word, ambiguous):
    assert ambiguous.status == "ambiguous"
    return next(option for option in ambiguous.options if word in option)


@pytest.fixture
def copies(frames):
    frames["raw"] = frames.pop("orders")
    frames["clean"] = frames["raw"].head(4)


def test_a_reading_holds_in_a_new_kernel_and_can_be_changed(copies, kernel):
    evo = kernel()
    first = evo.ask("total amount")
    evo.settle("total amount", option_with("clean", first))
    again = kernel().ask("Total amount?", fresh=True)
    assert again.df.iat[0, 0] == 75
    assert again.notes == ["Read as you chose: “total amount, from clean”."]
    assert evo.settle("total amount", option_with("raw", first)).df.iat[0, 0] == 155


def test_a_reading_outlives_its_period(copies, kernel):
    evo, question = kernel(), "total amount last month"
    assert evo.settle(question, option_with("raw", evo.ask(question))).df.iat[0, 0] == 60
    assert kernel(today="2025-05-02").ask(question).df.iat[0, 0] == 80


def test_readings_that_differ_only_in_their_dates(kernel, frames):
    frames["orders"].loc[0, "order_date"] = pd.Timestamp("2025-02-04")
    evo, question = kernel(), "total amount on 02/04/2025"
    assert evo.settle(question, option_with("2025-04-02", evo.ask(question))).df.iat[0, 0] == 80


@pytest.mark.parametrize(("column", "fares"), [("origin", [30, 70]), ("destination", [70, 30])])
def test_a_join(make_evo, make_sqlite, column, fares):
    evo, question = make_evo(make_sqlite(FLIGHTS)), "total fare by city"
    settled = evo.settle(question, option_with(f"flights.{column}", evo.ask(question)))
    assert dict(settled.df.values) == dict(zip(["Oslo", "Rome"], fares, strict=True))


def test_a_wrong_mark_undoes_the_choice(copies, kernel):
    evo = kernel()
    evo.settle("total amount", option_with("raw", evo.ask("total amount")))
    evo.mark_wrong("total amount")
    assert evo.ask("total amount").status == "ambiguous"


def test_only_an_offered_option_settles(copies, kernel):
    evo = kernel()
    evo.ask("total amount")
    with pytest.raises(EvoError, match="Its options are: total amount, from"):
        evo.settle("total amount", "something else")


def test_a_table_among_copies_for_a_model(copies, script, kernel):
    model = script(answer("SELECT SUM(amount) FROM raw"), answer("SELECT SUM(amount) FROM clean"))
    evo = kernel(model)
    assert evo.ask("Takings?").options == ["clean", "raw"]
    assert evo.settle("Takings?", "clean").df.iat[0, 0] == 75
    assert "raw" not in model.told()
    again = kernel().ask("Takings?")
    assert (again.df.iat[0, 0], again.question) == (75, "Takings?")
    assert "Read as you chose: “clean”." in again.notes


def test_a_models_own_reading(script, kernel):
    options = ["all that was ordered", "only what shipped"]
    shipped = answer("SELECT SUM(amount) FROM orders WHERE status = 'SHIPPED'")
    model = script(call("decline", reason="Two readings.", options=options), shipped)
    evo = kernel(model)
    evo.ask("Takings?")
    assert evo.settle("Takings?", options[1]).df.iat[0, 0] == 135
    assert evo.ask("Takings?").replayed
    evo.ask("Takings?", fresh=True)
    assert len(model.requests) == 3
    assert model.told().endswith("Takings? (only what shipped)")
