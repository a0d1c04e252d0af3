import json

import pandas as pd
import pytest

from kernel_tools.ontology.tool_layer import ToolSpec


def body(evo):
    return json.loads(evo.attachment().cell.removeprefix("%%evo_ontology\n"))


def test_it_holds_meanings_and_lists_their_literals(author):
    assert body(author)["definitions"][0]["evidence"]["verdict"] == "holds"
    assert [step["changed"] for step in body(author)["lineage"]] == [["{orders}/defined/taking"]]
    summary = author.attachment().summary
    assert "1 definition, 1 key entry about orders" in summary
    assert "Literal values that go in: 'paid'." in summary


def test_it_holds_no_results_rows_labels_or_paths(author, tmp_path):
    author.define("area", "UPPER(region)")
    with (author.workspace / "key.yaml").open("a") as key:
        key.write("  - question: Biggest region?\n    rows: Zembla\n")
    author.ask("takings by region")
    cell = author.attachment().cell.lower()
    assert "area" in cell
    for private in ("zembla", "7001", "7031", "4 rows", "result", str(tmp_path).lower()):
        assert private not in cell


def test_other_sources_stay_behind(author, person):
    other = person("author", orders=pd.DataFrame({"salary": [1]}), staff=pd.DataFrame({"pay": [1]}))
    other.define("payroll", "SUM(salary)")
    other.define("wages", "SUM(pay)")
    other.teach("Top pay?", "SELECT MAX(pay) FROM staff")
    assert "pay" not in author.attachment().cell
    assert "takings" not in other.attachment().cell


@pytest.mark.parametrize(
    "value", ["/home/ann/data.csv", r"C:\Users\ann", "pg://ann:hunter2@db/x", "sk-abcdef123456"]
)
def test_paths_and_credentials_are_withheld(author, value):
    author.define("odd order", f"status <> '{value}'")
    made = author.attachment()
    assert "odd order" not in made.cell
    assert "Withheld:\n  the definition of odd order" in made.summary
    assert value not in made.summary


def test_the_text_is_stable_and_falls_behind_only_on_a_change(author, person, orders):
    cell = author.attachment().cell
    author.ask("takings by region")
    assert person("author", orders=orders).attachment().cell == cell
    assert not author.attachment_is_behind(cell)
    assert not person("author").attachment_is_behind(cell)
    author.forget("takings")
    assert author.attachment_is_behind(cell)
    assert author.attachment_is_behind("%%evo_ontology\n{")


def test_what_the_author_forgets_does_not_come_back(author):
    cell = author.attachment().cell
    author.forget("takings")
    assert "nothing to apply" in author.use_attachment(cell)
    assert author.ask("What are the takings?").status == "unknown"
    assert "takings" not in author.attachment().cell


def test_a_reader_passes_on_what_they_have_not_adopted(author, reader, person, orders):
    cell = author.attachment().cell
    assert reader.attachment().cell == cell
    assert not reader.attachment_is_behind(cell)
    assert person("other", orders=orders).attachment(replacing=cell).cell == cell
    reader.define("largest sale", "MAX(amount)")
    assert [each["name"] for each in body(reader)["definitions"]] == ["largest sale", "takings"]
    assert "workspace" not in body(reader)


def test_hidden_characters_are_spelled_out(author):
    tool = ToolSpec(id="tool:browse", name="browse", description="收入\u202e", origin="user")
    author._ontology.commit({tool.id: tool}, "user", "Reworded")
    assert r"收入\u202e" in author.attachment().cell


@pytest.mark.parametrize("value", ["Basic membership", "/api/v2/orders", "https://example.com/a1"])
def test_an_ordinary_value_is_not_taken_for_a_secret(author, value):
    author.define("odd order", f"status <> '{value}'")
    assert value in author.attachment().cell


def test_a_forgotten_join_to_another_notebooks_table_stays_behind(author, person, orders):
    other = person("author", orders=orders, disputes=pd.DataFrame({"order_id": [1, 1, 2]}))
    other.forget("disputes.order_id = orders.order_id")
    assert "Forgotten" in other.attachment().cell
    assert "disputes" not in author.attachment().cell
    alone = person("author", disputes=pd.DataFrame({"order_id": [1, 1, 2]}))
    assert "orders" not in alone.attachment().cell
