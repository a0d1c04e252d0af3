"""What a cell offers."""

import pytest
import yaml
from playwright.sync_api import expect

from tests.browser.lab import LOAD, ORDERS, notebook_of


@pytest.fixture(scope="module")
def lab(shared_lab):
    shared_lab.open(notebook_of(LOAD, ORDERS), "buttons")
    shared_lab.command("notebook:run-all-cells")
    return shared_lab


def taught(lab):
    (path,) = (lab.folder("buttons") / ".evo").glob("*.yaml")
    return [entry["question"] for entry in yaml.safe_load(path.read_text())["questions"] or []]


def test_right_teaches_and_wrong_takes_it_back(lab):
    cell = lab.ask("total revenue")
    cell.get_by_role("button", name="Right").press("Enter")
    expect(cell.get_by_role("status")).to_contain_text("Taught")
    assert "total revenue" in taught(lab)
    cell.get_by_role("button", name="Wrong").click()
    expect(cell.get_by_role("status")).to_contain_text("Marked wrong")
    assert "total revenue" not in taught(lab)


def test_a_correction_is_taught_and_run(lab):
    cell = lab.ask("How many orders are there?")
    cell.get_by_role("button", name="Correct this SQL").click()
    assert "COUNT" in lab.dialog.get_by_role("textbox").input_value()
    lab.dialog.get_by_role("textbox").fill("SELECT COUNT(*) * 111 AS n")
    lab.page.keyboard.press("Enter")
    lab.page.keyboard.type("FROM orders")
    lab.accept("Teach")
    expect(cell.locator(".evo-Answer-sentence")).to_contain_text("333")


def test_inserted_code_gives_the_same_frame(lab):
    lab.run("%%evo -o answer\nrevenue by region")
    count = lab.cells.count()
    lab.command("evo:insert-as-code")
    expect(lab.cells).to_have_count(count + 1)
    lab.command("notebook:run-cell")
    expect(lab.run("_.equals(answer.df)").locator(".jp-OutputArea-output")).to_have_text("True")


def test_one_click_settles_an_ambiguity(lab):
    lab.run('raw = pd.DataFrame({"amount": [5, 70]})\nclean = raw.head(1)')
    cell = lab.ask("total amount")
    cell.locator(".evo-Choices").get_by_role("button", name="raw").click()
    expect(cell.locator(".evo-Answer-sentence")).to_contain_text("75")


def test_a_question_is_not_highlighted_as_python(lab):
    cell = lab.ask("total revenue for 'North' in 2025")
    body = cell.locator(".cm-line").last
    expect(body).to_contain_text("North")
    expect(body.locator("span[class^='ͼ']")).to_have_count(0)
    expect(cell.locator(".cm-lineWrapping")).to_have_count(1)
    cell.locator(".cm-content").fill("print('North')")
    expect(cell.locator(".cm-line span[class^='ͼ']", has_text="North")).to_be_visible()


def test_commands_are_in_the_palette(lab):
    lab.command("apputils:activate-command-palette")
    lab.page.keyboard.type("Show Evo Panel")
    lab.page.locator('.lm-CommandPalette-item[data-command="evo:open-panel"]').click()
    expect(lab.panel).to_be_visible()
