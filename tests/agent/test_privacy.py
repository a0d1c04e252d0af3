import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.agent.shop import COUNT, MARKER, shop_frames
from tests.scripted_model import answer, call

LEAKS = [
    "SELECT * FROM customers",
    "SELECT c.* FROM customers c",
    "SELECT email AS country FROM customers",
    "SELECT country || UPPER(EMAIL) FROM customers",
    "SELECT MIN(email), string_agg(name, ','), arg_max(email, customer_id) FROM customers",
    "SELECT c FROM customers c",
    "SELECT to_json(customers) FROM customers",
    "SELECT t FROM (SELECT email FROM customers) t",
    "SELECT struct_pack(*COLUMNS(*)) FROM customers",
    "SELECT {'a': email} FROM customers",
    "SELECT s.country FROM (SELECT {'country': email} AS s FROM customers)",
    "SELECT t.s.country FROM (SELECT {'country': email} AS s FROM customers) t",
    "SELECT s.* FROM (SELECT {'country': email} AS s FROM customers)",
    "SELECT country FROM (SELECT (s).* FROM (SELECT {'country': email} AS s FROM customers))",
    "SELECT * FROM (SELECT email AS a, email AS a, 1 AS a_1 FROM customers)",
    "SELECT country: email FROM customers",
    "SELECT * FROM (SELECT (email) country FROM customers)",
    "SELECT (SELECT country FROM (SELECT email AS country)) FROM customers",
    "SELECT [x FOR x IN [email]] FROM customers",
    "(SELECT email FROM customers) ORDER BY 1",
    "SELECT UNNEST({'country': email}) FROM customers",
    "SELECT email.upper() FROM customers",
    "SELECT list_transform([1], x -> email) FROM customers",
    "SELECT list_transform([1], x -> c.email) FROM customers c",
    "SELECT COLUMNS('e.*') AS country FROM customers",
    "SELECT #3 FROM customers",
    "FROM customers",
    "SELECT * REPLACE (email AS country) FROM customers",
    "SELECT * RENAME (email AS status) FROM customers",
    "SELECT email AS a, a AS b FROM customers",
    "SELECT country FROM customers c(a, b, country, d)",
    "WITH a AS (SELECT * FROM customers), b AS (SELECT email AS x FROM a) SELECT x FROM b",
    "WITH a(country) AS (SELECT email FROM customers) SELECT country FROM a",
    "WITH orders AS (SELECT email AS status FROM customers) SELECT status FROM orders",
    "WITH RECURSIVE r AS (SELECT '' AS a, email AS b, 0 AS n FROM customers "
    "UNION ALL SELECT b, a, n + 1 FROM r WHERE n < 1) SELECT a FROM r",
    'SELECT "upper(email)" FROM (SELECT upper(email) FROM customers)',
    "SELECT * FROM (SELECT lower(email) FROM customers)",
    "SELECT status FROM orders UNION ALL SELECT email FROM customers",
    "SELECT * FROM (SELECT status FROM orders UNION SELECT email FROM customers)",
    "SELECT status FROM orders UNION ALL SELECT * FROM (SELECT email FROM customers)",
    "SELECT 'a' AS x, 'b' AS y UNION BY NAME SELECT country AS y, email AS x FROM customers",
    "SELECT (SELECT MAX(email) FROM customers) FROM orders",
    "SELECT (SELECT x FROM (SELECT email AS x FROM customers) LIMIT 1) FROM orders",
    "SELECT (FROM (SELECT email FROM customers) LIMIT 1) FROM orders",
    "SELECT name FROM products FULL JOIN customers USING (name)",
    "SELECT name FROM products NATURAL FULL JOIN customers",
    "SELECT x FROM customers, UNNEST([email]) AS u(x)",
    "SELECT x FROM customers, LATERAL (SELECT email AS x)",
    "SELECT col0 FROM customers, (VALUES (email))",
    "SELECT * FROM (UNPIVOT customers ON email, name INTO NAME k VALUE country)",
    "SELECT * FROM (PIVOT customers ON email USING COUNT(*))",
    "SELECT LAG(email) OVER (ORDER BY customer_id) FROM customers",
    "SELECT CAST(email AS INT) FROM customers",
    "SELECT COUNT(*) FROM customers WHERE email = 1",
    "SELECT COUNT(CAST(name AS DATE)) FROM customers",
    "SELECT COUNT(*) FROM customers c WHERE error(c::TEXT)",
    "SELECT COUNT(*) FROM customers WHERE json_extract('{}', email) = 1",
]


@pytest.fixture
def outputs_of(script, make_evo, monkeypatch):
    """Has the model make each call, and returns what it is told about each."""

    def run(calls, *sources, question="Tell me"):
        monkeypatch.setenv("EVO_MAX_TURNS", "99")
        model = script(*(calls[at : at + 6] for at in range(0, len(calls), 6)), answer(COUNT))
        evo = make_evo(*sources, options=model.options, **({} if sources else shop_frames()))
        evo.ask(question)
        assert not any(MARKER.encode() in file.read_bytes() for file in evo.workspace.iterdir())
        return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool"]

    return run


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
def test_no_query_shows_a_private_value(outputs_of, engine):
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        for name, frame in shop_frames().items():
            frame.to_sql(name, connection, index=False)
    sources = ["shop.sqlite"] if engine == "sqlite" else []
    outputs = outputs_of([call("execute_sql", sql=sql) for sql in LEAKS], *sources)
    assert [s for s, out in zip(LEAKS, outputs, strict=True) if MARKER in out.lower()] == []
    assert sum("<private>" in output for output in outputs) > len(LEAKS) / 3


def test_what_is_not_private_is_shown(outputs_of):
    shown = {
        "SELECT COUNT(DISTINCT email) FROM customers": "\n3",
        "SELECT SUM(CASE WHEN email LIKE '%.com' THEN 5 END) FROM customers": "\n15",
        "SELECT * FROM customers": "1 | <private> | <private> | Norway",
        "SELECT email, COUNT(*) FROM customers GROUP BY 1": "<private> | 1",
        "SELECT p.name, c.name FROM products p, customers c": "Kettle | <private>",
        "WITH t AS (SELECT * FROM customers) SELECT t.country FROM t WHERE email > ''": "Norway",
        "WITH t(a) AS (SELECT country FROM customers) SELECT a FROM t": "Norway",
        "SELECT emial, name FROM customers": "emial",
        "SELECT CAST(status AS INT) FROM orders": "SHIPPED",
    }
    outputs = outputs_of([call("execute_sql", sql=sql) for sql in shown])
    assert [s for s, out in zip(shown, outputs, strict=True) if shown[s] not in out] == []


def test_lookups_show_no_private_value(outputs_of):
    lookups = [
        call("resolve", mentions=["email", "customers", "name"]),
        call("browse", text="name"),
    ]
    assert not any(MARKER in output for output in outputs_of(lookups))


def test_resolve_does_not_spell_out_a_guessed_value(script, shop):
    model = script(call("resolve", mentions=[f"zoe {MARKER}a"]), answer(COUNT))
    shop(model).ask("Tell me")
    assert "withheld" in model.told()
    assert "Zoë" not in model.received


def test_the_user_sees_what_the_model_does_not(script, shop, wire):
    sql = "SELECT name, email FROM customers"
    model = script(
        call("execute_sql", sql=sql), answer(f"{sql} WHERE name = 1"), answer(sql), wire=wire
    )
    result = shop(model).ask("List the customers and their orders")
    assert result.df.equals(shop_frames()["customers"][["name", "email"]])
    assert "withheld" in model.told()
    assert MARKER not in model.received + repr(result.trace)
    assert "unasked" not in model.received


def test_a_private_value_that_the_question_holds_is_spelled_as_stored(script, shop):
    model = script(answer(COUNT))
    shop(model).ask(f"How many orders has zoe {MARKER}a placed?")
    assert f"customers.name: 'Zoë {MARKER}a'" in model.told()
    assert f"{MARKER}b" not in model.received


def test_a_table_first_met_in_a_query_is_judged_too(script, make_evo):
    frames = {f"t{n}": pd.DataFrame({"x": [0.5]}) for n in range(45)} | shop_frames()
    model = script(call("execute_sql", sql="SELECT * FROM customers"), answer(COUNT))
    make_evo(options=model.options, **frames).ask("Tell me")
    assert "1 | <private> | <private> | Norway" in model.told()
