from pathlib import Path

import nbformat
from nbconvert import HTMLExporter

from evo_jupyter.view import ANSWER_MIME_TYPE
from tests.notebook.test_kernel import execute

TOUR = Path(__file__).parents[1] / "notebooks" / "analysis.ipynb"


def test_the_tour_finds_what_is_planted_and_exports_its_charts(tmp_path):
    notebook = execute(nbformat.read(TOUR, as_version=4), tmp_path)
    shown = {cell.id: cell.outputs[-1].data for cell in notebook.cells if cell.get("outputs")}
    views = {
        name: data[ANSWER_MIME_TYPE] for name, data in shown.items() if ANSWER_MIME_TYPE in data
    }
    findings = views.pop("explore")["findings"]

    marks = [view["chart"]["spec"]["mark"]["type"] for view in views.values()]
    assert marks == ["line", "line", "bar", "arc", "bar"]
    assert "Total cost by month for Germany" in views["germany"]["reading"]
    assert "Germany" in views["why"]["sentence"] or "Air" in views["why"]["sentence"]
    for planted in ("For country Spain", "cost spiked", "2,400"):
        assert any(planted in finding["sentence"] for finding in findings)
    assert "image/png" in shown["edit"]

    html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert html.count("<b>total cost by") == 4 and html.count('alt="Line chart of total cost') == 2
