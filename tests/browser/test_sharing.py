import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.lab import LOAD, ORDERS, notebook_of


def attachments(notebook):
    return [(at, c) for at, c in enumerate(notebook.cells) if c.source.startswith("%%evo_ontology")]


def test_a_share_from_one_folder_to_another(lab):
    lab.open(notebook_of(LOAD, ORDERS, "%%evo\nWhat are the takings?"), "author")
    lab.command("notebook:run-all-cells")
    lab.run("%evo define takings = SUM(revenue)")
    lab.tab("Ontology")
    bar = lab.panel.locator(".evo-SharingBar")
    bar.get_by_role("button", name="Attach").click()
    expect(lab.dialog).to_contain_text("1 definition about orders")
    lab.accept("Ok")
    ((at, first),) = attachments(lab.saved())
    assert (at, first.metadata.jupyter.source_hidden) == (1, True)

    lab.run("%evo define takings = SUM(revenue) * 100")
    expect(bar).to_contain_text("behind")
    lab.run("%evo attach")
    expect(bar).to_contain_text("Ontology attached")
    expect(bar.get_by_role("button")).to_have_count(0)
    shared = lab.saved()
    ((at, second),) = attachments(shared)
    assert (at, second.id) == (1, first.id)
    assert "* 100" in second.source

    del shared.cells[4:]
    lab.open(shared, "colleague")
    expect(lab.panel).to_contain_text("As attached to this notebook")
    lab.panel.get_by_role("button", name="takings").click()
    expect(lab.panel.locator(".evo-Detail")).to_contain_text("* 100")
    lab.command("notebook:run-all-cells")
    expect(lab.cells.nth(3).locator(".evo-Answer-sentence")).to_contain_text(re.compile("4,?200"))

    bar.get_by_role("button", name="Adopt").click()
    lab.accept("Adopt")
    expect(lab.dialog).to_contain_text("Adopted as version")
    lab.accept("Ok")
    expect(bar).to_have_text("Ontology attached")
    lab.tab("History")
    expect(lab.panel.locator(".evo-Version").first).to_contain_text("Adopted an attachment")


def test_run_all_leaves_one_attachment_before_the_first_question(lab):
    cells = [f"{LOAD}\n{ORDERS}\n%evo define takings = SUM(revenue)", "%evo attach"]
    lab.open(notebook_of(*cells), "all_at_once")
    lab.command("notebook:run-all-cells")
    saved = lab.saved()
    ((at, _),) = attachments(saved)
    assert [cell.source for cell in saved.cells if cell is not saved.cells[at]] == [LOAD, *cells]
    assert at == 1
    assert "1 definition" in str(saved.cells[-1].outputs)
    assert "Move it" not in str(saved.cells[-1].outputs)


def test_attaching_keeps_what_a_cell_that_was_never_run_holds(lab, make_evo):
    colleague = make_evo(orders=pd.DataFrame({"region": ["North"], "revenue": [10]}))
    colleague.define("takings", "SUM(revenue)")
    lab.open(notebook_of(LOAD, colleague.attachment().cell), "never_run")
    lab.run(f"{LOAD}\n{ORDERS}\n%evo define peak = MAX(revenue)")
    lab.run("%evo attach")
    lab.page.wait_for_function(
        """() => jupyterapp.shell.currentWidget.model.sharedModel.cells[1]
            .getSource().includes("peak")"""
    )
    ((_, cell),) = attachments(lab.saved())
    assert "takings" in cell.source
