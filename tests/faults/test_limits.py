"""Past a limit comes a refusal that names it, in a process that may take little more memory."""

import gzip
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from evo_jupyter import Evo, EvoError
from kernel_tools.sources import result_size
from tests.faults.children import finish, on_linux, start

WIDE = "SELECT a.note FROM {0} AS a, {0} AS b"


def allow(megabytes):
    """So much beyond what the process has now."""
    import resource

    held = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (held + megabytes * 10**6, -1))


def refused(message, attempt, *given):
    with pytest.raises(EvoError, match=message):
        attempt(*given)


def pass_each_limit():
    notes = pd.DataFrame({"note": [f"{n} {'x' * 1000}" for n in range(3000)]})
    with closing(sqlite3.connect("memos.sqlite")) as connection:
        notes.to_sql("memos", connection)
    evo = Evo(namespace={"notes": notes, "digits": pd.DataFrame({"n": range(4000)})})
    evo.connect("memos.sqlite")
    evo.ask("How many notes are there?")
    for name in ("huge.csv", "huge.json", "huge.xlsx", "huge.md", "huge.pdf", "huge.evo.json"):
        with Path(name).open("wb") as file:
            file.truncate(10**10)
    Path("bomb.json.gz").write_bytes(gzip.compress(b" " * 10**7) * 1000)
    allow(900)

    refused("4,000 characters", evo.ask, "why " * 10**6)
    refused("200,000 characters", evo.teach, "Sum", f"SELECT {'1 + ' * 10**6}n FROM digits")
    limits = {"csv": 500, "json": 200, "xlsx": 500, "md": 2, "pdf": 100}
    for suffix, megabytes in limits.items():
        refused(f"{megabytes} MB", evo.connect, f"huge.{suffix}")
    refused("200 MB", evo.connect, "bomb.json.gz")
    refused("4 MB", evo.load, "huge.evo.json")
    refused("4 MB", evo.use_attachment, " " * 5_000_000)
    refused("10,000,000 rows", evo.teach, "Pairs", "SELECT a.n FROM digits AS a, digits AS b")
    # These are 9 GB. The real limit is lowered, since a test machine may not have it to spare.
    result_size.MAX_RESULT_BYTES = 10**8
    for table in ("notes", "memos"):
        refused(r"more than 0\.1 GB", evo.teach, "Pairs", WIDE.format(table))
    result_size.MAX_RESULT_BYTES = 10**11
    refused("does not fit in memory", evo.teach, "Pairs", WIDE.format("memos"))
    assert evo.ask("How many memos are there?").df.iat[0, 0] == 3000


@on_linux
def test_each_limit_under_a_memory_cap():
    finish(start(pass_each_limit))
