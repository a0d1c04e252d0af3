import json

import pytest

from evo_jupyter import EvoError
from tests.scripted_model import ScriptedModel, answer

MAGIC = "What is the magic number?"
HARD = "Which takings would a pessimist quote?"


def answers(evo):
    replies = (evo.ask(question) for question in ("What are the takings?", MAGIC, HARD))
    return [None if reply.df is None else reply.df.iloc[0, 0] for reply in replies]


@pytest.fixture
def cell(author):
    sql = "SELECT SUM(CASE WHEN status = 'paid' THEN amount END) - MAX(amount) FROM orders"
    with ScriptedModel(answer(sql)) as model:
        author.use_model(**model.options)
        assert author.ask(HARD).df.iloc[0, 0] == 30
        assert model.api_base not in author.attachment().cell
    return author.attachment().cell


def test_it_lasts_and_can_be_rolled_back_and_forward(cell, person, orders):
    reader = person("reader", orders=orders)
    reader.teach("How big is it?", "SELECT COUNT(*) FROM orders")
    key = (reader.workspace / "key.yaml").read_text()
    reader.use_attachment(cell)
    assert answers(reader) == [7031, 10, 30]
    version = reader.adopt().version
    assert reader.adopt().version is None
    assert "attach" not in " ".join(reader.ask(MAGIC).notes + reader.ask(HARD).notes)

    later = person("reader", orders=orders)
    assert answers(later) == [7031, 10, 30]
    later.rollback(version.parent)
    assert answers(later) == [None, None, None]
    assert (reader.workspace / "key.yaml").read_text() == key
    assert answers(reader) == [7031, 10, 30]
    later.rollback(version)
    assert answers(later) == [7031, 10, 30]


def test_conflicts_are_shown_and_the_readers_is_kept(cell, reader):
    reader.use_attachment(cell)
    reader.define("takings", "SUM(amount)")
    reader.teach(MAGIC, "SELECT COUNT(*) FROM orders")
    report = reader.adopt()
    assert len(report.conflicts) == 3
    assert "theirs is SUM(CASE" in str(report)
    assert answers(reader) == [7071, 4, None]


def test_a_rollback_keeps_an_entry_that_was_taught_again(reader):
    version = reader.adopt().version
    reader.teach(MAGIC, "SELECT COUNT(*) FROM orders")
    reader.rollback(version.parent)
    assert reader.ask(MAGIC).df.iloc[0, 0] == 4


def test_what_fails_is_not_adopted(reader, orders):
    reader.connect(orders.drop(columns="status"), "orders")
    assert "status" in reader.adopt().failed[0]
    assert reader.status().definitions == []


def test_it_needs_an_attachment_and_data(author, person):
    reader = person("reader")
    with pytest.raises(EvoError, match="nothing to adopt"):
        reader.adopt()
    reader.use_attachment(author.attachment().cell)
    with pytest.raises(EvoError, match="Connect the data"):
        reader.adopt()


@pytest.mark.parametrize("name", ["Term", "term", "Source", "association"])
def test_a_schema_that_would_break_the_graph_is_not_adopted(person, orders, name):
    reader = person("reader", orders=orders)
    node = {"type": "NodeType", "id": "x", "name": name, "fields": {"a": "text"}}
    edge = {"type": "RelationType", "id": "y", "name": "rivalry", "meaning": "they compete"}
    reader.use_attachment(json.dumps({"format": 1, "schema_layer": [node, edge]}))
    report = reader.adopt()
    assert (len(report.failed), report.adopted) == (1, ["the schema type rivalry"])
    assert reader.cypher("MATCH ()-[e:rivalry]->() RETURN count(e)").iloc[0, 0] == 0


def test_a_damaged_key_stops_the_rollback_of_an_adoption_before_it_starts(reader):
    adopted, key = reader.adopt().version, reader.workspace / "key.yaml"
    whole = key.read_text()
    key.write_text("questions: [")
    with pytest.raises(EvoError, match=r"key\.yaml, line"):
        reader.rollback(adopted.parent)
    key.write_text(whole)
    reader.rollback(adopted.parent)
    assert "magic" not in key.read_text()
