"""The loop with a scripted model, which shows the plumbing and nothing of accuracy."""

import json
from contextlib import contextmanager

import pytest

from evo_jupyter import EvoError
from evo_jupyter.evolution.edits.content import AddJoin, RequireFilter
from evo_jupyter.evolution.edits.schema import AddField, AddNodeType, AddRelationType
from evo_jupyter.evolution.edits.tool import AddQueryTool, TuneTool
from evo_jupyter.view.ontology import ontology_view, term_view
from tests.evolution.tills import TAKINGS, rows, teach, txn
from tests.scripted_model import Fail, ScriptedModel, answer, call

PAID = "SUM(amt) FILTER (WHERE st = 'P')"
DEFINE = call("add_definition", name="takings", table="txn", sql=PAID)
NOTHING = call("no_edit", reason="Nothing here would help.")


def analyst(edits, knows):
    """Is right about the takings only when `knows` is in its prompt, and proposes `edits`."""

    def reply(body):
        offered = {tool["function"]["name"] for tool in body["tools"]}
        if "no_edit" in offered:
            return [edit for edit in edits if edit.name in offered] or NOTHING
        asked = body["messages"][1]["content"].rpartition("Question:")[2]
        place = next((f" WHERE loc = '{p}'" for p in ("Leeds", "York") if p in asked), "")
        return answer(f"SELECT {PAID if knows in json.dumps(body) else 'SUM(amt)'} FROM txn{place}")

    return reply


@pytest.fixture
def taught(make_evo):
    @contextmanager
    def make(reply, **options):
        with ScriptedModel(reply, **options) as model:
            yield teach(make_evo(txn=txn(), options=model.options), TAKINGS), model

    return make


@pytest.mark.parametrize(
    ("edit", "knows", "layer"),
    [
        (DEFINE, "FILTER", "content"),
        (call("tune_tool", name="manifest", text="Count paid rows only."), "paid rows", "tool"),
        (
            call("add_field", name="basis", values=[{"place": "txn.amt", "value": "paid rows"}]),
            "basis: paid rows",
            "schema",
        ),
    ],
)
def test_a_patch_to_each_layer_reaches_the_model_and_passes_the_gate(taught, edit, knows, layer):
    with taught(analyst([edit], knows)) as (evo, model):
        assert not model.requests
        done = evo.evolve()
        assert [each.patch.layer for each in done.accepted] == [layer]
        assert done.model_calls == len(model.requests)
        assert rows(evo.ask("Takings in York")) == [[105]]


def test_the_agent_sees_only_the_question_that_its_patch_is_derived_from(taught):
    with taught(analyst([DEFINE], "FILTER")) as (evo, model):
        (accepted,) = evo.evolve().accepted
        (shown,) = [json.dumps(r) for r in model.requests if "no_edit" in json.dumps(r)]
        assert accepted.derived_from[0] in shown
        assert accepted.fixed[0] not in shown


def test_a_spent_budget_resumes_and_pays_for_nothing_twice(taught, make_evo, tmp_path):
    with taught(analyst([DEFINE], "FILTER")) as (evo, model):
        stops = [evo.evolve(model_calls=5)]
        while stops[-1].stopped == "model calls":
            assert stops[-1].model_calls == 5
            stops.append(make_evo(txn=txn(), options=model.options).evolve(model_calls=5))
        assert sum(len(stop.accepted) for stop in stops) == 1
        in_pieces = len(model.requests)
        assert evo.evolve().model_calls == 0
        whole = type(evo)(tmp_path / "other", **model.options)
        whole.connect(txn(), "txn")
        assert teach(whole, TAKINGS).evolve().model_calls == in_pieces
        whole.close()


def test_a_provider_that_fails_judges_nothing(taught):
    with taught(Fail(401)) as (evo, _):
        with pytest.raises(EvoError):
            evo.evolve()
        assert evo.patches() == []


def test_an_overlay_is_its_models_own_until_every_backbone_gains(taught):
    with taught(analyst([DEFINE], "FILTER")) as (evo, model):
        assert evo.ask("Takings in York", model="builtin").status == "unknown"
        evo.evolve()
        assert evo.ask("Takings in York", model="builtin").status == "unknown"
        assert rows(evo.ask("Takings in York", fresh=True, model="openai/newer")) == [[605]]
        calls = len(model.requests)
        assert evo.overlays().right == {"builtin": {"trunk": 0, model.name: 2}}
        assert len(model.requests) == calls
        assert evo.overlays([model.name]).right[model.name] == {"trunk": 0, model.name: 2}
        evo.evolve(model="builtin")
        assert evo.overlays().patches["trunk"] == []
        evo.evolve(model="openai/newer")
        assert evo.history()[-1].summary.startswith("Promoted")
        assert {each.jaccard for each in evo.overlays().overlap} == {1}
        assert rows(evo.ask("Takings in York", fresh=True, model="openai/newest")) == [[105]]


def test_a_query_tool_saves_turns(make_evo):
    def sql(place):
        return f"SELECT SUM(amt) FROM txn WHERE loc = '{place}'"

    blanks = [{"name": "place", "example": "Leeds"}]
    tool = call(
        "add_query_tool", name="till", question="Till of {place}", sql=sql("Leeds"), blanks=blanks
    )

    def reply(body):
        offered = {each["function"]["name"] for each in body["tools"]}
        place = body["messages"][1]["content"].split()[-1]
        if "no_edit" in offered:
            return tool if "add_query_tool" in offered else NOTHING
        if "till" in offered:
            return call("till", place=place)
        return answer(sql(place)) if len(body["messages"]) > 2 else call("browse", text="till")

    with ScriptedModel(reply) as model:
        evo = make_evo(txn=txn(), options=model.options)
        (accepted,) = (
            teach(evo, [(f"Till of {p}", sql(p)) for p in ("Leeds", "York")]).evolve().accepted
        )
        assert (accepted.signature, "saves turns" in accepted.reason) == (
            "wasted turns: browse",
            True,
        )
        asked = evo.ask("Till of Hull")
        assert (rows(asked), asked.usage.model_calls) == ([[110]], 1)
        assert "till" in [entry.title for entry in ontology_view(evo).tool_layer]


def test_a_private_value_in_a_taught_query_is_not_sent(make_evo):
    people = txn().assign(email=[f"marker{n}@example.com" for n in range(8)])
    with ScriptedModel(analyst([], "never")) as model:
        evo = make_evo(txn=people, options=model.options)
        evo.teach(
            "What did I take?", "SELECT SUM(amt) FROM txn WHERE email = 'marker3@example.com'"
        )
        evo.evolve()
        assert "own query" in model.received
        assert "marker3" not in model.received


def put_in_force(evo, edit):
    with evo._toolbox() as box:
        patch = edit.patch(box).but(trunk=True)
        box.ontology.commit({patch.id: patch}, "evolution", patch.summary)
    return patch


def test_the_graph_the_tools_and_the_panel_honour_a_grown_schema(make_evo):
    evo = make_evo(txn=txn())
    edits = [
        AddField(name="unit", values=[{"place": "txn.amt", "value": "pounds"}]),
        AddNodeType(
            name="Caveat", fields=["text"], nodes=[{"place": "txn.amt", "values": ["net"]}]
        ),
        AddRelationType(
            name="per", meaning="is for", edges=[{"source": "txn.amt", "target": "txn.qty"}]
        ),
    ]
    assert {put_in_force(evo, edit).layer for edit in edits} == {"schema"}
    found = evo.cypher("MATCH (c:Caveat)<-[]-(t:Term)-[:per]->(q) RETURN t.unit, c.text, q.id")
    assert found.values.tolist()[0][:2] == ["pounds", "net"]
    facts = ["unit: pounds", "Caveat (text: net)", "per txn.qty (is for)"]
    (resolved,) = evo.resolve("txn.amt")
    assert resolved.related[:3] == facts
    assert "\n".join(facts) in [f.text for f in term_view(evo, resolved.mapping.term).entry.facts]
    assert {"Caveat", "per"} <= {entry.title for entry in ontology_view(evo).schema_layer}
    more = AddField(name="unit", values=[{"place": "txn.qty", "value": "items"}])
    assert put_in_force(evo, more).layer == "content"


ON_AMT = [{"place": "txn.amt", "value": "x"}]
NODE = {"fields": ["text"], "nodes": [{"place": "txn", "values": ["x"]}]}
BLANK = {"name": "q", "question": "Of {place}", "blanks": [{"name": "place", "example": "Hull"}]}


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (AddField(name="aliases", values=ON_AMT), "no added field"),
        (AddField(name="ID", values=ON_AMT), "cannot hold"),
        (AddField(name="unit", values=[{"place": "txn.nope", "value": "x"}]), "no column"),
        (AddNodeType(name="Source", **NODE), "cannot hold"),
        (AddNodeType(name="Mapping", **NODE), "already"),
        (TuneTool(name="execute_sql", limits=[{"name": "rows", "value": 9999}]), "from 1 to"),
        (AddQueryTool(sql="DELETE FROM txn WHERE loc = 'Hull'", **BLANK), "read-only"),
        (AddQueryTool(sql="SELECT amt FROM txn WHERE loc = 'York'", **BLANK), "no single literal"),
        (RequireFilter(table="txn", sql="amt > 0"), "every row"),
        (AddJoin(table="txn", columns=["qty"], to_table="txn", to_columns=["op"]), "no single row"),
    ],
)
def test_an_edit_that_its_probe_does_not_bear_out(make_evo, edit, fault):
    with pytest.raises(EvoError, match=fault):
        put_in_force(make_evo(txn=txn()), edit)
