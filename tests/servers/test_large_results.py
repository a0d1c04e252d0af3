"""A result past a limit is refused without taking it in, and the connection serves on."""

import pytest

from evo_jupyter import Evo
from kernel_tools.sources import result_size
from kernel_tools.sql import long_results, run
from tests.faults.children import finish, on_linux, start
from tests.faults.test_limits import allow, refused
from tests.servers.asking import value

ROWS = ", ".join(f"({n}, '{'x' * (9000 if n == 1 else 1)}')" for n in range(4000))
SCRIPT = f"CREATE TABLE memos (n INT, note TEXT); INSERT INTO memos VALUES {ROWS}"
PAIRS = "SELECT a.n FROM memos AS a, memos AS b"


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def database(request):
    return str(request.getfixturevalue(f"make_{request.param}")(SCRIPT))


def pass_each_limit(database):
    evo = Evo()
    evo.connect(database)
    assert value(evo, "How many memos are there?") == 4000
    allow(400)

    refused("more than 10,000,000 rows", evo.teach, "Pairs", PAIRS)
    # 36 GB, of which the first 200,000 rows alone would not fit.
    wide = "SELECT a.note FROM memos AS a, memos AS b, memos AS c WHERE a.n = 1 AND b.n < 1000"
    result_size.MAX_RESULT_BYTES = 5 * 10**7
    refused(r"more than 0\.05 GB", evo.teach, "Notes", wide)
    assert value(evo, "What is the highest n of memos?") == 3999


@on_linux
def test_each_limit_under_a_memory_cap(database):
    finish(start(pass_each_limit, database))


def test_a_long_result_within_the_limits_is_whole_and_in_order(make_evo, database, monkeypatch):
    monkeypatch.setattr(long_results, "SHORT_ROWS", 10)
    monkeypatch.setattr(run, "MAX_RESULT_ROWS", 3000)
    evo = make_evo(database)

    evo.teach("Most", "SELECT n FROM memos WHERE n < 3000 ORDER BY n DESC")
    evo.teach("Top", "SELECT n FROM memos ORDER BY n LIMIT 3000")

    assert evo.ask("Most").df["n"].tolist() == list(reversed(range(3000)))
    assert len(evo.ask("Top").df) == 3000
    for ending in ("WHERE n <= 3000", "LIMIT 3001", "LIMIT 9999 OFFSET 999"):
        refused("more than 3,000 rows", evo.teach, "More", f"SELECT n FROM memos {ending}")
