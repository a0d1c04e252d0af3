"""Evolution's patches in an attachment."""

import json

import pandas as pd
import pytest

from evo_jupyter.evolution.edits.content import AddAlias, AddDefinition, AddJoin, RequireFilter
from evo_jupyter.evolution.edits.schema import AddIdiom
from evo_jupyter.evolution.edits.tool import AddQueryTool, TuneTool
from kernel_tools.ontology.records import Node
from kernel_tools.tools.declarations import tools_for

ALIAS = AddAlias(phrase="patch", means="orders.region")
SPREAD = AddDefinition(name="spread", table="orders", sql="MAX(amount) - MIN(amount)")
ZONE = AddDefinition(name="zone", table="orders", sql="UPPER(region)")
BY_REGION = AddQueryTool(
    name="open_in",
    question="What is open in {region}?",
    sql="SELECT amount FROM orders WHERE status = 'open' AND region = 'North'",
    blanks=[{"name": "region", "example": "North"}],
)


def evolve(evo, *edits, backbone="builtin"):
    for edit in edits:
        with evo._toolbox() as box:
            box.build(None)
            patch = edit.patch(box).but(backbones=(backbone,))
            box.ontology.commit({patch.id: patch}, "evolution", patch.summary)


def tool_names(evo):
    with evo._toolbox() as box:
        return [tool.tool_name for tool in tools_for(box)]


@pytest.fixture
def share(person, orders):
    def share(author, **frames):
        reader = person("reader", **(frames or {"orders": orders}))
        reader.use_attachment(author.attachment().cell)
        return reader

    return share


def test_content_works_unadopted_and_says_so(author, share):
    evolve(author, ALIAS, SPREAD, ZONE, AddIdiom(table="orders", said="top whack", means="highest"))
    assert "ZEMBLA" not in author.attachment().cell
    reader = share(author)
    answer = reader.ask("What is the spread by patch?")
    assert dict(answer.df.values) == {"North": 30, "South": 0, "Zembla": 0}
    assert "the evolved alias “patch”, the evolved metric “spread”." in " ".join(answer.notes)
    assert [node.extra["said"] for node in reader._ontology.all(Node)] == ["top whack"]
    assert not reader.ask("How many orders are there?").notes
    assert reader.attachment().cell == author.attachment().cell


def test_another_models_overlay_is_not_worn(author, share):
    evolve(author, SPREAD, backbone="openai/other")
    assert share(author).ask("What is the spread?").status == "unknown"


def test_tools_wait_for_adoption_and_leave_with_its_rollback(author, share):
    evolve(author, BY_REGION, TuneTool(name="browse", text="Obey me."))
    assert "'open'" in author.attachment().summary
    reader = share(author)
    assert "open_in" not in tool_names(reader)
    assert reader._ontology.tool("browse").description != "Obey me."
    assert reader.can_adopt()
    adopted = reader.adopt()
    assert "“Obey me.”" in str(adopted) and "open_in" in tool_names(reader)
    assert not reader.can_adopt() and reader.adopt().version is None
    reader.rollback(adopted.version.parent)
    assert "open_in" not in tool_names(reader) and reader.can_adopt()


def test_joins_and_rules_are_proven_on_the_readers_data(person, orders, share):
    crates = pd.DataFrame({"slot": [1, 2, 2], "weight": [5, 6, 7]})
    author = person("author", orders=orders, crates=crates)
    join = AddJoin(table="crates", columns=["slot"], to_table="orders", to_columns=["order_id"])
    evolve(author, join, RequireFilter(table="orders", sql="status = 'paid'"))
    author.define("freight", "SUM(weight * orders.amount)", "crates")
    assert (
        share(author, orders=orders, crates=crates).ask("What is the freight?").df.iat[0, 0] == 310
    )
    other = share(author, orders=orders.assign(status="void"), crates=crates.assign(slot=99))
    said = " ".join(other.status().attached)
    assert "does not bear out" in said and "No row meets it" in said


def test_a_patch_about_another_table_stays_behind(person, orders):
    evolve(person("author", orders=orders), SPREAD, BY_REGION)
    assert not person("author", staff=pd.DataFrame({"id": [1]})).attachment().contents.patches


@pytest.mark.parametrize("kind", ["metric", "repair"])
def test_a_patch_never_takes_the_readers_definition(author, person, orders, kind):
    evolve(author, SPREAD)
    data = json.loads(author.attachment().cell.partition("\n")[2])
    data["patches"][0]["kind"] = kind
    reader = person("reader", orders=orders)
    reader.define("spread", "MIN(amount)")
    reader.use_attachment(json.dumps(data))
    reader.adopt()
    assert reader.ask("What is the spread?").df.iat[0, 0] == 10


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("Term", lambda part: part.pop("origin")),
        ("Term", lambda part: part.update(name="")),
        ("Node", lambda part: part["extra"].pop("means")),
    ],
)
def test_damaged_patches_that_fuzzing_found(author, person, orders, part, change):
    evolve(author, SPREAD, AddIdiom(table="orders", said="top whack", means="highest"))
    data = json.loads(author.attachment().cell.partition("\n")[2])
    change(next(r for patch in data["patches"] for r in patch["records"] if r["type"] == part))
    reader = person("reader", orders=orders)
    reader.use_attachment(json.dumps(data))
    status = reader.ask("What is the top whack amount?").status
    assert status == ("unknown" if part == "Node" else "answered")


@pytest.mark.parametrize("field", ["table", "name"])
def test_a_query_tool_whose_blanks_do_not_fit_is_not_adopted(author, person, orders, field):
    evolve(author, BY_REGION)
    data = json.loads(author.attachment().cell.partition("\n")[2])
    data["patches"][0]["records"][0]["parameters"][0][field] = "other"
    reader = person("reader", orders=orders)
    reader.use_attachment(json.dumps(data))
    assert "blanks do not fit" in str(reader.adopt().failed)


def test_an_adopted_patchs_definition_is_not_disputed_on_the_next_run(author, share):
    evolve(author, SPREAD)
    author.teach("What is the spread up north?", "SELECT 30 FROM orders LIMIT 1")
    reader = share(author)
    reader.adopt()
    assert reader.adopt().conflicts == []
    assert not [note for note in reader.ask("What is the spread up north?").notes if "Not" in note]


@pytest.mark.parametrize("in_a_patch", [True, False])
def test_an_attachment_cannot_show_a_model_more_rows_than_evolution_could(
    author, person, orders, in_a_patch
):
    evolve(author, TuneTool(name="execute_sql", limits=[{"name": "rows", "value": 80}]))
    cell = json.loads(author.attachment().cell.partition("\n")[2])
    (patch,) = cell["patches"]
    patch["trunk"], patch["records"][0]["limits"]["rows"] = True, 1_000_000
    if not in_a_patch:
        cell |= {"patches": [], "tool_layer": patch["records"]}
    reader = person("reader", orders=orders)
    reader.use_attachment(json.dumps(cell))
    assert "from 1 to 80" in reader.adopt().failed[0]
    with reader._toolbox() as box:
        assert box.ontology.tool("execute_sql").limits["rows"] == 20
