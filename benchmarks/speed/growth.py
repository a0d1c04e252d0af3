"""How time and memory grow with rows, tables, terms, versions and trajectories."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.speed import data
from benchmarks.speed.contenders import EVO
from benchmarks.speed.kernel import Kernel, new_kernel
from benchmarks.speed.large import warm_up
from benchmarks.speed.questions import JOIN
from benchmarks.speed.report import Options, against, amount, heading, row, target_heading, typical
from evo_jupyter import Evo
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.records import Term
from kernel_tools.words import words

_COLUMNS = 99
"""With its entity, a table then gives 100 terms."""


def terms(_: Options) -> None:
    few, more, many = map(_searches, (1_000, 10_000, 100_000))
    target_heading("Search at 100,000 terms")
    for work in ("browse", "resolve"):
        against(f"`{work}`, against 1,000 terms", many[work], few[work], 3)
        against(f"`{work}`, against a linear scan", many[work], many["scan"], 0.02)
    for work in ("`browse` of a common word", "`browse` with a typo", "A question"):
        against(f"{work}, against 1,000 terms", many[work], few[work], None)
    against("Building them all, against 10,000 terms", many["build"], more["build"], None)


def growth(_: Options) -> None:
    heading("At ten times the size", "Grown", "Work", "Usual", "Ten times", "Ratio")
    grown: dict[str, tuple[Callable[[Kernel, int], None], int]] = {
        "rows": (lambda kernel, size: kernel.make(f"shop({size})"), 500_000),
        "tables": (lambda kernel, size: kernel.make(f"shop(5_000, {size})"), 200),
        "definitions and versions": (_define, 50),
        "trajectories": (_ask, 2_000),
    }
    for name, (prepare, size) in grown.items():
        usual, tenfold = _work(prepare, size), _work(prepare, 10 * size)
        for work in usual:
            unit = "MiB" if work == "Memory added" else "ms"
            figures = amount(usual[work], unit), amount(tenfold[work], unit)
            row(f"{size:,} {name}", work, *figures, f"{tenfold[work] / usual[work]:.2g}")


def _work(prepare: Callable[[Kernel, int], None], size: int) -> dict[str, float]:
    with new_kernel() as kernel:
        warm_up(kernel)
        prepare(kernel, size)
        before = kernel.resident()
        taken = {
            "First answer": kernel.run(EVO.asking(JOIN, 1)),
            "Warm answer": typical(lambda number: kernel.run(EVO.asking(JOIN, number))),
            "Memory added": max(kernel.resident() - before, 1),
            "`define`": typical(lambda n: kernel.run(f"%evo define cut {n} = max(amount)"), 3),
            "`history`": typical(lambda _: kernel.run("%evo history"), 3),
            "`wrong`": kernel.run("%evo wrong"),
            "`attach`": kernel.act("attachment", replacing=None),
        }
        assert kernel.value(EVO.rows) == 3
        return taken


def _define(kernel: Kernel, count: int) -> None:
    kernel.make("shop(5_000)")
    with closing(Evo(kernel.folder / ".evo", namespace=data.shop(5_000))) as evo:
        for number, name in enumerate(data.names(count, 1)):
            evo.define(name.replace("_", " "), f"sum(amount) + {number}", "orders")


def _ask(kernel: Kernel, count: int) -> None:
    """One real trajectory, copied under many questions."""
    kernel.make("shop(5_000)")
    with closing(Evo(kernel.folder / ".evo", namespace=data.shop(5_000))) as evo:
        evo.ask(JOIN.words.format(77))
    with closing(Journal(kernel.folder / ".evo")) as journal:
        (body,) = journal.trajectories()
        copies = (body.replace("above 77", f"above 77.{number}") for number in range(count))
        journal.atomically(lambda: list(map(journal.add_trajectory, copies)))


def _searches(count: int) -> dict[str, float]:
    """Through the Python API, since a kernel's round trip would hide the difference."""
    with TemporaryDirectory() as folder, closing(Evo(Path(folder, ".evo"))) as evo:
        data.warehouse(path := str(Path(folder, "all.sqlite")), 3 + count // 100, _COLUMNS)
        evo.connect(path)
        taken = {"build": _seconds(evo.build)}
        known = evo._ontology.all(Term)
        assert len(known) >= count
        phrases = [term.name for term in known[:: len(known) // 41]]
        assert all(evo.browse(phrase) and evo.resolve(phrase)[0].term for phrase in phrases[-2:])

        def scan(phrase: str) -> list[Term]:
            asked = set(words(phrase))
            return sorted(known, key=lambda term: -len(asked.intersection(words(term.name))))[:10]

        given = {
            "browse": (evo.browse, phrases),
            "resolve": (evo.resolve, phrases),
            "scan": (scan, phrases[:5]),
            "`browse` of a common word": (evo.browse, data.WORDS[:9]),
            "`browse` with a typo": (evo.browse, [f"{word}q" for word in data.WORDS[90:99]]),
            "A question": (evo.ask, [JOIN.words.format(number) for number in range(9)]),
        }
        for name, (work, texts) in given.items():
            taken[name] = median(_seconds(work, text) for text in texts)
        return taken


def _seconds(work: Callable[..., object], *given: object) -> float:
    started = perf_counter()
    work(*given)
    return perf_counter() - started
