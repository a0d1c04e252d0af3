"""The concepts that a model proposes in `build`, beside the answer key."""

import pytest

from tests.scripted_model import ScriptedModel, call


@pytest.fixture
def built(make_evo, orders):
    def build(name, sql, *taught):
        with ScriptedModel(call("propose", concepts=[{"name": name, "sql": sql}])) as model:
            evo = make_evo(orders=orders, options=model.options)
            for question, answer in taught:
                evo.teach(question, answer, unknown=answer is None)
            return evo, evo.build([f"What is the {name}?"]), model

    return build


@pytest.mark.parametrize("answer", [None, "SELECT SUM(revenue) * 0.5 FROM orders"])
def test_a_concept_that_makes_a_taught_answer_wrong_is_rejected(built, answer):
    evo, report, model = built("profit", "SUM(revenue) * 0.3", ("What is our profit?", answer))
    assert report.rejected == ["profit: With it, “What is our profit?” is wrong."]
    assert evo.ask("Profit by region", model="builtin").status == "unknown"
    assert "our profit" not in model.received


def test_an_answer_owns_up_to_a_concept_until_it_is_confirmed(built):
    taught = ("What are our takings?", "SELECT SUM(revenue) FROM orders")
    evo, report, _ = built("takings", "SUM(revenue)", taught)
    assert report.accepted == ["takings = SUM(revenue) on orders"]
    (note,) = evo.ask("Takings by region", model="builtin").notes
    assert note.startswith("A model proposed that “takings” means SUM(revenue).")
    evo.define("takings", "SUM(revenue)")
    assert evo.ask("Takings by region", model="builtin").notes == []
