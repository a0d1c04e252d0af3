import pandas as pd
import pytest

from kernel_tools.errors import OntologyError
from tests.scripted_model import ScriptedModel, answer


def ledger(amount, **more):
    return pd.DataFrame({"sale_id": [1, 2], "region": ["N", "S"], "amount": amount, **more})


def signals(found):
    return [(each.source, each.by, each.set_aside) for each in found.superseded]


@pytest.fixture
def evo(make_evo):
    evo = make_evo(sales_2024=ledger(1, fee=3), sales=ledger(10), staff=pd.DataFrame({"age": [30]}))
    evo.supersede("sales_2024", "sales", "Restated")
    return evo


def test_an_answer_uses_the_table_in_force_and_names_the_other(evo):
    found = evo.ask("What is the total amount?")
    assert found.df.iloc[0, 0] == 20
    assert signals(found) == [("sales_2024", "sales", True)]
    assert (found.superseded[0].reason, str(found.superseded[0].date)) == ("Restated", "2025-04-15")
    assert evo.ask("What is the average age?").superseded == []


def test_the_old_table_answers_when_it_is_asked_for(evo):
    for found in (evo.ask("Total amount in sales_2024"), evo.ask("Total amount", on="sales_2024")):
        assert found.df.iloc[0, 0] == 2
        assert signals(found) == [("sales_2024", "sales", False)]


def test_a_refusal_names_the_old_table_that_could_have_answered(evo):
    found = evo.ask("What is the total fee?")
    assert (found.status, signals(found)) == ("unknown", [("sales_2024", "sales", True)])
    assert evo.ask("What is the total margin?").superseded == []


def test_the_edge_is_in_the_graph_and_the_journal(evo, make_evo):
    edges = "MATCH (a:Source)-[e:superseded_by]->(b) RETURN a.name, b.name, e.reason"
    assert evo.cypher(edges).to_numpy().tolist() == [["sales_2024", "sales", "Restated"]]
    before, made = evo.history()[-2:]
    assert "sales_2024 by sales" in str(evo.diff(before, made))
    assert evo.supersede("sales_2024", "sales", "Restated") == made
    later = make_evo(sales_2024=ledger(1, fee=3), sales=ledger(10))
    assert later.ask("Total amount").df.iloc[0, 0] == 20
    evo.forget("sales_2024")
    assert evo.ask("Total amount").status == "ambiguous"
    evo.rollback(made)
    assert evo.ask("Total amount").status == "answered"
    evo.rollback(before)
    assert evo.cypher(edges).empty


def test_chains_are_followed_and_cycles_refused(evo):
    evo.connect(ledger(100), "bookings")
    evo.supersede("sales", "bookings")
    assert evo.ask("Total amount").df.iloc[0, 0] == 200
    found = evo.ask("What replaced sales_2024?")
    assert found.superseded[0].chain == ["sales_2024", "sales", "bookings"]
    assert [hop.target for hop in found.path] == ["sales", "bookings"]
    for old, by, why in [
        ("bookings", "sales_2024", "cycle"),
        ("sales", "sales", "cycle"),
        ("sales", "ghost", "ghost"),
        ("sales", "age", "Only a table"),
    ]:
        with pytest.raises(OntologyError, match=why):
            evo.supersede(old, by)


def test_a_name_only_prompts_a_suggestion(make_evo):
    evo = make_evo(sales=ledger(1), sales_v2=ledger(10))
    found = evo.ask("What is the total amount?")
    assert (found.status, found.superseded) == ("ambiguous", [])
    assert "%evo supersede sales by sales_v2" in found.next_steps[-1]
    evo.supersede("sales", "sales_v2")
    assert evo.ask("Total amount of sales").df.iloc[0, 0] == 20
    assert evo.ask("Total amount in the sales table").df.iloc[0, 0] == 2


def test_a_model_is_sent_back_from_a_superseded_table(make_evo):
    replies = [answer(f"SELECT SUM(amount) FROM {name}") for name in ("sales_2024", "sales")]
    with ScriptedModel(*replies) as model:
        evo = make_evo(sales_2024=ledger(1), sales=ledger(10), options=model.options)
        evo.supersede("sales_2024", "sales")
        found = evo.ask("What is the total amount?")
    assert "sales_2024 is superseded. Use sales." in model.told()
    assert (found.df.iloc[0, 0], signals(found)) == (20, [("sales_2024", "sales", True)])


def test_a_superseded_definition_answers_only_to_its_own_name(make_evo):
    evo = make_evo(sales=ledger(10, fee=1))
    evo.define("gross takings", "SUM(amount)", aliases=["income"])
    evo.define("net takings", "SUM(amount - fee)", aliases=["income"])
    evo.supersede("gross takings", "net takings")
    old, shared, new = (
        evo.ask(f"What is the {name}?") for name in ("gross takings", "income", "net takings")
    )
    assert (old.df.iloc[0, 0], signals(old)) == (20, [("gross takings", "net takings", False)])
    assert (shared.df.iloc[0, 0], signals(shared)) == (18, [("gross takings", "net takings", True)])
    assert signals(new) == []
    evo.forget("net takings")
    assert evo.ask("What is the gross takings?").superseded == []
