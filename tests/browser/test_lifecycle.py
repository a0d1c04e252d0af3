from playwright.sync_api import expect

from tests.browser.lab import LOAD, ORDERS, notebook_of


def test_reload_restart_and_a_second_notebook(lab):
    lab.open(notebook_of(LOAD, ORDERS, "%%evo\ntotal revenue"), "first")
    lab.tab("Sources")
    expect(lab.panel).to_contain_text("%load_ext evo_jupyter")
    lab.command("notebook:run-all-cells")
    expect(lab.section("Sources")).to_contain_text("orders")

    lab.reload()
    cell = lab.select(2)
    lab.tab("Answer")
    expect(lab.section("Resolve results")).to_contain_text("revenue")
    cell.get_by_role("button", name="Right").click()
    expect(cell.get_by_role("status")).to_contain_text("Taught")

    lab.restart_kernel()
    expect(lab.section("Freshness")).to_contain_text("A saved answer")
    cell.get_by_role("button", name="Wrong").click()
    expect(cell.get_by_role("status")).to_contain_text("%load_ext evo_jupyter")
    lab.command("notebook:run-all-cells")
    expect(lab.section("Freshness")).not_to_contain_text("A saved answer")
    lab.tab("Sources")
    expect(lab.section("Sources")).to_contain_text("orders")

    lab.open(notebook_of(LOAD, ORDERS.replace("orders", "sales")), "second")
    expect(lab.section("Sources")).to_have_count(0)
    lab.command("notebook:run-all-cells")
    expect(lab.section("Sources")).to_contain_text("sales")
    lab.tab("Answer")
    expect(lab.panel).to_contain_text("No answer selected")
    lab.switch_to("first")
    expect(lab.panel.locator(".evo-Question")).to_contain_text("total revenue")
    lab.tab("Sources")
    expect(lab.section("Sources")).to_contain_text("orders")
    expect(lab.section("Sources")).not_to_contain_text("sales")
