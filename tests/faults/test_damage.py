"""A journal that is damaged, or from a newer release, is named as such and left as it is."""

import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from evo_jupyter import Evo, EvoError
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.journal_file import FORMAT
from tests.evolution.tills import TAKINGS, rows, teach, txn


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    evo = Evo(tmp_path_factory.mktemp("used"), model="builtin", namespace={"txn": txn()})
    teach(evo, TAKINGS)
    evo.define("peak", "MAX(amt)")
    evo.evolve()
    evo.ask("What is the peak?")
    evo.mark_wrong("What is the peak?")
    evo.close()
    return evo.workspace


@pytest.fixture
def path(workspace, tmp_path):
    return shutil.copytree(workspace, tmp_path / ".evo") / "journal.sqlite"


def use_everything(make_evo):
    with closing(make_evo(txn=txn())) as evo:
        first, *_ = evo.history()
        evo.diff(first)
        evo.patches()
        evo.mark_wrong("What is the peak?")
        evo.evolve()
        return rows(evo.ask("What is the peak?")), rows(evo.ask("Takings in York"))


def stored(path, table):
    with closing(sqlite3.connect(path)) as connection:
        connection.text_factory = bytes
        return connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("records", "body = replace(body, 'MAX(amt)', 'MAX(qty)')"),
        ("records", "body = substr(body, 1, 20)"),
        ("records", "body = CAST(x'ff' AS TEXT)"),
        ("versions", "patch = replace(patch, 'MAX(amt)', 'MAX(qty)')"),
        ("versions", "at = 'never'"),
        ("trajectories", "body = '{'"),
        ("trajectories", "body = '{}'"),
        ("fingerprints", "body = '[]'"),
        ("ledger", "body = replace(body, 'accepted', 'rejected')"),
    ],
)
def test_damage_inside_a_row(make_evo, path, table, change):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"UPDATE {table} SET {change}")
    before = stored(path, table)
    with pytest.raises(OntologyError, match=r"journal\.sqlite is damaged"):
        use_everything(make_evo)
    assert stored(path, table) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"<<<<<<< HEAD\n" + data,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-4096] + bytes(4096),
        lambda data: data.replace(b"\n", b"\r\n"),
    ],
    ids=["merged", "cut", "zeroed", "as text"],
)
def test_damage_to_the_file(make_evo, path, damage):
    path.write_bytes(before := damage(path.read_bytes()))
    evo = make_evo(txn=txn())
    for attempt in (lambda: evo.ask("Total qty"), lambda: evo.define("units", "SUM(qty)")):
        with pytest.raises(OntologyError, match=r"journal\.sqlite is damaged.*move it away"):
            attempt()
    assert path.read_bytes() == before
    path.rename("aside")
    assert evo.evolve().right_after == 2


def test_a_flipped_bit_never_changes_an_answer(make_evo, path):
    whole, chance = path.read_bytes(), Random(1)
    filled = [at for at, byte in enumerate(whole) if byte]
    for at in chance.sample(filled, 6):
        flipped = bytearray(whole)
        flipped[at] ^= 1 << chance.randrange(8)
        path.write_bytes(flipped)
        try:
            assert use_everything(make_evo) == ([[500]], [[105]]), at
        except EvoError as error:
            assert "is damaged" in str(error), at


def test_a_newer_format_is_refused_even_by_a_kernel_that_is_running(make_evo, path):
    running = make_evo(txn=txn())
    running.build()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = stored(path, "versions"), stored(path, "trajectories")
    for evo in (running, make_evo(txn=txn())):
        with pytest.raises(OntologyError, match=f"format {FORMAT + 1}, from a newer evo-jupyter"):
            evo.ask("Total qty")
    assert (stored(path, "versions"), stored(path, "trajectories")) == before
