"""Questions of several kinds on few and many rows, and first questions on large sources."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import data
from benchmarks.speed.contenders import BARE, EVO
from benchmarks.speed.kernel import Kernel, new_kernel
from benchmarks.speed.questions import JOIN, KINDS, Question
from benchmarks.speed.report import Options, against, medians, target_heading, typical

_BY_REGION = Question("Total amount by region", "SELECT region, SUM(amount) FROM sales GROUP BY 1")
_PRAGMAS = """
_database = sqlite3.connect({path!r})
for (_name,) in _database.execute("SELECT name FROM sqlite_master").fetchall():
    _database.execute(f"PRAGMA table_info({{_name}})").fetchall()
    _database.execute(f"PRAGMA foreign_key_list({{_name}})").fetchall()
"""
_REFLECTION = "sqlalchemy.MetaData().reflect(sqlalchemy.create_engine({url!r}))"


def rows(_: Options) -> None:
    target_heading("Warm new questions, against the bare cell")
    for count, label in {5_000: "5,000 rows", 5_000_000: "5M rows"}.items():
        with new_kernel() as kernel:
            kernel.run(f"{BARE.load}\n{EVO.load}")
            kernel.make(f"shop({count})")
            for kind, question in KINDS.items():
                taken = medians(_both(kernel, question, number) for number in range(1, 16))
                against(f"{label}: {kind}", taken[EVO.name], taken[BARE.name], 2)

            def after_an_edit(number: int, kernel: Kernel = kernel) -> float:
                kernel.run(f"orders.loc[0, 'amount'] = {number}")
                return kernel.run(EVO.asking(JOIN, 50 + number))

            bare = typical(lambda number, k=kernel: k.run(BARE.asking(JOIN, number)))
            against(f"{label}: just after an edit", typical(after_an_edit), bare, None)


def wide(options: Options) -> None:
    target_heading("First question on 10M rows × 20 columns, against one bare group-by")
    taken = medians(_wide_round() for _ in range(options.rounds))
    against("In a new kernel, imports included", taken["new"], taken[BARE.name], 5)
    against("In a kernel that has answered before", taken["used"], taken[BARE.name], 5)
    against("Memory added, against the frame's size", taken["added"], taken["frame"], None, "MiB")


def tables(options: Options) -> None:
    target_heading("Connecting to 1,000 SQLite tables, and a first question")
    with TemporaryDirectory() as folder:
        data.warehouse(path := str(Path(folder, "warehouse.sqlite")), 1_000, 12)
        taken = medians(_tables_round(path) for _ in range(options.rounds))
    against("Against SQLAlchemy's reflection", taken["first"], taken["reflection"], 3)
    against("Against bare `PRAGMA`s", taken["first"], taken["pragmas"], 3)
    against("A warm question, against one on 3 frames", taken["warm"], taken["few"], None)


def warm_up(kernel: Kernel) -> None:
    """Import what an answer needs, and leave no trace in the notebook's workspace."""
    kernel.run(f"{BARE.load}\n{EVO.load}\nfrom evo_jupyter import Evo")
    frames = "{'trials': pandas.DataFrame({'kind': ['a', 'b'], 'amount': [1, 2]})}"
    kernel.run(f"_evo = Evo('warm', namespace={frames})\n_evo.ask('Total amount by kind')")
    kernel.run("_evo.close()")


def _both(kernel: Kernel, question: Question, number: int) -> dict[str, float]:
    taken, sizes = {}, set()
    for each in (BARE, EVO):
        taken[each.name] = kernel.run(each.asking(question, number))
        sizes.add(kernel.value(each.rows))
    assert len(sizes) == 1, question
    return taken


def _wide_round() -> dict[str, float]:
    with new_kernel() as kernel:
        kernel.run(BARE.load)
        kernel.make("{'sales': wide(10_000_000)}")
        taken = {BARE.name: kernel.run(BARE.asking(_BY_REGION, 0))}
        before = kernel.resident()
        taken["new"] = kernel.run(EVO.load) + kernel.run(EVO.asking(_BY_REGION, 0))
        assert kernel.value(EVO.rows) == 8
        # Under another name it is another table, of which nothing is known.
        kernel.run("orders = sales.copy(deep=False)\ndel sales")
        taken["used"] = kernel.run(EVO.asking(_BY_REGION, 0))
        assert kernel.value(f"{EVO.rows}, 'orders' in _result.sql") == (8, True)
        frame = kernel.value("int(orders.memory_usage().sum())") / 2**20
        return taken | {"added": kernel.resident() - before, "frame": frame}


def _tables_round(path: str) -> dict[str, float]:
    with new_kernel() as kernel:
        warm_up(kernel)
        kernel.run("import sqlite3, sqlalchemy, sqlalchemy.dialects.sqlite")
        taken = {
            "first": kernel.run(f"%evo connect {path}") + kernel.run(EVO.asking(JOIN, 1)),
            "warm": typical(lambda number: kernel.run(EVO.asking(JOIN, number))),
            "pragmas": kernel.run(_PRAGMAS.format(path=path)),
            "reflection": kernel.run(_REFLECTION.format(url=f"sqlite:///{path}")),
        }
        assert kernel.value(EVO.rows) == 3
    with new_kernel() as kernel:
        kernel.run(EVO.load)
        kernel.make("shop(5_000)")
        return taken | {"few": typical(lambda number: kernel.run(EVO.asking(JOIN, number)))}
