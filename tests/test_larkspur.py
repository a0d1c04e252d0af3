"""The demo world against the answer key that was written before it."""

import re
import runpy
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from evo_jupyter import Evo
from kernel_tools.sql.names import quoted
from kernel_tools.tools.traverse import Traverse, edges_of

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "notebooks/larkspur"
WORLD = runpy.run_path(str(DEMO / "world.py"))


@pytest.fixture(scope="module", params=[7, 8])
def larkspur(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("larkspur")
    WORLD["World"](seed=request.param).write(folder)
    evo = Evo(folder / ".evo", model="builtin", today="2025-06-30")
    evo.connect(folder)
    yield evo
    evo.close()


def test_the_whole_key_passes_with_no_model(larkspur):
    report = larkspur.check(DEMO / "key.yaml")

    assert report.passed, report
    assert (report.right, report.rightly_declined) == (24, 8)


def test_whom_to_ask(larkspur):
    answer = larkspur.ask("Who knows ledger-core?")

    assert answer.text == (
        "Ask Priya Raman. Owner: Priya Raman. Most active: Marek Dvorak (gone quiet). "
        "Most recent: Sofia Almeida."
    )
    assert "No owner is recorded" in larkspur.ask("Who knows config-service?").notes[0]


def test_every_edge_type_can_be_reached_through_the_tools(larkspur):
    with larkspur._toolbox() as box:
        box.build(None)
        joins, edges, listing = box.joins_of(*box.by_name), edges_of(box), Traverse().run(box)
        walked = {(edge.holder, end.column) for edge in edges for end in (edge.source, edge.target)}

        assert len(joins) >= 14
        assert {(join.table, join.columns[0]) for join in joins} <= walked
        for edge in edges:
            near, far = (quoted(end.column) for end in (edge.source, edge.target))
            sql = f"SELECT {near}, {far} FROM {edge.holder} WHERE {near} = {near} AND {far} = {far}"
            ends = box.execute_sql(sql).frame.astype(object).iloc[0]
            assert f"{edge.name}:" in listing
            for start, reverse in zip(ends, (False, True), strict=True):
                found = Traverse(start=str(start), edge=edge.name, reverse=reverse).run(box)
                assert "→" in found, (edge.name, found)


def test_no_product_code_knows_this_world():
    names = [*WORLD["SERVICES"], *(n for team in WORLD["TEAMS"].values() for n in team), "Larkspur"]
    known = re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
    sources = [
        path
        for package in ("evo_jupyter", "kernel_tools")
        for path in (ROOT / package).rglob("*.py")
    ]

    assert len(sources) > 100
    assert [path.name for path in sources if known.search(path.read_text(encoding="utf-8"))] == []


def test_the_tour_runs(tmp_path):
    shutil.copytree(DEMO, tmp_path / DEMO.name)
    notebook = nbformat.read(ROOT / "notebooks/trust.ipynb", as_version=4)

    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    views = [view for data in shown if (view := data.get("application/vnd.evo.answer+json"))]
    assert [view["status"] for view in views] == ["answered"] * 6 + ["unknown"] * 2 + ["answered"]
    assert "Passed" in shown[-1]["text/plain"]
