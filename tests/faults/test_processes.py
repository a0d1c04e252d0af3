"""Kernels that are killed while they write, and kernels that write at once."""

import _thread
import os
import shutil
import signal
import sqlite3
import sys
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from evo_jupyter import Evo
from evo_jupyter.evolution.key.file import read_key
from kernel_tools.ontology import journal_file
from kernel_tools.ontology.journal import Journal
from tests.evolution.tills import BRANCH, TAKINGS, rows, teach, txn
from tests.faults.children import finish, on_linux, start

pytestmark = on_linux


def assert_whole(workspace):
    """The versions are one chain, and add up to the records that stand."""
    with closing(Journal(workspace)) as journal:
        history = journal.history()
        assert [each.parent for each in history] == [None, *(each.id for each in history[:-1])]
        made = {change.id: change.after for change in journal.diff(None, journal.head()).changes}
        assert made == journal._records("TRUE")


def killed_at_each_statement(work):
    """A fork for each statement that writes, which dies as that statement starts."""
    # Once unharmed, so that the forks have nothing left to import.
    work_in(shutil.copytree(".evo", Path("whole")), work)
    connect = journal_file._connect
    for point in count():
        shutil.copytree(".evo", workspace := Path(f"copy-{point:03}"))
        if not os.fork():
            break
        if (code := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(code)
    kinds = []

    def trace(sql):
        # One row of a batch is as good as another.
        kind = sql.split()[:3]
        if kind[0] in ("INSERT", "COMMIT") and kind not in kinds[-1:]:
            kinds.append(kind)
            if len(kinds) > point:
                os.kill(os.getpid(), signal.SIGKILL)

    def traced(address):
        connection = connect(address)
        connection.set_trace_callback(trace)
        return connection

    journal_file._connect = traced
    work_in(workspace, work)
    os._exit(0)


def work_in(workspace, work):
    with closing(Evo(workspace, namespace={"txn": txn()})) as evo:
        if work == "define":
            evo.define("peak", "MAX(amt)")
            (workspace / "acknowledged").touch()
            evo.define("peak", "MAX(qty)")
        else:
            evo.evolve()


def test_kill_9_during_define(make_evo):
    make_evo(txn=txn()).build()
    finish(start(killed_at_each_statement, "define"))
    peaks = []
    for workspace in sorted(Path().glob("copy-*")):
        assert_whole(workspace)
        with closing(Evo(workspace, namespace={"txn": txn()})) as evo:
            answer = evo.ask("What is the peak?")
        peak = None if answer.df is None else answer.df.iat[0, 0]
        peaks.append(((workspace / "acknowledged").exists(), peak))
    assert [*dict.fromkeys(peaks)] == [(False, None), (True, 500), (True, 5)]


def test_kill_9_during_evolve(make_evo):
    teach(make_evo(txn=txn()), TAKINGS).build()
    finish(start(killed_at_each_statement, "evolve"))
    learnt = set()
    for workspace in sorted(Path().glob("copy-*")):
        assert_whole(workspace)
        with closing(Evo(workspace, namespace={"txn": txn()})) as evo:
            accepted = [each.patch.id for each in evo.patches() if each.status == "accepted"]
            evo.status()
            assert accepted == [patch.id for patch in evo._ontology.patches()]
            if len(accepted) not in learnt:
                assert evo.evolve().right_after == 2
            learnt.add(len(accepted))
    assert learnt == {0, 1}


def write_everything(name):
    evo = Evo(namespace={"txn": txn()})
    print(flush=True)
    input()
    for number in range(5):
        evo.define(f"{name} figure {'abcde'[number]}", f"SUM(qty) + {number}")
        evo.define("contested", f"SUM(qty) + {len(name)}")
        evo.teach(f"Riddle {number} of {name}", unknown=True)
        evo.ask("Total qty")
        if number == 2:
            teach(evo, TAKINGS if name == "ann" else BRANCH).evolve()


def test_two_kernels_define_teach_and_evolve_at_once(make_evo):
    children = [start(write_everything, name) for name in ("ann", "bert")]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    for child in children:
        finish(child)
    evo = make_evo(txn=txn())
    assert_whole(evo.workspace)
    assert len(evo._ontology.journal.trajectories()) == 10
    assert len(read_key(evo.workspace / "key.yaml").questions) == 14
    assert sum("figure" in name for name in evo.status().definitions) == 10
    assert rows(evo.ask("What is the contested?")) in ([[23]], [[24]])
    assert rows(evo.ask("Takings by branch")) == [["Hull", 110], ["Leeds", 70], ["York", 105]]


def test_a_lock_that_is_never_let_go(make_evo, monkeypatch):
    evo = make_evo(txn=txn())
    evo.build()
    with closing(sqlite3.connect(evo.workspace / "journal.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        threading.Timer(0.3, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            evo.define("peak", "MAX(amt)")
        monkeypatch.setattr(journal_file, "_LOCK_WAIT_SECONDS", 0)
        assert "another process holds its lock" in evo.ask("Total qty").notes[-1]
    evo.define("peak", "MAX(amt)")
    assert evo.ask("What is the peak?").notes == []
