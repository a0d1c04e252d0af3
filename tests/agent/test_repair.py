"""A failing check goes back to the model, and is never shown as a clean answer."""

import pytest

from kernel_tools.errors import ModelError
from tests.agent.shop import COUNT, MARKER
from tests.scripted_model import Fail, answer, call

MISSPELT = f"{COUNT} WHERE status = 'shiped'"
FAULTS = [
    (answer(MISSPELT), "orders.status does not hold 'shiped'. Nearest: 'SHIPPED'."),
    (
        answer("SELECT SUM(a.amount) FROM orders a JOIN orders b USING (customer_id)"),
        "repeats rows of orders",
    ),
    (answer("SELECT MAX(977) FROM orders"), "written into the query"),
    (answer(COUNT, "There are 977 orders"), "states a number or date"),
    (answer(COUNT, "Orders, most of them from Sweden"), "states a name"),
]


@pytest.mark.parametrize(("mistake", "reason"), FAULTS)
def test_a_fault_is_sent_back_and_repaired(script, shop, mistake, reason):
    model = script(mistake, answer(COUNT))
    result = shop(model).ask("How many?")
    assert reason in model.told()
    assert (result.status, result.text) == ("answered", "Orders: 4.")
    assert [step.tool for step in result.trace if step.failed] == ["check"]


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [*FAULTS, (answer("SELECT 977"), "no query"), (call("answer", text="977"), "no query")],
)
def test_a_fault_that_is_not_repaired_is_unknown(script, shop, mistake, reason):
    result = shop(script(mistake)).ask("How many?")
    assert (result.status, result.df, result.sql) == ("unknown", None, None)
    assert reason in result.reason
    assert "977" not in result.text
    assert result.usage.model_calls == 3


def test_the_model_is_told_which_number_and_no_heading_slips_one_in(script, shop):
    invented = "SELECT COUNT(*) AS about_977_orders FROM orders"
    model = script(answer(COUNT, "There are 977 orders"), answer(invented))
    assert shop(model).ask("How many?").text == "Result: 4."
    assert "(977)" in model.told()


def test_running_out_of_turns_gives_the_last_fault(script, shop, monkeypatch):
    monkeypatch.setenv("EVO_MAX_TURNS", "2")
    model = script(answer(MISSPELT), answer(f"{COUNT} WHERE status = 'sent'"))
    assert "does not hold 'sent'" in shop(model).ask("How many?").reason


def test_a_provider_failure_after_a_fault_stays_an_error(script, shop):
    with pytest.raises(ModelError):
        shop(script(answer(MISSPELT), Fail(401))).ask("How many?")


@pytest.mark.parametrize("first", [answer(MISSPELT), call("execute_sql", sql=MISSPELT)])
def test_declining_over_an_absent_value_names_it(script, shop, first):
    model = script(first, call("decline", reason="No idea."))
    result = shop(model).ask("How many?")
    assert FAULTS[0][1] in model.told()
    assert (result.status, result.reason, result.unplaced) == ("unknown", FAULTS[0][1], ["shiped"])


def test_a_private_name_is_offered_to_the_analyst_alone(script, shop, tmp_path):
    model = script(answer("SELECT country FROM customers WHERE name = 'Zoe'"))
    result = shop(model).ask("Where does Zoe live?")
    assert f"Zoë {MARKER}a" in result.reason
    assert MARKER not in model.received
    journal = (path.read_bytes() for path in (tmp_path / ".evo").iterdir() if path.is_file())
    assert MARKER.encode() not in b"".join(journal)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("The biggest market is Norway", "The biggest market is Norway: Norway."),
        ("Top Country", "Top Country: Norway."),
        ("Sweden leads", "Country: Norway."),
        ("Top country for returned orders", "Country: Norway."),
    ],
)
def test_words_that_may_be_stray_names_are_left_out(script, shop, text, sentence):
    sql = "SELECT country FROM customers GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1"
    assert shop(script(answer(sql, text))).ask("Which country leads?").text == sentence
