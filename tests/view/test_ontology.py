import pandas as pd
import pytest

from evo_jupyter import Evo, EvoError
from evo_jupyter.view import workspace_model
from evo_jupyter.view.ontology import diff_view, history_view, ontology_view, term_view
from tests.view.mirror import extension_source, interfaces_in, models_in


@pytest.fixture
def frames():
    return {"orders": pd.DataFrame({"region": ["North", "South", "North"], "revenue": [1, 2, 3]})}


@pytest.fixture
def evo(tmp_path, frames):
    evo = Evo(tmp_path, model="builtin", namespace=frames)
    yield evo
    evo.close()


def test_looking_reads_no_table(evo):
    view = ontology_view(evo)
    assert (view.terms, view.unread, history_view(evo).versions) == ([], 1, [])


def test_definitions_come_first_and_leave_with_their_table(evo, frames):
    evo.define("income", "SUM(revenue)")
    assert [term.name for term in ontology_view(evo).terms][:2] == ["income", "order"]
    frames.clear()
    assert ontology_view(evo).terms == []


def test_a_term_with_its_neighbours(evo):
    evo.define("income", "SUM(revenue)")
    key = ontology_view(evo).terms[0].id
    around = term_view(evo, key).neighbourhood
    assert [node.label for node in around.nodes] == ["income", "revenue"]
    assert [edge.label for edge in around.edges] == ["derivation"]
    evo.forget("income")
    with pytest.raises(EvoError, match="no longer"):
        term_view(evo, key)


def test_a_diff_names_things_as_the_reader_does(evo):
    made = evo.define("income", "SUM(revenue)")
    added = [line.text for line in diff_view(evo, made.id).lines if line.change == "added"]
    assert added[0] == "term income (metric) of orders"
    assert "derivation orders.income → orders.revenue" in added
    assert {line.change for line in diff_view(evo, evo.forget("income").id).lines} == {"removed"}


def test_the_extension_declares_the_same_views():
    assert interfaces_in(extension_source("workspace.ts")) == models_in(workspace_model)
