import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from comm.base_comm import BaseComm, CommManager
from pandas.testing import assert_frame_equal

from evo_jupyter.notebook.comm import TARGET
from evo_jupyter.notebook.comm_actions import Actions
from evo_jupyter.notebook.session import Session
from evo_jupyter.notebook.sql import as_code
from tests.view.mirror import extension_source, interfaces_in


class Frontend(BaseComm):
    def publish_msg(self, msg_type, data=None, **_):
        self.reply = data

    def __call__(self, action, **arguments):
        self.handle_msg({"content": {"data": {"action": action, "arguments": arguments}}})
        return self.reply


@pytest.fixture
def session(shell):
    """A session that has a kernel, and the Evo of the shell's magics."""
    shell.kernel = SimpleNamespace(comm_manager=CommManager())
    session = Session(shell)
    session.accept = shell.kernel.comm_manager.targets[TARGET]
    del shell.kernel
    session.evo = shell.run_line_magic("evo", "api")
    return session


@pytest.fixture
def frontend(session):
    frontend = Frontend(primary=False)
    session.accept(frontend, {})
    return frontend


def ask(shell, question, cell="a", options=""):
    return shell.run_cell(f"%%evo {options}\n{question}", cell_id=cell).result


def test_there_is_a_frontend_while_a_comm_is_open(session):
    assert not session.has_frontend
    frontend = Frontend(primary=False)
    session.accept(frontend, {})
    assert session.has_frontend
    frontend.handle_close({})
    assert not session.has_frontend


def test_a_refusal_is_a_reply(frontend):
    assert "Run the cell again" in frontend("right", cell="never run")["error"]
    assert "no action close" in frontend("close")["error"]
    assert frontend("changed_sources", cell="never run") == {"result": None}


def test_a_rebound_frame_has_changed(shell, frontend):
    ask(shell, "total revenue")
    assert frontend("changed_sources", cell="a") == {"result": []}
    shell.run_cell("orders = orders.head(1)")
    assert frontend("changed_sources", cell="a") == {"result": ["orders"]}


def test_right_never_confirms_another_cells_answer(shell, frontend):
    ask(shell, "total revenue")
    shell.run_cell("other = orders.head(1)")
    ask(shell, "total revenue", cell="b", options="--on other")
    assert "answered differently" in frontend("right", cell="a")["error"]
    assert "Taught" in frontend("right", cell="b")["result"]


def test_code_gives_the_same_frame_from_mistyped_columns(shell, frontend, tmp_path):
    with closing(sqlite3.connect(tmp_path / "school.db")) as database:
        database.executescript(
            "CREATE TABLE exams (subject TEXT, score TEXT);"
            "INSERT INTO exams VALUES ('Art', '9'), ('Art', '10'), ('Law', ''), ('Law', '4');"
        )
    shell.run_line_magic("evo", f"connect {tmp_path / 'school.db'}")
    answer = ask(shell, "average score by subject")
    assert_frame_equal(shell.run_cell(frontend("code", cell="a")["result"]).result, answer.df)


@pytest.mark.parametrize("text", ['"""); raise SystemExit #', '\\" \\n """""', "a\rb\u202e"])
def test_text_in_a_query_stays_text_in_its_code(shell, text):
    code = as_code(f'SELECT \'{text}\' AS "said" FROM "orders"')
    assert shell.run_cell(code).result["said"][0] == text


def test_the_extension_declares_the_same_actions(session):
    source = extension_source("requests.ts")
    assert interfaces_in(source)["Requests"] == set(Actions(session.evo).by_name)
    assert f"'{TARGET}'" in source
