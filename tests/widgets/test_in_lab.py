import inspect

import nbformat
from playwright.sync_api import expect

from tests.browser.conftest import browser, lab, server
from tests.widgets import data

__all__ = ["browser", "lab", "server"]

CELLS = [
    inspect.getsource(data),
    "from evo_jupyter import Evo\n"
    "evo = Evo(today='2025-04-15')\n"
    "evo.connect(commits(), 'commits')\n"
    "evo.panel()",
    "answer = evo.ask('Which author has the most commits?')",
]


def test_the_panel_follows_a_later_cell_and_shows_markup_as_text(lab):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    lab.open(notebook, "widgets")
    lab.command("notebook:run-all-cells")
    panel = lab.page.locator(".evo-widgets")
    expect(panel).to_contain_text("Which author has the most commits?")
    panel.get_by_text("Counts vs recency").click()
    expect(panel.get_by_role("cell", name=data.MARKUP)).to_be_visible()
    expect(panel.locator("img")).to_have_count(0)
    panel.get_by_text("Ontology", exact=True).click()
    panel.get_by_placeholder("Search terms").fill("lines")
    expect(panel.get_by_role("option")).to_have_count(1)
