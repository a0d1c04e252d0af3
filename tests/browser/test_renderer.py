"""Saved answers in a notebook that is not trusted."""

import pandas as pd
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

from evo_jupyter.view import ANSWER_MIME_TYPE, answer_bundle
from tests.browser.lab import KERNEL
from tests.view.samples import MARKUP, answered, filled_with


def saved(*bundles):
    cells = [new_code_cell(outputs=[new_output("display_data", bundle)]) for bundle in bundles]
    return new_notebook(cells=cells, metadata=KERNEL)


def test_markup_shows_as_text_in_every_fold(lab):
    lab.open(saved(answer_bundle(filled_with(MARKUP))), "markup")
    answer = lab.page.locator(".evo-Answer")
    body = answer.locator(".evo-Folds-body")
    expect(answer.locator("td").first).to_contain_text("<img src=x")
    expect(body).to_be_hidden()
    for title in ("SQL", "Terms", "Freshness", "Path", "Trace"):
        answer.get_by_role("button", name=title).click()
        expect(answer.get_by_role("button", expanded=True)).to_have_text(title)
        expect(body).to_contain_text("<img src=x")
        expect(answer.locator("img")).to_have_count(0)
    answer.get_by_role("button", name="Trace").press("Enter")
    expect(body).to_be_hidden()


def test_signals_and_quotes_are_drawn(lab):
    quotes = pd.DataFrame({"title": ["Keys"], "quote": ["First line.\n" + "Many words. " * 60]})
    lab.open(saved(answer_bundle(filled_with("x")), answer_bundle(answered(df=quotes))), "signals")
    signalled, quoting = (lab.page.locator(".evo-Answer").nth(n) for n in range(2))
    titles = signalled.locator(".evo-Signal-title")
    expect(titles).to_have_text(["Stale data", "Gone quiet", "Superseded"])
    expect(quoting.get_by_role("note")).to_have_count(0)
    expect(quoting.locator("td").last).to_have_css("white-space", "pre-wrap")
    scroller = quoting.locator(".evo-Table-scroller")
    assert scroller.evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_newer_or_damaged_view_falls_back_to_text(lab):
    bundle = answer_bundle(answered())
    newer = bundle | {ANSWER_MIME_TYPE: bundle[ANSWER_MIME_TYPE] | {"format": 99}}
    damaged = bundle | {ANSWER_MIME_TYPE: {"format": 1}}
    lab.open(saved(newer, damaged), "unreadable")
    expect(lab.page.locator(".evo-RenderedAnswer > pre")).to_have_text([bundle["text/plain"]] * 2)


def test_static_html_survives_the_sanitiser(lab):
    html = answer_bundle(answered(text="From $5 to $6."))["text/html"]
    lab.open(saved({"text/html": html}), "static")
    output = lab.page.locator(".jp-OutputArea-output")
    expect(output.get_by_text("From $5 to $6.")).to_be_visible()
    expect(output.get_by_role("cell", name="North")).to_have_css("text-align", "left")
    expect(output.get_by_role("cell", name="1,234.50")).to_have_css("text-align", "right")
    expect(output.locator("pre")).to_be_hidden()
    output.get_by_text("SQL").click()
    expect(output.locator("pre")).to_be_visible()


def test_colours_follow_the_theme(lab):
    lab.open(saved(answer_bundle(answered())), "themes")
    sentence = lab.page.locator(".evo-Answer-sentence")
    expect(sentence).to_have_css("color", "rgb(0, 0, 0)")
    lab.use_theme("JupyterLab Dark")
    expect(sentence).to_have_css("color", "rgb(255, 255, 255)")
    lab.use_theme("JupyterLab Light")
