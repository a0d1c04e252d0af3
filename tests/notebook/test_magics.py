"""The magics with a real `Evo`."""

import pytest

from evo_jupyter import Answer, Evo, EvoError

TOTAL = "What is the total revenue?"


@pytest.fixture
def run(shell, capsys):
    def printed_by(cell):
        shell.run_cell(cell).raise_error()
        return capsys.readouterr().out

    return printed_by


def test_an_answer_is_shown_and_bound(shell, run):
    assert "42" in run(f"%%evo -o total\n{TOTAL}")
    assert isinstance(shell.user_ns["total"], Answer)
    assert shell.user_ns["total"].df.iloc[0, 0] == 42


@pytest.mark.parametrize("failing", ["--on nowhere", "--no-such-option"])
def test_a_failed_cell_is_short_and_unbinds_its_answer(shell, run, capsys, failing):
    run(f"%%evo -o total\n{TOTAL}")
    result = shell.run_cell(f"%%evo -o total {failing}\n{TOTAL}")
    assert isinstance(result.error_in_exec, EvoError)
    assert "Traceback" not in capsys.readouterr().out
    assert "total" not in shell.user_ns


def test_a_failed_cell_keeps_a_variable_that_is_no_answer(shell):
    assert not shell.run_cell(f"%%evo -o orders --on nowhere\n{TOTAL}").success
    assert len(shell.user_ns["orders"]) == 3


def test_the_stop_button_shows_no_traceback(shell, spy, capsys):
    spy.ask.side_effect = KeyboardInterrupt
    assert not shell.run_cell("%evo why").success
    assert capsys.readouterr().out.strip().endswith(": Stopped.")


def test_a_bug_keeps_its_traceback(shell, spy, capsys):
    spy.ask.side_effect = ZeroDivisionError
    assert not shell.run_cell("%evo why").success
    assert "Traceback" in capsys.readouterr().out


def test_every_line_of_a_cell_reports(run, tmp_path):
    (tmp_path / "our staff.csv").write_text("name,salary\nAnn,3\n")
    printed = run("%evo connect our staff.csv as staff\n%evo model\npass")
    assert "staff" in printed
    assert "Model: builtin" in printed


def test_a_definition_from_start_to_end(shell, run):
    run("%evo build")
    before = shell.run_line_magic("evo", "api").status().version
    run("%evo define net margin = sum(revenue - unit_cost) --alias spread")
    assert "36" in run("%evo What is the spread?")
    assert "net margin" in run("%evo browse margin")
    assert "Mapping: orders" in run("%evo resolve net margin")
    assert "net margin" in run("%evo history")
    assert "net margin" in run(f"%evo diff {before}")
    assert "net margin" in run("%evo cypher MATCH (t:Term) RETURN t.name")
    assert "orders" in run("%evo status")
    run(f"%evo rollback {before}")
    assert shell.run_cell("%evo What is the spread?").result.status == "unknown"


def test_a_taught_question_from_start_to_end(run):
    assert "Taught" in run(
        "%evo teach What is the spread? = SELECT sum(revenue - unit_cost) FROM orders"
    )
    assert "36" in run("%evo What is the spread?")
    assert "wrongly declined" in run("%evo check")
    assert "Forgot “What is the spread?”" in run("%evo forget what is the spread")
    assert "empty" in run("%evo check")


@pytest.mark.parametrize("line", ["supersede a", "supersede a by b by c", "check --runs many"])
def test_a_misused_verb_shows_its_usage(shell, capsys, line):
    assert not shell.run_cell(f"%evo {line}").success
    assert f"Usage: %evo {line.split()[0]}" in capsys.readouterr().out


def test_reloading_keeps_the_same_evo(shell):
    evo = shell.run_cell("%evo api").result
    assert isinstance(evo, Evo)
    assert shell.run_cell("%reload_ext evo_jupyter\n%evo api").result is evo
