"""The Schema and Tool layers, the graph and the journal."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.records import Mapping, Relation, Term
from kernel_tools.ontology.schema import RelationType

SALES = pd.DataFrame({"region": ["East", "West"], "cst_amt": [2, 10], "客户名称": ["甲", "乙"]})


@pytest.fixture
def evo(make_evo):
    evo = make_evo(sales=SALES)
    evo.define("outlay", "SUM(cst_amt)")
    return evo


def write(evo, *records):
    return evo._ontology.commit({record.id: record for record in records}, "user", "A patch")


def test_the_schema_layer_validates_every_write(evo):
    (term,), (mapping,) = (evo._ontology.authored(kind) for kind in (Term, Mapping))
    link = Relation(
        id="r", binding=term.binding, origin="user", kind="causes", source=term.id, target=term.id
    )
    faults = {
        "no added field owner": term.but(extra={"owner": "Finance"}),
        "no relation type causes": link,
        "no term nowhere": link.but(kind="association", target="nowhere"),
        "exactly one SQL statement": mapping.but(sql="1); DROP TABLE sales; SELECT (1"),
    }
    for message, record in faults.items():
        with pytest.raises(OntologyError, match=message):
            write(evo, record)


def test_a_schema_patch_reaches_the_graph(evo):
    (term,), node = evo._ontology.authored(Term), evo._ontology.schema.nodes["Term"]
    link = Relation(
        id="r", binding=term.binding, origin="user", kind="causes", source=term.id, target=term.id
    )

    write(
        evo,
        node.but(fields=node.fields | {"owner": "text"}),
        RelationType(id="c", name="causes", meaning=""),
    )
    write(evo, term.but(extra={"owner": "Finance"}), link)

    assert evo.cypher("MATCH (t:Term)-[:causes]->() RETURN t.owner").iat[0, 0] == "Finance"


def test_a_tool_patch_changes_what_a_tool_returns(evo):
    assert len(evo.browse("sales region cost")) > 1

    write(evo, evo._ontology.tool("browse").but(limits={"hits": 1}))

    assert len(evo.browse("sales region cost")) == 1


def test_the_graph_holds_terms_with_their_mappings_and_evidence(evo):
    found = evo.cypher("""
        MATCH (m:Mapping)<-[:mapped_by]-(t:Term {name: 'outlay'})-[:supported_by]->(e:Evidence),
              (t)-[:derivation]->(c:Term)
        RETURN m.sql, m.table_name, e.claim, c.name
    """)

    assert found.to_numpy().tolist() == [
        ["SUM(cst_amt)", "sales", "outlay gives a value", "cost amount"]
    ]


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (t:Term) DETACH DELETE t",
        "MATCH (t:Term) SET t.name = 'x'",
        "CREATE (:Term {id: 'x'})",
        "LOAD FROM 'secret.csv' RETURN *",
        "UNWIND [1] AS n LOAD /* */ FROM 'secret.csv' RETURN *",
        "COPY (MATCH (t:Term) RETURN t.id) TO 'out.csv'",
        "RETURN 1; COMMIT; MATCH (t:Term) DETACH DELETE t",
        "CALL threads = 4",
        "MATCH nonsense",
    ],
)
def test_cypher_only_reads_the_graph(evo, tmp_path, query):
    (tmp_path / "secret.csv").write_text("marker\n1\n")

    with pytest.raises(OntologyError):
        evo.cypher(query)

    assert (
        evo.cypher("MATCH (t:Term) WHERE t.name <> 'LOAD FROM; x' RETURN count(t)").iat[0, 0] == 5
    )
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("mention", "term"),
    [
        ("Regions", "region"),
        ("regoin", "region"),
        ("cost amt", "cost amount"),
        ("sales.cst_amt", "cost amount"),
        ("outlays", "outlay"),
        ("客户", "客户名称"),
        ("west", "region"),
        ("margin", None),
    ],
)
def test_resolve(evo, mention, term):
    assert evo.resolve(mention)[0].term == term


def test_every_run_leaves_a_trajectory(evo):
    evo.ask("outlay by region")
    evo.ask("margin by region")

    first, second = evo._ontology.journal.trajectories()

    assert '"status":"answered"' in first and "SUM(cst_amt)" in first
    assert '"unplaced":["margin"]' in second


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_journal_that_cannot_be_used_is_left_alone(make_evo, tmp_path, fault):
    (path := tmp_path / ".evo/journal.sqlite").parent.mkdir()
    if fault == "damaged":
        path.write_bytes(b"not a database, and long enough to have a header" * 10)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()

    with pytest.raises(OntologyError, match=r"journal\.sqlite"):
        make_evo(sales=SALES).ask("total cost amount")

    assert path.read_bytes() == before
