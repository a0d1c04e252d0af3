"""What waits, what is remembered, and what the user can do about a patch."""

import json

import pytest
from click.testing import CliRunner

from evo_jupyter import EvoError
from evo_jupyter.cli import main
from evo_jupyter.view.ontology import diff_view, history_view
from tests.evolution.tills import BRANCH, TAKINGS, rows, teach, txn


@pytest.fixture
def evo(make_evo):
    return make_evo(txn=txn())


def test_one_example_waits_for_a_click(evo):
    done = teach(evo, TAKINGS[:1]).evolve()
    (waiting,) = done.waiting
    assert not done.accepted
    assert f"%evo accept {waiting.patch.label}" in str(done)
    assert evo.ask("Takings in York").status == "unknown"
    assert [row.actions for row in history_view(evo).evolution.waiting] == [["accept", "reject"]]
    assert evo.accept(waiting.patch.label[:5]).author == "user"
    assert rows(evo.ask("Takings in York")) == [[105]]


def test_a_second_example_lets_the_gate_decide(evo):
    teach(evo, TAKINGS[:1]).evolve()
    assert "%evo evolve" not in evo.teach(*TAKINGS[1]).summary
    assert len(evo.evolve().accepted) == 1
    assert not [each for each in evo.patches() if each.status == "waiting"]


def test_teaching_says_when_there_is_enough(evo):
    assert "%evo evolve" not in evo.teach(*TAKINGS[0]).summary
    assert "%evo evolve" in evo.teach(*TAKINGS[1]).summary


def test_a_gain_under_the_margin_waits(evo):
    done = teach(evo, TAKINGS).evolve(margin=2)
    assert not done.accepted
    assert "margin of 2" in done.waiting[0].reason


def test_nothing_is_tried_twice_on_the_same_evidence(evo):
    evo.teach("Total amt", "SELECT SUM(amt) FROM txn WHERE st <> 'V'")
    evo.teach("Total qty", "SELECT SUM(qty) FROM txn")
    (rejected,) = evo.evolve().decisions
    assert (rejected.status, rejected.signature) == ("rejected", "wrong result: txn")
    assert evo.evolve().decisions == []
    evo.teach("Total qty", "SELECT SUM(qty) FROM txn WHERE st <> 'V'")
    assert [each.patch.id for each in evo.evolve().accepted] == [rejected.patch.id]


@pytest.mark.parametrize("undo", ["rollback", "forget", "reject"])
def test_what_the_user_undoes_stays_undone(evo, undo):
    evo.build()
    before = evo.history()[-1]
    (accepted,) = teach(evo, BRANCH).evolve().accepted
    assert evo.ask("Total qty by branch").status == "answered"
    getattr(evo, undo)({"rollback": before, "forget": "branch"}.get(undo, accepted.patch.label))
    evo.teach("Lowest amt by branch", "SELECT loc, MIN(amt) FROM txn GROUP BY loc")
    assert not evo.evolve().accepted
    assert evo.ask("Total qty by branch").status == "unknown"


def test_a_patch_is_a_version_that_another_kernel_sees(evo, make_evo):
    teach(evo, TAKINGS).evolve()
    version = evo.history()[-1]
    assert version.author == "evolution"
    assert "“takings” means SUM(amt)" in diff_view(evo, version.id).lines[0].text
    assert rows(make_evo(txn=txn()).ask("Takings in York")) == [[105]]


def test_the_users_definition_replaces_a_learnt_one_and_says_what_it_changes(evo):
    teach(evo, TAKINGS).evolve()
    made = evo.define("takings", "SUM(amt)")
    assert made.changes == tuple(f"“{q}” was right, and is now wrong." for q, _ in TAKINGS)
    assert rows(evo.ask("Takings in York")) == [[605]]
    evo.forget("takings")
    assert evo.ask("Takings in York").status == "unknown"


def test_words_that_recur_untaught_are_reported(evo):
    evo.ask("Takings in York")
    evo.ask("Takings in Hull")
    evo.ask("Shrinkage in Hull")
    (found,) = evo.evolve().diagnosed
    assert (found.signature, found.taught) == ("unresolved words: takings", False)


def test_only_affected_questions_are_run_again(evo):
    others = [
        (f"Total qty in {p}", f"SELECT SUM(qty) FROM txn WHERE loc = '{p}'")
        for p in ("York", "Hull")
    ]
    asked, answer = [], evo._answer
    evo._answer = lambda question, *rest, **how: (
        asked.append(question) or answer(question, *rest, **how)
    )
    assert teach(evo, TAKINGS + others).evolve().accepted
    assert [asked.count(question) for question, _ in others] == [1, 1]


@pytest.mark.parametrize("after", range(0, 12, 3))
def test_an_interrupt_leaves_no_trial_in_force(evo, after):
    teach(evo, TAKINGS + BRANCH)
    answer, left = evo._answer, iter(range(after, -1, -1))

    def interrupted(*given, **how):
        if not next(left):
            raise KeyboardInterrupt
        return answer(*given, **how)

    evo._answer = interrupted
    with pytest.raises(KeyboardInterrupt):
        evo.evolve()
    evo._answer = answer
    assert evo._ontology.overlay.on_trial == ()
    evo.evolve()
    assert sorted(p.name for p in evo._ontology.patches()) == ["branch", "takings"]


def test_the_command_evolves_a_workspace(make_evo, tmp_path):
    txn().to_csv(tmp_path / "txn.csv", index=False)
    teach(make_evo(tmp_path / "txn.csv"), TAKINGS)
    result = CliRunner().invoke(main, ["evolve", "txn.csv", "--json"])
    assert json.loads(result.stdout)["right_after"] == 2
    assert "105" in CliRunner().invoke(main, ["ask", "Takings in York", "txn.csv"]).stdout


def test_bad_input_is_named(evo, make_evo):
    with pytest.raises(EvoError, match="above zero"):
        evo.evolve(rounds=0)
    with pytest.raises(EvoError, match="matches no patch"):
        evo.accept("ffff")
    with pytest.raises(EvoError, match="No data"):
        make_evo().evolve()
