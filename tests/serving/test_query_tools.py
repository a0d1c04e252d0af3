"""Query tools are named at run time, beside names that MCP and pydantic already use."""

import pytest

from evo_jupyter.evolution.edits.tool import AddQueryTool
from evo_jupyter.serving.session import Session
from kernel_tools.errors import OntologyError
from tests.evolution.tills import txn


def add_tool(evo, name, blank):
    sql, blanks = (
        "SELECT SUM(amt) FROM txn WHERE loc = 'Hull'",
        [{"name": blank, "example": "Hull"}],
    )
    evo.build()
    with evo._toolbox() as box:
        patch = AddQueryTool(name=name, question=f"In {{{blank}}}", sql=sql, blanks=blanks).patch(
            box
        )
        box.ontology.commit({patch.id: patch.but(trunk=True)}, "evolution", patch.summary)


@pytest.mark.parametrize("blank", ["model_config", "spec", "query", "schema"])
def test_a_blank_may_have_any_name(make_evo, blank):
    add_tool(evo := make_evo(txn=txn()), "takings_in", blank)
    session = Session(evo)
    assert session.declarations()[-1]["parameters"]["required"] == [blank]
    assert "605" in session.call("takings_in", {blank: "York"}, "client").text


def test_a_tool_may_not_hide_the_manifest(make_evo):
    with pytest.raises(OntologyError, match="already"):
        add_tool(make_evo(txn=txn()), "manifest", "place")
