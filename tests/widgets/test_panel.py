"""Drives the widgets by what a user sees: titles, labels and buttons."""

from html import escape

import ipywidgets
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

from evo_jupyter.notebook.widgets.browser import MAX_LISTED
from tests.widgets.data import MARKUP, commits

BUSIEST = "Which author has the most commits?"


def within(widget, kind=ipywidgets.Widget):
    found = [widget] if isinstance(widget, kind) else []
    return found + [
        each for child in getattr(widget, "children", ()) for each in within(child, kind)
    ]


def tab(panel, title=None):
    (tabs,) = within(panel, ipywidgets.Tab)
    if title:
        tabs.selected_index = tabs.titles.index(title)
    return tabs.children[tabs.selected_index]


def shown(widget):
    return " ".join(each.value for each in within(widget, ipywidgets.HTML))


def control(page, label):
    (found,) = (each for each in within(page) if getattr(each, "description", "") == label)
    return found


def fill_and_save(form, **values):
    for label, value in values.items():
        control(form, label).value = value
    control(form, "Save").click()


def search(page, text):
    within(page, ipywidgets.Text)[0].value = text
    return [label for label, _ in within(page, ipywidgets.Select)[0].options]


@pytest.fixture
def evo(make_evo):
    made = make_evo(commits=commits())
    yield made
    ipywidgets.Widget.close_all()


def test_the_four_views(evo):
    evo.connect(commits().head(9), "old_commits")
    evo.supersede("old_commits", by="commits", reason=MARKUP)
    evo.ask(BUSIEST)
    panel = evo.panel()
    assert "“author” → author" in shown(tab(panel, "Resolve"))
    assert "2025-04-12" in shown(tab(panel, "Freshness"))
    plot = shown(tab(panel, "Counts vs recency"))
    assert all(part in plot for part in ("<svg", ">Count<", ">Last seen<", "gone quiet"))
    assert "Ada: 60, last seen 2024-10-01" in plot
    assert "old_commits → commits" in shown(tab(panel, "Superseded"))
    assert escape(MARKUP) in plot
    assert "<img" not in shown(panel)


def test_it_is_stock_widgets_and_never_holds_the_answer(evo):
    assert "5995" in evo.ask("total lines").text
    panel = evo.panel()
    assert "5995" not in shown(panel)
    assert {each._view_module for each in within(panel)} == {"@jupyter-widgets/controls"}


def test_it_follows_new_answers_until_it_is_closed(evo):
    shell = InteractiveShell.instance()
    try:
        panel, shell.user_ns["evo"] = evo.panel(), evo
        assert "Ask a question" in shown(tab(panel, "Freshness"))
        shell.run_cell("_ = evo.ask('total lines')")
        assert "total lines" in shown(panel)
        assert evo.panel() is panel
        panel.close()
        shell.run_cell("_ = evo.ask('average lines')")
        assert "average lines" not in shown(panel)
        assert "average lines" in shown(evo.panel())
    finally:
        InteractiveShell.clear_instance()


def test_an_unplaced_phrase_is_defined_and_then_edited(evo):
    evo.ask("total churn")
    panel = evo.panel()
    control(tab(panel, "Resolve"), "Define “churn”").click()
    fill_and_save(tab(panel), SQL="SUM(lines)", Aliases="turnover, flux")
    assert evo.ask("flux").df.iat[0, 0] == 5995

    browser = tab(panel, "Ontology")
    assert search(browser, "flu") == ["churn · metric · commits"]
    assert "turnover" in shown(browser)
    control(browser, "Edit").click()
    form = tab(panel)
    assert (control(form, "Table").value, control(form, "Name").disabled) == ("commits", True)
    fill_and_save(form, SQL=control(form, "SQL").value.replace("SUM", "MAX"))
    assert evo.ask("flux").df.iat[0, 0] == 109
    assert "MAX" in shown(tab(panel, "Ontology"))


@pytest.mark.parametrize(
    ("sql", "why"), [("", "needs a name and its SQL"), ('SUM("<b>")', "&lt;b&gt;")]
)
def test_the_form_shows_a_refusal_as_text(evo, sql, why):
    form = tab(evo.panel(), "Define")
    fill_and_save(form, Name="churn", SQL=sql)
    assert why in shown(form)
    assert evo.status().definitions == []


def test_the_browser_reads_tables_searches_and_bounds_its_list(evo):
    evo.connect(pd.DataFrame({f"gauge_{n}": [n] for n in range(MAX_LISTED)}), "wide")
    browser = tab(evo.panel(), "Ontology")
    control(browser, "Read 2 more tables").click()
    assert len(search(browser, "")) == MAX_LISTED
    assert f"First {MAX_LISTED} of" in shown(browser)
    assert search(browser, "auhtor")[0].startswith("author")
    assert search(browser, "zzzz") == []
    assert control(browser, "Edit").disabled
