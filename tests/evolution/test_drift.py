import pandas as pd
import pytest

from evo_jupyter.view.ontology import history_view
from tests.evolution.tills import BRANCH, TAKINGS, rows, teach, txn

PAID = "SUM(amt) FILTER (WHERE st = 'P')"


@pytest.fixture
def evo(make_evo):
    evo = make_evo(txn=txn())
    evo.define("takings", PAID)
    assert (evo.ask("Takings in York").notes, evo.drift()) == ([], [])
    return evo


def with_a_new_code():
    return txn().assign(st=["P", "P", "V", "P", "V", "P", "P", "S"])


def drift_notes(answer):
    return [note for note in answer.notes if note.startswith("Drift")]


def test_a_word_whose_column_is_gone_does_not_fall_to_another_meaning(evo):
    evo.connect(txn().drop(columns="amt").assign(takings=1), "txn")
    answer = evo.ask("Total takings")
    assert (answer.status, answer.reason) == (
        "unknown",
        "“takings” rests on txn.amt, which is gone.",
    )
    assert rows(evo.ask("Total qty")) == [[20]]
    evo.forget("takings")
    assert rows(evo.ask("Total takings")) == [[8]]


def test_a_renamed_column_is_repaired_through_the_gate(evo):
    evo.connect(txn().rename(columns={"amt": "net"}), "txn")
    evo.teach("Takings in Leeds", "SELECT SUM(net) FROM txn WHERE st = 'P' AND loc = 'Leeds'")
    (repair,) = evo.evolve().accepted
    assert (repair.patch.kind, repair.fixed) == ("repair", ["Takings in Leeds"])
    assert rows(evo.ask("Takings in York")) == [[105]]
    assert evo.drift() == []
    assert (
        f"until 2025-04-15: takings = {PAID}".replace("R (", "R(")
        in evo.resolve("takings")[0].related
    )


def test_with_no_taught_answer_a_repair_waits(evo, make_evo):
    later = make_evo(txn=txn().rename(columns={"amt": "net"}))
    (waiting,) = later.evolve().waiting
    assert later.ask("Takings in York").status == "unknown"
    later.accept(waiting.patch.label)
    assert rows(later.ask("Takings in York")) == [[105]]
    later.define("takings", "SUM(net)")
    assert rows(later.ask("Takings in York")) == [[605]]


def test_a_new_code_marks_the_answers_that_rest_on_it(evo):
    evo.connect(with_a_new_code(), "txn")
    evo.define("takings", PAID)
    (note,) = drift_notes(evo.ask("Takings in York"))
    assert "txn.st now holds 'S', unknown when “takings” was defined" in note
    assert drift_notes(evo.ask("Total qty")) == []
    assert len(history_view(evo).evolution.drift) == 1


@pytest.mark.parametrize(("choice", "takings"), [("Revise", 105), ("Keep", 20)])
def test_the_user_says_what_a_new_code_means(evo, choice, takings):
    evo.connect(with_a_new_code(), "txn")
    offered = {each.patch.summary.split()[0]: each.patch.label for each in evo.evolve().waiting}
    evo.accept(offered[choice])
    answer = evo.ask("Takings in York")
    assert (rows(answer), drift_notes(answer)) == ([[takings]], [])
    assert not [each for each in evo.patches() if each.status == "waiting"]


def test_a_taught_answer_says_what_a_new_code_means(evo):
    evo.connect(with_a_new_code(), "txn")
    evo.teach("Total takings", "SELECT SUM(amt) FROM txn WHERE st IN ('P', 'S')")
    assert len(evo.evolve().accepted) == 1
    assert rows(evo.ask("Takings in York")) == [[105]]


def test_a_key_that_stops_being_unique(evo, make_evo):
    later = make_evo(txn=pd.concat([txn(), txn().head(1)], ignore_index=True))
    (note,) = drift_notes(later.ask("Total qty"))
    assert "txn_id no longer identifies one row of txn: 9 rows share 8 values" in note
    assert drift_notes(evo.ask("Total qty")) == []
    later.accept(later.evolve().waiting[0].patch.label)
    assert drift_notes(later.ask("Total qty")) == []


def test_what_was_learnt_drifts_too(make_evo):
    evo = teach(make_evo(txn=txn()), TAKINGS + BRANCH)
    evo.evolve()
    evo.connect(with_a_new_code().rename(columns={"loc": "site"}), "txn")
    assert sorted(each.kind for each in evo.drift()) == ["code", "column"]
    assert "txn.loc, which is gone" in evo.ask("Total qty by branch").reason
    done = evo.evolve()
    assert len(done.unusable) == 3
    evo.accept(next(each.patch.label for each in done.waiting if "branch" in each.patch.summary))
    assert len(rows(evo.ask("Total qty by branch"))) == 3


def test_a_rule_whose_column_is_gone_stops_every_answer(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("How many txn are there?", "SELECT COUNT(*) FROM txn WHERE st <> 'V'")
    evo.teach("Total amt", "SELECT SUM(amt) FROM txn WHERE st <> 'V'")
    evo.evolve()
    evo.connect(txn().rename(columns={"st": "state"}), "txn")
    assert "txn.st, which is gone" in evo.ask("Total qty").reason
    evo.accept(
        next(each.patch.label for each in evo.evolve().waiting if "state" in each.patch.summary)
    )
    assert rows(evo.ask("Total qty")) == [[15]]


def test_a_revised_definition_supersedes_the_old_one(evo):
    evo.define("takings", "SUM(amt)")
    edges = "MATCH (a:Source)-[e:superseded_by]->(b) RETURN a.name, b.name, CAST(e.date AS STRING)"
    assert evo.cypher(edges).values.tolist() == [
        ["takings = SUM(amt) FILTER(WHERE st = 'P')", "takings", "2025-04-15"]
    ]
    assert rows(evo.ask("Takings in York")) == [[605]]


def test_a_follow_up_does_not_let_a_broken_word_fall_to_another_meaning(evo):
    evo.connect(txn().drop(columns="amt").assign(takings=1), "txn")
    assert evo.ask("and for Hull?").reason == "“takings” rests on txn.amt, which is gone."
