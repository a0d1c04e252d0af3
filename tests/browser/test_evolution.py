from playwright.sync_api import expect

from tests.browser.lab import LOAD, notebook_of

TAUGHT = """\
import pandas as pd
txn = pd.DataFrame({"loc": ["Leeds", "York", "York"], "st": ["P", "V", "P"], "amt": [1, 20, 300]})
%evo teach Total amt by branch = SELECT loc, SUM(amt) FROM txn GROUP BY loc
%evo teach Highest amt by branch = SELECT loc, MAX(amt) FROM txn GROUP BY loc
%evo teach Total takings = SELECT SUM(amt) FROM txn WHERE st = 'P'"""


def test_evolving_and_accepting_from_the_history(lab):
    lab.open(notebook_of(), "evolving")
    lab.run(LOAD)
    lab.run(TAUGHT)
    lab.tab("History")
    expect(lab.panel).to_contain_text("3 newly taught questions")
    lab.panel.get_by_role("button", name="Evolve").click()
    expect(lab.cells.filter(has_text="1 accepted, 1 waiting")).to_have_count(1)
    expect(lab.panel.locator(".evo-Version").first).to_contain_text("“branch” means txn.loc")
    lab.section("Waiting for you").get_by_role("button", name="Accept").click()
    expect(lab.section("Waiting for you")).to_have_count(0)
    expect(lab.ask("Takings in York")).to_contain_text("300")
    lab.run('txn.loc[1, "st"] = "S"')
    expect(lab.section("Drift")).to_contain_text("txn.st now holds 'S'")
