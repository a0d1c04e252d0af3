from pathlib import Path

import nbformat
from playwright.sync_api import expect

QUICKSTART = Path(__file__).parents[2] / "notebooks" / "quickstart.ipynb"


def test_run_all_in_jupyterlab(lab):
    lab.open(nbformat.read(QUICKSTART, as_version=4), "quickstart")
    lab.command("notebook:run-all-cells")

    outputs = {cell.id: cell.outputs for cell in lab.saved().cells if cell.cell_type == "code"}
    assert [o.evalue for cell in outputs.values() for o in cell if o.output_type == "error"] == []
    # The first question is slow enough to show progress.
    assert [output.output_type for output in outputs["count"]] == ["execute_result"]

    answers = lab.page.locator(".evo-Answer")
    statuses = answers.evaluate_all("nodes => nodes.map(node => node.dataset.status)")
    assert statuses == ["answered"] * 4 + ["unknown", "answered"]
    count, join, _, top, unknown, defined = answers.all()
    expect(count).to_contain_text("730")
    expect(count.locator("table")).to_have_count(0)
    expect(top.locator("tbody tr")).to_have_count(3)
    expect(unknown.locator("code").first).to_contain_text("%evo define profit")
    expect(defined.locator("tbody tr")).to_have_count(5)
    join.get_by_role("button", name="SQL", exact=True).click()
    expect(join.locator("pre")).to_contain_text("JOIN")
