"""Where nothing can be written, questions are still answered, and changes are refused."""

import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from evo_jupyter import Evo, EvoError
from evo_jupyter.serving.session import Session
from tests.evolution.tills import TAKINGS, rows, teach, txn
from tests.faults.children import finish, obey_permissions, on_linux, start

pytestmark = on_linux


def read_only(is_on):
    for path in (Path(), *Path().rglob("*")):
        path.chmod((0o555 if is_on else 0o755) if path.is_dir() else 0o444 if is_on else 0o644)


def full(is_on):
    """No file can grow. Python ignores the signal, so each write fails as on a full disk."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0 if is_on else -1, -1))


def kernel(workspace):
    return Evo(workspace, namespace={"txn": txn(), "stock": txn()[["loc"]].assign(crates=2)})


def assert_answers_and_refuses(evo, why, is_used):
    answer = evo.ask("Total crates")
    assert rows(answer) == [[16]]
    assert re.search(f"Nothing of this is remembered.*cannot be written.*({why})", str(answer))
    assert rows(evo.ask("And only for York?")) == [[6]]
    assert evo.explore(on="txn") and evo.browse("qty") and not evo.drift()
    assert not Session(evo).call("answer", {"sql": "SELECT MAX(qty) FROM txn"}, "a").failed
    changes = [
        lambda: evo.define("haul", "SUM(crates)"),
        lambda: evo.teach("Riddle", unknown=True),
        lambda: evo.forget("qty"),
    ]
    if is_used:
        assert rows(evo.ask("What is the peak?")) == [[500]]
        assert rows(evo.ask(TAKINGS[1][0])) == [[70]]
        changes += [evo.evolve, lambda: evo.rollback(evo.history()[0]), lambda: evo.export("a.yml")]
    for change in changes:
        with pytest.raises(EvoError, match=r"(?i)cannot (be|write)"):
            change()


def work_through():
    cases = [
        *((read_only, "read-only|denied", state) for state in ("new", "closed", "crashed")),
        *((full, "full|large", state) for state in ("new", "open", "crashed")),
    ]
    for number, (hinder, why, state) in enumerate(cases):
        workspace = f"workspace-{number}"
        if state != "new":
            shutil.copytree("crashed" if state == "crashed" else ".evo", workspace)
        with closing(kernel(workspace)) as evo:
            if state == "open":
                evo.history()
            hinder(True)
            try:
                assert_answers_and_refuses(evo, why, is_used=state != "new")
            finally:
                hinder(False)
            evo.define("haul", "SUM(crates)")
            assert evo.ask("What is the haul?").notes == []
        with closing(kernel(workspace)) as evo:
            # Before anything is built anew.
            assert {"haul"} <= {each.name for each in evo.attachment().contents.definitions}
            assert rows(evo.ask("What is the haul?")) == [[16]]


def test_a_full_disk_and_a_read_only_folder(make_evo):
    evo = teach(make_evo(txn=txn()), TAKINGS)
    evo.define("peak", "MAX(amt)")
    shutil.copytree(".evo", "crashed")
    assert Path("crashed/journal.sqlite-wal").stat().st_size
    evo.close()
    finish(start(work_through, preexec_fn=obey_permissions))
    assert not [*Path().glob("**/.*.yml.*"), *Path().glob("**/.key.yaml.*")]
