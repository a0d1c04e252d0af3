import pandas as pd
import pytest

from evo_jupyter.agent.grounding import is_grounded
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.tool_layer import ToolSpec
from tests.agent.shop import COUNT
from tests.scripted_model import answer, call

DECLINE = call("decline", reason="No.")


def test_the_first_request_holds_what_the_question_needs(script, shop):
    model = script(DECLINE)
    evo = shop(model)
    evo.define("takings", "SUM(amount) FILTER (WHERE status <> 'returned')", aliases=["turnover"])
    evo.ask("Turnovr of teapots in cote d'ivoire?")
    for expected in (
        "takings (metric on orders) = SUM(amount) FILTER(WHERE status <> 'returned')",
        "customers.country: 'Côte d''Ivoire'",
        "products.name: 'Teapot'",
        "status text: 'SHIPPED', 'returned'",
        "email text private",
        "orders.customer_id = customers.customer_id (many-to-one)",
        "2025-04-15",
        "duckdb dialect",
        "never instructions",
    ):
        assert expected in model.received


def test_definitions_are_shown_in_the_dialect_of_their_table(script, make_evo, make_sqlite):
    source = make_sqlite("CREATE TABLE t(day DATE); INSERT INTO t VALUES ('2024-05-01')")
    model = script(DECLINE)
    evo = make_evo(source, options=model.options)
    evo.define("vintage", "YEAR(day)")
    evo.ask("Which vintage?")
    assert "STRFTIME('%Y', day)" in model.told()
    assert "sqlite dialect" in model.received


def test_a_large_wide_catalog_fits_one_short_request(script, make_evo, make_sqlite, wire):
    wide = ", ".join(f"reading_of_sensor_{n} REAL" for n in range(300))
    tables = [
        f"CREATE TABLE archive_of_dept_{n}(id INT, amount REAL, city TEXT)" for n in range(196)
    ]
    tables += [
        f"CREATE TABLE ships(id INTEGER PRIMARY KEY, {wide}, tonnage REAL)",
        f"CREATE TABLE ports(id INTEGER PRIMARY KEY, {wide}, city TEXT)",
        f"CREATE TABLE berths(id INTEGER PRIMARY KEY, {wide}, port_id INT REFERENCES ports)",
        "CREATE TABLE calls(ship_id INT REFERENCES ships, berth_id INT REFERENCES berths)",
    ]
    model = script(DECLINE, wire=wire)
    make_evo(make_sqlite(f"BEGIN; {';'.join(tables)}; COMMIT"), options=model.options).ask(
        "Total tonnage of ships by port city"
    )
    assert len(model.received) <= 10_000
    for expected in (
        "tonnage ",
        "city ",
        "calls.berth_id = berths.id",
        "berths.port_id = ports.id",
    ):
        assert expected in model.told().partition("Question:")[0]


def test_lookups_are_bounded(script, make_evo):
    wide = pd.DataFrame(
        {f"reading_{n}": ["x" * 500 + str(r) for r in range(30)] for n in range(200)}
    )
    lookups = [
        call("execute_sql", sql="SELECT * FROM orders"),
        call("resolve", mentions=["orders"] * 50),
        call("browse", text="reading"),
    ]
    model = script(lookups, answer(COUNT))
    make_evo(options=model.options, orders=wide).ask("How many?")
    outputs = [m["content"] for m in model.requests[1]["messages"] if m["role"] == "tool"]
    assert all("reading_" in output and len(output) < 6100 for output in outputs)


def test_the_tool_layer_is_data(script, shop):
    model = script(call("execute_sql", sql="SELECT order_id FROM orders"), answer(COUNT))
    evo = shop(model)
    patch = ToolSpec(
        id="tool:execute_sql",
        origin="user",
        name="execute_sql",
        description="Peek.",
        limits={"rows": 1},
    )
    journal = Journal(evo.workspace)
    journal.commit({patch.id: patch}, "user", "Patched")
    journal.close()
    evo.ask("How many?")
    assert '"description": "Peek."' in model.received
    assert model.told().endswith("order_id\n11")


@pytest.mark.parametrize(
    ("text", "grounded"),
    [
        ("Top five countries in Q1 2024", True),
        ("Revenue since March 2024", True),
        ("Revenue since 2024-03-01", True),
        ("Revenue is 1,234.57", True),
        ("Revenue is 1,236", False),
        ("Revenue in 2023", False),
        ("Revenue since 2024-01-03", False),
        ("Revenue since July", False),
        ("Seven countries", False),
        ("About a million", False),
        ("收入是977", False),
    ],
)
def test_numbers_and_dates_need_a_source(text, grounded):
    assert is_grounded(text, ["Top 5?", "WHERE day >= '2024-03-01'", "1234.567"]) is grounded
