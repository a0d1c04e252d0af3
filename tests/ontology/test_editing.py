"""define, forget, history, diff and rollback, through the public API."""

import pandas as pd
import pytest

from evo_jupyter import EvoError

SALES = pd.DataFrame(
    {
        "region": ["East", "West", "East"],
        "state": ["paid", "paid", "void"],
        "price": [2, 10, 100],
        "qty": [3, 1, 1],
        "product_id": [1, 2, 2],
    }
)
PRODUCTS = pd.DataFrame({"product_id": [1, 2], "unit_cost": [1, 4]})


@pytest.fixture
def evo(make_evo):
    return make_evo(sales=SALES, products=PRODUCTS)


def rows(evo, question):
    answer = evo.ask(question)
    assert answer.status == "answered", answer
    return sorted(answer.df.to_numpy().tolist())


@pytest.mark.parametrize(
    ("sql", "question", "expected"),
    [
        ("SUM(price * qty)", "takings by region", [["East", 106], ["West", 10]]),
        ("SUM(price * qty)", "Which region has the highest takings?", [["East", 106]]),
        ("price * qty", "average takings in East", [[53]]),
        ("SELECT SUM(s.price) FROM sales s WHERE state = 'paid'", "total takings", [[12]]),
        ("SUM(qty * (price - products.unit_cost))", "takings in West", [[6]]),
        ("state = 'paid' OR qty > 5", "How many takings sales in East?", [[1]]),
        (
            "CASE WHEN price > 5 THEN 'big' ELSE 'small' END",
            "total qty by takings",
            [["big", 2], ["small", 3]],
        ),
        (
            "CASE WHEN price > 5 THEN 'big' ELSE 'small' END",
            "total qty where takings is big",
            [[2]],
        ),
    ],
)
def test_a_definition_is_used_at_once(evo, sql, question, expected):
    assert evo.ask(question).status == "unknown"

    evo.define("takings", sql)

    assert rows(evo, question) == expected


def test_aliases_resolve_and_can_be_forgotten(evo):
    evo.define("takings", "SUM(price * qty)", aliases=["till total", "营业额"])
    assert rows(evo, "till total") == rows(evo, "营业额") == [[116]]

    evo.forget("till total")

    assert evo.ask("till total").status == "unknown"
    assert rows(evo, "takings") == [[116]]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SUM(nope)", "No table has nope"),
        ("COUNT(product_id)", "fits several tables"),
        ("SUM(region)", "sum"),
        ("1); DROP TABLE sales; --", "SQL"),
        ("(SELECT 1 FROM read_csv('x.csv'))", "not allowed"),
        ("price, qty", "one SQL expression"),
    ],
)
def test_a_bad_definition_changes_nothing(evo, sql, message):
    evo.build()
    before = evo.history()

    with pytest.raises(EvoError, match=message):
        evo.define("takings", sql)

    assert evo.history() == before


def test_history_diff_and_rollback(evo):
    first = evo.define("takings", "SUM(price)")
    second = evo.define("takings", "SUM(price * qty)")
    assert evo.define("takings", "SUM(price * qty)") == second
    evo.define("paid sale", "state = 'paid'")
    assert "'SUM(price)' → 'SUM(price * qty)'" in str(evo.diff(first, second.id[:6]))

    undo = evo.rollback(first)

    assert "Defined paid sale" in undo.summary
    assert not evo.diff(first)
    assert rows(evo, "takings") == [[112]]
    versions = evo.history()
    assert [version.parent for version in versions] == [None, *(v.id for v in versions[:-1])]

    evo.rollback(second)
    assert rows(evo, "takings") == [[116]]


def test_what_the_builder_found_stays_forgotten(evo, make_evo):
    evo.forget("sales.product_id = products.product_id")
    evo.forget("region")

    again = make_evo(sales=SALES.head(2), products=PRODUCTS)

    assert again.build().joins == []
    assert again.ask("total qty by region").unplaced == ["region"]


def test_a_definition_binds_to_name_and_columns_together(evo, make_evo):
    evo.define("takings", "SUM(price * qty)")
    grown = make_evo(sales=SALES.assign(note="x"))
    other = make_evo(sales=pd.DataFrame({"price": [1], "qty": [1], "isbn": ["x"], "shelf": ["y"]}))
    trimmed = make_evo(sales=SALES.drop(columns="qty"))

    assert rows(grown, "takings") == [[116]]
    assert other.ask("takings").status == trimmed.ask("takings").status == "unknown"
    assert rows(evo, "takings") == [[116]]


def test_two_notebooks_share_definitions_but_not_facts(evo, make_evo):
    repeated = make_evo(sales=SALES, products=PRODUCTS.assign(product_id=1))
    assert evo.build().joins and not repeated.build().joins

    repeated.define("takings", "SUM(price)")

    assert rows(evo, "takings") == [[112]]
    assert rows(evo, "total qty where unit cost is 4") == [[2]]


def test_dates_in_a_sqlite_definition(make_evo, make_sqlite):
    evo = make_evo(
        make_sqlite("CREATE TABLE t (d TEXT); INSERT INTO t VALUES ('2024-12-24'), ('2025-01-02')")
    )

    evo.define("festive", "strftime('%m', d) = '12'")

    assert rows(evo, "how many rows are festive") == [[1]]
