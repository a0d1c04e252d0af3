"""From a new kernel to a warm one: load, first answer, memory, warm answers and the prompt."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.speed.contenders import BARE, EVO, EVO_WITH_MODEL, PANDASAI, VANNA, Contender
from benchmarks.speed.kernel import new_kernel
from benchmarks.speed.questions import JOIN
from benchmarks.speed.report import (
    Options,
    against,
    amount,
    heading,
    medians,
    row,
    target_heading,
    typical,
)
from tests.scripted_model import ScriptedModel

LOAD, FIRST, WARM = "Load", "New kernel to first answer", "Warm new question"
MEMORY, SENT = "Resident after the first answer", "Sent to the model"
_UNITS = {LOAD: "ms", FIRST: "ms", WARM: "ms", MEMORY: "MiB", SENT: "characters"}


def session(options: Options) -> None:
    contenders = [BARE, EVO, EVO_WITH_MODEL, *([VANNA, PANDASAI] if options.peers else [])]
    pythons = {each: each.python(options.peers or Path()) for each in contenders}
    for contender, python in pythons.items():
        # Untimed: it writes the bytecode, and reads the libraries from the disk.
        _round(contender, python, tables=5)
    taken = {}
    for tables in (5, 200):
        # In turns, so that a busy minute falls on all of them.
        rounds = [
            {each: _round(each, python, tables) for each, python in pythons.items()}
            for _ in range(options.rounds)
        ]
        taken[tables] = {each: medians(one[each] for one in rounds) for each in contenders}
    heading("Beside the peers", "Work", *(each.name for each in contenders))
    for work, unit in _UNITS.items():
        for tables, figures in taken.items():
            shown = (amount(each[work], unit) if each[work] else "" for each in figures.values())
            row(f"{work}, {tables} tables", *shown)
    target_heading("A session")
    if options.peers:
        against("`%load_ext`, against Vanna", taken[5][EVO][LOAD], taken[5][VANNA][LOAD], 0.25)
    for work, most in {FIRST: 1.45, WARM: 2, MEMORY: 1.5}.items():
        for tables, of in taken.items():
            against(f"{work}, {tables} tables", of[EVO][work], of[BARE][work], most, _UNITS[work])
    against(f"{SENT}, 200 tables", taken[200][EVO_WITH_MODEL][SENT], 10_000, 1, _UNITS[SENT])


def rerun(_: Options) -> None:
    heading("Running a notebook again", "Run", "Model calls", "LiteLLM imported", "Time")
    with TemporaryDirectory() as folder, ScriptedModel(EVO_WITH_MODEL.reply) as model:
        for run in ("First", "Second, in a new kernel"):
            model.requests.clear()
            started = perf_counter()
            with new_kernel(folder=Path(folder)) as kernel:
                kernel.run(f"{EVO.load}\nimport sys\n_url = {model.api_base!r}")
                kernel.make("shop(5_000, 5)")
                kernel.run(EVO_WITH_MODEL.setup)
                kernel.run(EVO.asking(JOIN, 1))
                seconds = perf_counter() - started
                assert kernel.value(EVO.rows) == 3
                has_litellm = kernel.value("'litellm' in sys.modules")
            row(run, len(model.requests), "yes" if has_litellm else "no", amount(seconds))


def _round(contender: Contender, python: str, tables: int) -> dict[str, float]:
    with ScriptedModel(contender.reply) as model:
        started = perf_counter()
        with new_kernel(python) as kernel:
            taken = {LOAD: kernel.run(contender.load)}
            kernel.make(f"shop(5_000, {tables})")
            kernel.run(f"_url = {model.api_base!r}\n{contender.setup}")
            kernel.run(contender.asking(JOIN, 1))
            taken |= {FIRST: perf_counter() - started, MEMORY: kernel.resident()}
            taken[SENT] = len(model.received) if model.requests else 0
            assert kernel.value(contender.rows) == 3
            times = 3 if contender is PANDASAI else 15
            taken[WARM] = typical(lambda n: kernel.run(contender.asking(JOIN, n)), times)
            assert kernel.value(contender.rows) == 3
            return taken
