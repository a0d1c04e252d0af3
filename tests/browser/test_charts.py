"""Charts and findings in a notebook that is not trusted, and a model's Python in one that is."""

from copy import deepcopy

from playwright.sync_api import expect

from evo_jupyter.view import ANSWER_MIME_TYPE, answer_bundle
from tests.browser.lab import LOAD, ORDERS, notebook_of
from tests.browser.test_renderer import saved
from tests.charts.samples import AWKWARD, every_shape
from tests.exploration.tickets import one_large_queue, rising_cost, tickets
from tests.scripted_model import ScriptedModel, call


def test_every_shape_is_drawn_in_the_colours_of_the_theme(shared_lab, make_evo):
    lab, bundles = shared_lab, [answer_bundle(answer) for answer in every_shape()]
    found = make_evo(tickets=one_large_queue(rising_cost(tickets()))).explore()
    static = [{"text/html": bundles[at]["text/html"]} for at in (0, 3)]
    lab.open(saved(*bundles, answer_bundle(found), *static), "charts")

    charts = lab.page.locator(".evo-Chart svg")
    expect(charts).to_have_count(len(bundles) + 2)
    for chart in charts.all()[: len(bundles)]:
        expect(chart.locator(".role-mark path").first).to_be_attached()
        expect(chart).to_contain_text(AWKWARD[:12])
    expect(charts.nth(3)).to_contain_text("Feb 2024")
    expect(lab.page.locator(".evo-Finding .evo-Answer-badge")).to_have_count(2)

    bars, line = (lab.cells.nth(at).locator(".jp-RenderedHTML") for at in (-2, -1))
    assert bars.locator('span[style*="#4c8bc9"]').first.bounding_box()["width"] == 255
    assert line.locator("img").evaluate("image => image.naturalWidth") == 960

    label = charts.first.locator(".role-axis-label text").first
    expect(label).to_have_css("fill", "rgba(0, 0, 0, 0.87)")
    lab.use_theme("JupyterLab Dark")
    expect(label).to_have_css("fill", "rgba(255, 255, 255, 0.87)")
    lab.use_theme("JupyterLab Light")


def test_a_saved_specification_with_a_url_or_an_expression_is_not_drawn(shared_lab):
    lab, bundle = shared_lab, answer_bundle(every_shape()[0])
    edits = [
        lambda spec: spec.update(data={"url": "planted.json"}),
        lambda spec: spec.update(transform=[{"calculate": "1", "as": "x"}]),
        lambda spec: spec["mark"].update(color="url(planted.svg#a)"),
        lambda spec: spec["encoding"]["x"].update(field='x"] + datum["y'),
        lambda spec: spec["encoding"]["x"]["axis"].update(title={"expr": "1"}),
    ]
    edited = [deepcopy(bundle) for _ in edits]
    for edit, each in zip(edits, edited, strict=True):
        edit(each[ANSWER_MIME_TYPE]["chart"]["spec"])
    fetched = []
    lab.page.on("request", lambda request: fetched.append(request.url))
    lab.open(saved(*edited, bundle), "edited")

    expect(lab.cells.last.locator(".evo-Chart svg")).to_be_visible()
    expect(lab.cells.locator(".evo-Chart")).to_have_count(1)
    expect(lab.cells.locator(".evo-Table")).to_have_count(len(edits) + 1)
    assert not [url for url in fetched if "planted" in url]


def test_python_arrives_once_and_run_all_does_not_run_it(shared_lab):
    lab, code = shared_lab, "open('ran', 'w')\nint(df['revenue'].prod())"
    with ScriptedModel(call("answer", sql="SELECT revenue FROM orders", python=code)) as model:
        naming = f"{LOAD}\n%evo model {model.name} --api-base {model.api_base}"
        lab.open(notebook_of(naming, ORDERS, "%%evo\nMultiply the revenue", "'last'"), "python")
        for _ in range(2):
            lab.command("notebook:run-all-cells")
            expect(lab.cells).to_have_count(5)
    offered = lab.cells.nth(3)
    expect(offered.locator(".jp-OutputArea")).to_contain_text("Not run")
    assert len(model.requests) == 1 and not (lab.folder("python") / "ran").exists()

    offered.locator(".cm-content").click()
    for key in ("Control+Home", "Shift+End", "Delete", "Control+Enter"):
        lab.page.keyboard.press(key)
    expect(offered.locator(".jp-OutputArea")).to_contain_text("2400")
    lab.select(2)
    lab.command("notebook:run-cell")
    expect(lab.cells).to_have_count(5)
    lab.select(3)
    lab.command("notebook:delete-cell")
    lab.select(2)
    lab.command("notebook:run-cell")
    expect(offered).to_contain_text("%%evo_python")
