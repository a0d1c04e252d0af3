"""Each feature through each way in, on few rows and on many."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import anyio
import nbformat
from mcp import Client, StdioServerParameters

from benchmarks.speed import data
from benchmarks.speed.contenders import BARE, EVO
from benchmarks.speed.kernel import ENVIRONMENT, new_kernel
from benchmarks.speed.questions import JOIN, PEOPLE
from benchmarks.speed.report import Options, amount, heading, row, typical

Timings = Iterator[tuple[str, float]]

_WHY = "Why did the total amount fall in February 2025?"
_COMMAND = [sys.executable, "-c", "from evo_jupyter.cli import main; main()"]
# In this order, since some work on what the ones before them left.
_ANSWERED = {
    "follow-up": "%evo Only for orders with amount below 9{}",
    "replay": "%evo Total amount by country",
    "chart": "%evo Plot the total amount per month by country for orders with amount above {}",
    "question in Chinese": "%evo amount 大于 {} 的 orders 有多少？",
    "why": f"%evo {_WHY}",
}
_CELLS = {
    **_ANSWERED,
    "I don't know": "%evo What is the churn of plan {}?",
    "explore": "%evo explore",
    "browse": "%evo browse amount",
    "resolve": "%evo resolve Kenya",
    "cypher": "%evo cypher MATCH (t:Term) RETURN count(t)",
    "define": "%evo define cut {0} = sum(amount) / {0}",
    "teach": "%evo teach What are the takings of till {}? = SELECT sum(amount) FROM orders",
    "check": "%evo check",
    "evolve": "%evo evolve",
    "drift": "%evo drift",
    "status": "%evo status",
    "export": "%evo export shop.evo.json",
    "load": "%evo load shop.evo.json",
    "panel": "%evo panel",
}
_ACTIONS = {
    "ontology": {},
    "sources": {},
    "history": {},
    "changed_sources": {"cell": "asked"},
    "code": {"cell": "asked"},
    "right": {"cell": "asked"},
    "define": {"name": "peak", "sql": "max(amount)", "table": "orders"},
    "attachment": {"replacing": None},
}


def features(_: Options) -> None:
    heading("Features", "Work", "5,000 rows", "5M rows", "Against bare, 5,000", "Against bare, 5M")
    for way_in in (_in_a_kernel, _from_files):
        few, many = dict(way_in(5_000)), dict(way_in(5_000_000))
        bare = next(iter(few))
        for work in few:
            ratios = (f"{taken[work] / taken[bare]:.3g}" for taken in (few, many))
            row(work, amount(few[work]), amount(many[work]), *ratios)


def _in_a_kernel(rows: int) -> Timings:
    with new_kernel() as kernel:
        kernel.run(f"{BARE.load}\n{EVO.load}\nevo = %evo api")
        kernel.make(f"shop({rows})")
        yield "Bare cell", typical(lambda number: kernel.run(BARE.asking(JOIN, number)))
        asking = "_result = evo.ask({!r})"
        yield "API: ask", typical(lambda n: kernel.run(asking.format(JOIN.words.format(n + 9))))
        yield "Magic: ask", typical(lambda number: kernel.run(EVO.asking(JOIN, number)))
        for name, cell in _CELLS.items():
            yield f"Magic: {name}", typical(lambda n, cell=cell: kernel.run(cell.format(n)), 3)
            if name in _ANSWERED:
                assert kernel.value("evo.last_answer.status") == "answered", name
        kernel.run(EVO.asking(PEOPLE, 1), cell="asked")
        for action, arguments in _ACTIONS.items():
            yield f"Panel: {action}", kernel.act(action, **arguments)


def _from_files(rows: int) -> Timings:
    with TemporaryDirectory() as folder:
        Path(folder, "shop").mkdir()
        for name, frame in data.shop(rows).items():
            frame.to_parquet(Path(folder, "shop", f"{name}.parquet"))
        cell = nbformat.v4.new_code_cell("%evo connect shop")
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder, "report.ipynb"))
        key = f"questions:\n- question: {JOIN.words.format(1)}\n  sql: {JOIN.sql.format(1)}\n"

        def run(*command: str) -> float:
            started = perf_counter()
            subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)
            return perf_counter() - started

        sql = JOIN.sql.format(1)
        for name in ("orders", "customers"):
            sql = sql.replace(name, f"'shop/{name}.parquet'")
        script = f"import duckdb; print(duckdb.sql({sql!r}).df())"
        yield "Bare script on Parquet", typical(lambda _: run(sys.executable, "-c", script), 3)
        yield "CLI: --help", run(*_COMMAND, "--help")
        yield "CLI: ask", typical(lambda n: run(*_COMMAND, "ask", JOIN.words.format(n), "shop"), 3)
        Path(folder, ".evo", "key.yaml").write_text(key)
        for command in ("explore", "check", "evolve"):
            yield f"CLI: {command}", run(*_COMMAND, command, "shop")
        yield "CLI: attach", run(*_COMMAND, "attach", "report.ipynb", "shop")
        yield from anyio.run(_over_mcp, folder).items()


async def _over_mcp(folder: str) -> dict[str, float]:
    command, *arguments = [*_COMMAND, "mcp", "shop"]
    server = StdioServerParameters(command=command, args=arguments, env=ENVIRONMENT, cwd=folder)
    calls = {
        "manifest": {"question": JOIN.words.format(1)},
        "browse": {"text": "amount"},
        "resolve": {"mentions": ["Kenya"]},
        "execute_sql": {"sql": JOIN.sql.format(1)},
        "answer": {"sql": JOIN.sql.format(1), "text": ""},
    }
    started = perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        taken = {"MCP: start": perf_counter() - started}
        for name, given in calls.items():
            times = []
            for _ in range(5):
                started = perf_counter()
                result = await client.call_tool(name, given)
                times.append(perf_counter() - started)
                assert not result.is_error, result
            taken[f"MCP: {name}"] = median(times)
    return taken
