"""The panel on untrusted notebooks, in which nothing has been run."""

import json

import pytest
from nbformat.v4 import new_output
from playwright.sync_api import expect

from evo_jupyter.view import ANSWER_MIME_TYPE, answer_bundle
from tests.browser.lab import notebook_of
from tests.view.samples import MARKUP, filled_with


def attachment(names, format=1):
    definitions = [{"name": name, "kind": "metric", "table": "t", "sql": name} for name in names]
    return f"%%evo_ontology\n{json.dumps({'format': format, 'definitions': definitions})}"


@pytest.fixture(scope="module")
def lab(shared_lab):
    return shared_lab


def test_markup_shows_as_text_with_no_kernel(lab):
    notebook = notebook_of("%%evo\nquestion", attachment([MARKUP]), "%evo attach")
    answer = filled_with(MARKUP)
    answer.unplaced = [MARKUP]
    offer = {"application/vnd.evo.attachment+json": {"format": 1, "cell": attachment(["other"])}}
    notebook.cells[0].outputs = [new_output("display_data", answer_bundle(answer))]
    notebook.cells[2].outputs = [new_output("display_data", offer)]
    lab.open(notebook, "stranger")
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    lab.select(0)
    lab.tab("Answer")
    titles = ["Resolve results", "Freshness", "Counts versus recency", "Superseded", "Path"]
    for title in [*titles, "Trace"]:
        expect(lab.section(title)).to_contain_text("<img src=x")
    expect(lab.cells.first.locator(".evo-Choices")).to_contain_text("<img src=x")
    lab.tab("Ontology")
    lab.panel.get_by_role("button", name="<img src=x").click()
    expect(lab.panel.locator(".evo-Detail code")).to_contain_text("<img src=x")
    expect(lab.page.locator("img[src=x]")).to_have_count(0)
    assert [cell.source for cell in lab.saved().cells] == [cell.source for cell in notebook.cells]


def test_ten_thousand_terms_are_searched_and_drawn_a_page_at_a_time(lab):
    lab.open(notebook_of(attachment(f"term {n}" for n in range(10_000))), "large")
    lab.tab("Ontology")
    names = lab.panel.locator(".evo-Term-name")
    expect(lab.panel).to_contain_text("10,000 terms")
    expect(names).to_have_count(100)
    lab.panel.get_by_role("button", name="Show more").click()
    expect(names).to_have_count(200)
    lab.panel.get_by_role("searchbox").fill("term 9876")
    expect(names).to_have_text(["term 9876"])


def test_a_newer_attachment_and_a_damaged_answer_are_refused(lab):
    notebook = notebook_of("%%evo\nquestion", attachment([], format=99))
    notebook.cells[0].outputs = [new_output("display_data", {ANSWER_MIME_TYPE: {"format": 1}})]
    lab.open(notebook, "newer")
    lab.tab("Ontology")
    expect(lab.panel).to_contain_text("from a newer evo-jupyter")
    lab.tab("Answer")
    expect(lab.panel.get_by_text("This cannot be shown").first).to_be_visible()
