"""The panel's views of the demo world, in one kernel."""

import runpy
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import LOAD, notebook_of

WORLD = Path(__file__).parents[2] / "notebooks/larkspur/world.py"
SETUP = """\
import datetime
import pandas as pd
evo = %evo api
evo._today = datetime.date(2025, 6, 30)
%evo connect data"""


@pytest.fixture(scope="module")
def lab(shared_lab):
    data = shared_lab.folder("larkspur") / "data"
    data.mkdir()
    runpy.run_path(str(WORLD))["World"](seed=7).write(data)
    shared_lab.open(notebook_of(LOAD, SETUP), "larkspur")
    shared_lab.command("notebook:run-all-cells")
    return shared_lab


def test_terms_counts_path_and_trace(lab):
    lab.tab("Answer")
    lab.ask("Who has the most commits in ledger-core?")
    term = lab.section("Resolve results").locator("details", has_text="“commits”")
    expect(term.locator("summary code")).to_have_text("commits")
    term.locator("summary").click()
    expect(term.get_by_text("unique: commit_id")).to_be_visible()
    expect(term.get_by_text("commit_id identifies one row")).to_be_visible()

    activity = lab.section("Counts versus recency")
    quiet = activity.locator(".evo-Point.evo-mod-stale")
    expect(quiet).to_have_text("Marek Dvorak")
    active = activity.locator(".evo-Point", has_text="Sofia Almeida")
    most, latest = (point.locator(".evo-Dot").bounding_box() for point in (quiet, active))
    assert most["y"] < latest["y"] and most["x"] < latest["x"]

    expect(lab.section("Path").locator("canvas").first).to_be_attached()
    expect(lab.section("Path")).to_contain_text("commits → people")
    lab.section("Trace").locator("summary").first.press("Enter")
    expect(lab.section("Trace").get_by_text("execute_sql")).to_be_visible()
    expect(lab.section("Trace").locator("summary").first).to_contain_text("builtin")


def test_superseded_and_following_the_selection(lab):
    lab.tab("Answer")
    lab.ask("Which decisions are about settlement-batch?")
    chain = lab.section("Superseded").locator(".evo-Entry").first
    expect(chain.locator("li")).to_have_text(["Settle weekly", "Settle daily", "Settle every hour"])
    expect(chain).to_contain_text("2024-01-15")
    lab.ask("How many people are there?")
    expect(lab.section("Superseded")).to_have_count(0)
    lab.select(lab.cells.count() - 2)
    expect(chain).to_be_visible()


def test_stale_and_changed_since(lab):
    lab.tab("Answer")
    lab.run('visits = pd.DataFrame({"visited_at": pd.date_range("2025-01-01", periods=60)})')
    cell = lab.ask("How many visits are there?")
    freshness = lab.section("Freshness")
    expect(freshness.locator(".evo-Mark.evo-mod-stale")).to_contain_text("2025-03-01")
    lab.run("visits = visits.head(41)")
    expect(freshness).to_contain_text("Changed since this answer: visits")
    freshness.get_by_role("button", name="Re-run").click()
    expect(cell.locator(".evo-Answer-sentence")).to_contain_text("41")
    expect(freshness.get_by_role("button", name="Re-run")).to_have_count(0)


def test_an_unresolved_phrase_is_defined(lab):
    lab.tab("Answer")
    cell = lab.ask("What is the headcount?")
    lab.panel.get_by_role("button", name="Define headcount").click()
    lab.dialog.get_by_label("SQL").fill("COUNT(nonesuch)")
    lab.dialog.get_by_label("Needed only").fill("people")
    lab.accept("Define")
    expect(lab.dialog.get_by_role("alert")).to_contain_text("nonesuch")
    lab.dialog.get_by_label("An aggregate").fill("COUNT(person_id)")
    lab.accept("Define")
    expect(cell.locator(".evo-Answer-sentence")).to_contain_text("120")


def test_the_ontology_by_keyboard(lab):
    lab.run("%evo build")
    lab.command("evo:show-ontology")
    search = lab.panel.get_by_role("searchbox")
    expect(search).to_be_focused()
    lab.page.keyboard.type("commit")
    lab.page.keyboard.press("ArrowDown")
    lab.page.keyboard.press("Enter")
    detail = lab.panel.locator(".evo-Detail")
    expect(detail).to_contain_text("commits.author_id = people.person_id")
    expect(detail.locator("canvas").first).to_be_attached()
    detail.get_by_role("button", name="person", exact=True).press("Enter")
    expect(detail.locator(".evo-Entry-title").first).to_have_text("person")
    lab.page.keyboard.press("Escape")
    search.fill("")
    for layer, text in [("Schema layer", "derivation"), ("Tool layer", "execute_sql")]:
        lab.section(layer).locator("summary").click()
        expect(lab.section(layer).get_by_text(text, exact=True)).to_be_visible()


def test_sources_and_model(lab):
    lab.tab("Sources")
    expect(lab.section("Model")).to_contain_text("Nothing leaves this machine.")
    expect(lab.section("Sources")).to_contain_text("commits, decisions")


def test_history_diff_and_rollback(lab):
    lab.run("%evo build\n%evo define crew = COUNT(person_id) --table people")
    lab.tab("History")
    versions = lab.panel.locator(".evo-Version")
    expect(versions.first).to_contain_text("Defined crew")
    versions.first.locator("summary").click()
    expect(versions.first.locator(".evo-mod-added").first).to_contain_text("term crew (metric)")
    versions.nth(1).locator("summary").click()
    before = versions.count()
    for choice in ("Cancel", "Roll back"):
        versions.nth(1).get_by_role("button", name="Roll back").click()
        expect(lab.dialog).to_contain_text("Defined crew")
        lab.accept(choice)
    expect(versions.first).to_contain_text("Rolled back")
    expect(versions).to_have_count(before + 1)
