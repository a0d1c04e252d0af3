import pytest
from IPython.utils.capture import capture_output

from evo_jupyter.notebook.session import Session
from evo_jupyter.notebook.sharing_actions import ATTACHMENT_MIME_TYPE


def shown(shell, cell):
    with capture_output() as captured:
        shell.run_cell(cell).raise_error()
    return captured.outputs[-1].data


@pytest.mark.parametrize("has_frontend", [True, False])
def test_attach_offers_the_cell_only_with_no_frontend(shell, monkeypatch, has_frontend):
    monkeypatch.setattr(Session, "has_frontend", has_frontend)
    shell.run_line_magic("evo", "define odd order = region <> '<b>'")
    bundle = shown(shell, "%evo attach")
    sent = bundle[ATTACHMENT_MIME_TYPE]
    assert sent.keys() == {"format", "cell", "summary"}
    assert "'<b>'" in sent["summary"]
    assert "<b>" not in bundle["text/html"]
    assert getattr(shell, "rl_next_input", None) == (None if has_frontend else sent["cell"])
    assert "nothing to apply" in shown(shell, sent["cell"])["text/plain"]


def test_export_load_and_adopt_bring_back_what_was_forgotten(shell):
    for line in ("define takings = SUM(revenue)", "export my shop.evo.json", "forget takings"):
        shell.run_line_magic("evo", line)
    assert "not adopted" in shown(shell, "%evo load my shop.evo.json")["text/plain"]
    assert "the definition of takings" in shown(shell, "%evo adopt")["text/plain"]
    assert shell.run_line_magic("evo", "api").status().definitions == ["takings"]


def test_a_damaged_cell_fails_with_no_traceback(shell):
    error = shell.run_cell("%%evo_ontology\n{").error_in_exec
    assert "damaged" in error._render_traceback_()[0]


def test_wrong_drops_a_confirmation_and_keeps_a_correction(shell):
    evo, question = shell.run_line_magic("evo", "api"), "What is the total revenue?"
    evo.ask(question)
    evo.teach(question)
    shell.run_line_magic("evo", "wrong")
    assert "revenue?" not in (evo.workspace / "key.yaml").read_text()
    evo.teach(question, "SELECT MAX(revenue) FROM orders")
    shell.run_line_magic("evo", "wrong")
    assert evo.ask(question).df.iloc[0, 0] == 20
    shell.run_line_magic("evo", "wrong")
    assert evo.ask(question).df.iloc[0, 0] == 42
