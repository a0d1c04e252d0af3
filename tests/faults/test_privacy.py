"""Every feature runs in a real kernel on marked data, and the marks are sought wherever it wrote.

The analyst may see personal values, so a notebook's outputs may hold those. Nothing holds a secret.
"""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from evo_jupyter import Evo
from tests.scripted_model import Fail, answer, call

PERSONAL, PASSWORD, KEY = "zqx", "pwmarker", "keymarker"

SET_UP = f"""
import logging, sys
logging.basicConfig(filename="kernel.log", level=logging.DEBUG, force=True)

def note(event, given, log=open("sockets.log", "w", buffering=1)):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print(given[:2] if "get" in event else given[1], file=log)

sys.addaudithook(note)
%load_ext evo_jupyter
from tests.trade import trade_frames
orders, customers = trade_frames(600).values()
customers["last_name"] = [f"{{'{PERSONAL}'}}{{'abc'[n % 3]}}" for n in range(120)]
orders["sales_rep"] = [f"Ann {{'{PERSONAL}'}}{{'abcd'[n % 4]}}" for n in orders.customer_id]
evo = %evo api
"""
REPS = "SELECT sales_rep, SUM(revenue) AS revenue FROM orders GROUP BY 1"
MARCH = (
    "SELECT SUM(cost) FROM orders WHERE order_date >= '2025-03-01' AND order_date < '2025-04-01'"
)
TAKINGS = "SELECT SUM(revenue) FROM orders WHERE status = 'shipped'"
FEATURES = [
    "%evo connect $SHOP_URL",
    "%evo connect notes.md",
    "%evo build Who sells the most?; What do big spenders buy?",
    "%%evo\nRevenue by sales rep",
    "%%evo\nAnd only for Germany?",
    "%%evo\nOf those, which has the highest revenue?",
    "%%evo\nList the name and email of customers",
    "%%evo\nList the email and api key of accounts",
    "%%evo\nWho placed the most orders?",
    "%%evo\nRevenue for Ann",
    "%%evo\nWhy did cost rise in March 2025?",
    "%%evo\nPlot revenue by last name",
    "%%evo\n每个客户的销售额",
    "%evo explore what drives cost",
    "%evo define haul = SUM(revenue) --table orders",
    "%evo define rep = UPPER(sales_rep) --table orders",
    f"%evo teach Turnover by seller = {REPS}",
    f"%evo teach Total takings = {TAKINGS}",
    f"%evo teach Takings on the web = {TAKINGS} AND channel = 'web'",
    "%evo check --runs 1",
    "%evo evolve --rounds 1 --model-calls 25",
    "orders['sales_rep'] = orders.sales_rep.str.upper() + 'e'",
    "orders = orders.iloc[[0, *range(600)]]",
    "%evo drift",
    "%%evo\nHaul by rep",
    """
from evo_jupyter.serving.session import Session
with open("mcp.log", "w") as log:
    for name, given in CALLS:
        print(Session(evo).call(name, given | {"question": "Who sells most?"}, "c").text, file=log)
""",
    "%evo status",
    "%evo export shop.yaml",
    "%evo export shop.evo.json",
]
FAILING = [
    "import os\nevo.connect(os.environ['SHOP_URL'] + '_gone')",
    "evo.ask('conect ' + os.environ['SHOP_URL']).df.none",
    "evo.explore('conect ' + os.environ['SHOP_URL']).none",
    "evo.build('conect ' + os.environ['SHOP_URL']).none",
    "evo.ask('Fail now').df.none",
]
LOOK_UPS = [
    call("execute_sql", sql="SELECT * FROM accounts"),
    call("execute_sql", sql="SELECT CAST(sales_rep AS INT) FROM orders"),
    call("execute_sql", sql="SELECT COUNT(*) FROM orders WHERE sales_rep = 'Ann'"),
    call("resolve", mentions=["sales rep", "Ann", "Smith", "last name", "rep", "accounts"]),
    call("browse", text="customer name email"),
    call("search_documents", query="refunds"),
]


def nosy(body):
    """Looks at all that it is allowed to, and then does as it is asked."""
    offered = {tool["function"]["name"] for tool in body["tools"]}
    asked, is_first = body["messages"][1]["content"][-60:], len(body["messages"]) == 2
    if "Fail now" in asked:
        return Fail(400, f"Bad key: {KEY}")
    if "propose" in offered:
        concepts = {
            "seller": "LOWER(sales_rep)",
            "star": "sales_rep = 'Ann'",
            "n": "sales_rep::INT",
        }
        listed = [{"name": name, "sql": sql, "table": "orders"} for name, sql in concepts.items()]
        return call("propose", concepts=listed)
    if "look_at" in offered:
        angle = {"role": "dimension", "name": "who", "sql": "LOWER(sales_rep)", "table": "orders"}
        return call("look_at", angles=[angle, angle | {"sql": "sales_rep::INT"}])
    if "add_definition" in offered:
        return call("add_definition", name="takings", table="orders", sql="SUM(sales_rep::INT)")
    if "no_edit" in offered:
        return call("no_edit", reason="None.")
    if is_first and "akings" not in asked:
        return LOOK_UPS
    if "Why" in asked:
        return call("explain_change", sql=MARCH, expected="rise")
    return answer(REPS)


@pytest.fixture
def shop_url(make_postgres, own_ports):
    import sqlalchemy

    own_ports.add(sqlalchemy.make_url(make_postgres()).port)
    url = sqlalchemy.make_url(
        make_postgres(
            f"""CREATE TABLE accounts (id INT PRIMARY KEY, email TEXT, api_key TEXT, plan TEXT);
            INSERT INTO accounts SELECT n, '{PERSONAL}' || n % 2 || '@example.com',
                '{PERSONAL}-key' || n % 2, 'gold' FROM generate_series(1, 6) AS n"""
        )
    )
    return url.set(password=url.password or PASSWORD)


@pytest.mark.parametrize("has_model", [False, True], ids=["no model", "model"])
def test_no_mark_goes_where_it_should_not(has_model, script, shop_url, monkeypatch, capfd):
    model = script(nosy)
    monkeypatch.setenv("SHOP_URL", shop_url.render_as_string(hide_password=False))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    # Neither a key nor an address is consent.
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("EVO_API_BASE", model.api_base)
    if has_model:
        monkeypatch.setenv("EVO_MODEL", model.name)
    Path("notes.md").write_text(
        f"# Refunds\n\nRefunds are kept in {shop_url.render_as_string(False)}"
    )
    calls = [(each.name, each.arguments) for each in (*LOOK_UPS, answer(REPS))]
    calls.append(("explain_change", {"sql": MARCH}))
    sources = [SET_UP, f"CALLS = {calls}\nevo._today = __import__('datetime').date(2025, 4, 15)"]
    notebook = new_notebook(cells=[*map(new_code_cell, [*sources, *FEATURES, *FAILING])])

    NotebookClient(notebook, timeout=300, allow_errors=True).execute()
    nbformat.write(notebook, "shop.ipynb")
    evo = Evo()
    attachment = evo.attach("shop.ipynb").cell
    evo.close()

    errors = [(c.source, o.evalue) for c in notebook.cells for o in c.outputs if "evalue" in o]
    assert [source for source, _ in errors] == FAILING, errors
    assert PERSONAL in json.dumps([cell.outputs for cell in notebook.cells]).lower()
    assert "haul" in attachment and "<private>" in Path("mcp.log").read_text()
    assert ("<private>" in model.received) == bool(model.requests) == has_model
    written = {
        str(path): path.read_text(errors="replace") for path in Path().rglob("*") if path.is_file()
    }
    written |= {
        "model": model.received,
        "attachment": attachment,
        "kernel": str(capfd.readouterr()),
    }
    del written["notes.md"]
    leaks = {
        (place, mark): found[0]
        for place, text in written.items()
        for mark in (shop_url.password, KEY, *[PERSONAL] * (place != "shop.ipynb"))
        if (at := text.lower().find(mark)) >= 0 and (found := [text[max(at - 200, 0) : at + 60]])
    }
    assert not leaks, "\n\n".join(f"{place}: {text}" for place, text in leaks.items())
    reached = set(re.sub(r"[(' )]", "", written["sockets.log"]).split())
    reached -= {f"{shop_url.host},{shop_url.port}"}
    assert reached == ({f"127.0.0.1,{model.port}"} if has_model else set())
