import pytest

from tests.agent.shop import MARKER
from tests.scripted_model import Call, Fail, call, written

QUESTIONS = ["What are our takings from delivered orders?"]


def propose(**sql_by_name):
    return call("propose", concepts=[{"name": n, "sql": sql} for n, sql in sql_by_name.items()])


def test_confirmed_concepts_are_committed_and_used(script, shop, wire):
    concepts = [
        {"name": "takings", "sql": "SUM(amount)", "table": "orders", "aliases": ["gmv", "status"]},
        {"name": "delivered", "sql": "LOWER(status) = 'shipped'"},
        {"name": "size band", "sql": "CASE WHEN amount > 25 THEN 'big' ELSE 'small' END"},
    ]
    model = script(call("propose", concepts=concepts), call("decline", reason="No."), wire=wire)
    evo = shop(model)
    report = evo.build(QUESTIONS)
    assert (len(report.accepted), report.rejected, len(model.requests)) == (3, [], 1)
    kinds = [found.kind for found in evo.resolve("gmv", "delivered", "size band", "status")]
    assert kinds == ["metric", "filter", "dimension", "dimension"]
    assert evo.history()[-1].author == "model"
    evo.ask("What is the gmv?")
    assert "takings (metric on orders) = SUM(amount)" in model.told()


def test_each_rejection_has_its_reason(script, shop):
    refuted = {
        "ghost": ("SUM(profit)", "No table has profit"),
        "constant": ("SELECT 42 FROM orders", "reads no column"),
        "everything": ("amount > 0", "every row"),
        "nothing": ("amount < 0", "no row"),
        "misspelt": ("status IN ('SHIPPED', 'sent')", "holds no 'sent'. Its labels: 'SHIPPED'"),
        "inner": ("SUM(CASE status WHEN 'sent' THEN 1 ELSE 0 END)", "holds no 'sent'"),
        "abroad": ("orders.amount > 0 AND customers.country <> 'Peru'", "holds no 'Peru'"),
        "valueless": ("SUM(amount) FILTER (WHERE amount < 0)", "no value"),
        "vip": ("email = 'a@example.com'", "private"),
        "leaky": ("CAST(email AS INT)", "withheld"),
        "countries": ("COUNT(country)", "already has this name"),
    }
    model = script(propose(**{name: sql for name, (sql, _) in refuted.items()}))
    report = shop(model).build(QUESTIONS)
    reasons = dict(line.split(": ", 1) for line in report.rejected)
    assert [name for name, (_, why) in refuted.items() if why not in reasons[name]] == []
    assert (report.accepted, len(model.requests)) == ([], 2)
    assert MARKER not in model.received


@pytest.mark.parametrize("first", [propose(delivered="status = 'sent'"), Call("propose", "{")])
def test_one_round_of_repair(script, shop, first):
    report = shop(script(first, propose(delivered="status = 'SHIPPED'"))).build(QUESTIONS)
    assert (report.accepted, report.rejected) == (["delivered = status = 'SHIPPED' on orders"], [])


def test_the_users_definition_stays(script, shop):
    evo = shop(script(propose(takings="MAX(amount)")))
    evo.define("takings", "SUM(amount)")
    assert evo.build(QUESTIONS).accepted == []
    assert evo.resolve("takings")[0].mapping.sql == "SUM(amount)"


def test_many_questions_go_in_batches(script, shop):
    model = script(propose())
    shop(model).build([f"How many orders in week {n}?" for n in range(20)] * 2)
    assert [model.told(at).count("in week") for at in range(len(model.requests))] == [8, 8, 4]


def test_a_model_without_tools_proposes_in_json(script, shop):
    reply = written("propose", concepts=[{"name": "takings", "sql": "SUM(amount)"}])
    assert shop(script(Fail(400, "no tools here"), reply)).build(QUESTIONS).accepted
