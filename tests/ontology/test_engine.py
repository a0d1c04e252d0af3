"""What Kùzu and Ladybug do that a caller would not expect."""

import pandas as pd
import psutil
import pyarrow as pa
import pytest

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.database import GraphDatabase
from kernel_tools.ontology.records import Node, Term
from kernel_tools.ontology.schema import NodeType, RelationType


@pytest.fixture
def evo(make_evo):
    evo = make_evo(sales=pd.DataFrame({"amount": [1, 2]}))
    evo.define("outlay", "SUM(amount)")
    return evo


def write(evo, record):
    evo._ontology.commit({record.id: record}, "user", "A patch")


def test_a_date_that_python_lacks_is_an_error_and_no_crash(evo):
    with pytest.raises(OntologyError, match="out of range"):
        evo.cypher("RETURN date('9999-12-31') + 5")
    assert evo.cypher("MATCH (t:Term {name: 'outlay'}) RETURN t").iat[0, 0]["_LABEL"] == "Term"


def test_a_query_that_finds_nothing_keeps_its_columns(evo):
    found = evo.cypher("MATCH (t:Term {name: 'none'}) RETURN t.name AS name")
    assert (list(found), len(found)) == (["name"], 0)


@pytest.mark.parametrize("name", ["grain", "HAS_GRAIN", "Association", "SOURCE"])
def test_a_type_that_clashes_with_an_earlier_one_stays_out(evo, name):
    (term,) = evo._ontology.authored(Term)
    write(evo, NodeType(id="n", name="Grain", fields={"of": "text"}, reference="has_grain"))
    on_term = {"origin": "user", "binding": term.binding, "term": term.id}
    write(evo, Node(id="g", node_type="Grain", extra={"of": "day"}, **on_term))

    write(evo, RelationType(id="r", name=name, meaning=""))

    assert name not in evo._ontology.schema.relations
    assert evo.cypher("MATCH (:Term)-[:has_grain]->(g) RETURN g.of").iat[0, 0] == "day"
    assert evo.ask("outlay").df.iat[0, 0] == 3


def test_a_field_that_clashes_with_an_earlier_one_stays_out(evo):
    node = evo._ontology.schema.nodes["Term"]
    write(evo, node.but(fields=node.fields | {"unit": "text", "Unit": "text"}))
    assert evo._ontology.schema.nodes["Term"].fields == node.fields | {"unit": "text"}
    assert evo.ask("outlay").df.iat[0, 0] == 3


def test_amending_a_term_keeps_texts_that_look_like_other_values(evo):
    (term,) = evo._ontology.authored(Term)
    for aliases in (["[a]", "b, c", "NULL", "1", "it's"], []):
        write(evo, term.but(aliases=tuple(aliases), description="[1, 2]"))
        found = evo.cypher("MATCH (t:Term {name: 'outlay'}) RETURN t.aliases, t.description")
        assert found.to_numpy().tolist() == [[aliases, "[1, 2]"]]


def test_loading_again_and_again_holds_no_memory():
    graph = GraphDatabase(["CREATE NODE TABLE Row(id STRING PRIMARY KEY)"])
    process = psutil.Process()
    before = process.memory_info().rss
    for n in range(50):
        graph.copy("Row", pa.table({"id": [str(n)]}))
    assert process.memory_info().rss - before < 300e6
    graph.close()
