import pytest

from tests.trade import trade_frames

CELLS = {
    "a": "total revenue",
    "b": "and for Germany?",
    "c": "total cost",
    "d": "and for Spain?",
    "e": "by channel",
}


@pytest.fixture
def run(shell):
    shell.user_ns.update(trade_frames())

    def run_cell(cell, text=None, line=""):
        outcome = shell.run_cell(f"%%evo {line}\n{text or CELLS[cell]}", cell_id=cell)
        outcome.raise_error()
        return outcome.result

    return run_cell


@pytest.fixture
def restart(shell):
    session = shell.magics_manager.registry["EvoMagics"].session
    return lambda: vars(session).pop("evo").close()


def test_a_cell_keeps_its_reading_in_any_order_and_after_a_restart(run, restart):
    first = {cell: run(cell).question for cell in CELLS}
    assert first["e"] == "total cost for Spain by channel"
    assert {cell: run(cell).question for cell in "bbedab"} == {c: first[c] for c in "beda"}
    restart()
    assert {cell: run(cell).question for cell in "ecbd"} == {c: first[c] for c in "ecbd"}


def test_an_edit_above_is_followed_and_pointed_out(run):
    for cell in "abc":
        run(cell)
    run("a", "average revenue")
    answer = run("b")
    assert answer.question == "average revenue for Germany"
    assert "When this cell last ran, it followed “total revenue”." in answer.notes


def test_an_edited_follow_up_keeps_its_cell_until_it_is_told_otherwise(run):
    for cell in "abc":
        run(cell)
    assert run("b", "and for France?").question == "total revenue for France"
    run("c")
    assert run("b", line="--fresh").question == "total cost for Germany"


def test_a_question_about_a_result_works_after_a_restart(run, restart):
    run("a", "revenue by region")
    before = run("b", "which of those is the lowest?").df
    restart()
    run("c")
    assert run("b", "which of those is the lowest?").df.equals(before)


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("", "Which of leaders is the lowest?"),
        ("", "Which row in `leaders` has the lowest revenue?"),
        ("--on leaders", "Which country has the lowest revenue?"),
    ],
)
def test_an_answer_is_named_by_its_variable(run, line, question):
    leaders = run("a", "Top 2 countries by revenue", "-o leaders").df
    run("c")
    assert list(run("b", question, line).df.country) == [leaders.country[1]]


def test_a_variable_does_not_take_a_word_of_the_data(run):
    run("a", "revenue for Spain", "-o revenue")
    assert run("b", "What is the sum of revenue?").follows is None
