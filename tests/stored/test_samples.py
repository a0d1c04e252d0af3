"""What any release has stored opens whole. `making.py` made the samples."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from evo_jupyter.evolution.key.file import read_key
from evo_jupyter.sharing.cell import body_of, read_file
from tests.evolution.tills import rows
from tests.faults.test_processes import assert_whole
from tests.stored.making import frames
from tests.stored.shapes import IN_JOURNAL, SAMPLES, STORED


def each_sample(pattern):
    return pytest.mark.parametrize("sample", sorted(SAMPLES.glob(pattern)), ids=lambda p: p.name)


def holds(read, stored):
    """A later release may add fields, and may lose none."""
    if isinstance(stored, dict):
        return all(key in read and holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored


def assert_knows_everything(evo):
    assert rows(evo.ask("Top sale by branch")) == [["Hull", 70], ["Leeds", 300], ["York", 500]]
    assert rows(evo.ask("Takings in Hull")) == [[110]]
    assert rows(evo.ask("How much was carried out?")) == [[20]]
    assert evo.ask("Total op").status == evo.ask("What is the mistake?").status == "unknown"
    assert evo.ask("What replaced txn_2019?").superseded[0].by == "txn"
    grown = evo.cypher("MATCH (c:Caveat)<-[]-(t:Term)-[:per]->() RETURN t.unit, c.text")
    assert grown.values.tolist() == [["pounds", "net"]]
    assert evo._ontology.tool("manifest").description == "Count paid rows only."
    assert {patch.layer for patch in evo._ontology.patches()} == {"content", "schema", "tool"}


@pytest.mark.parametrize("kind", STORED, ids=lambda kind: kind.name)
def test_a_new_type_or_field_raises_the_format(kind):
    advice = (
        f"Older releases could misread this {kind.name}. Raise its format, or if format "
        f"{kind.format} is not released, delete {kind.sample.name}. "
        "Then run `python -m tests.stored.making`."
    )
    assert kind.sample.exists(), advice
    assert kind.shape() == kind.shape_file.read_text(encoding="utf-8"), advice


@each_sample("journal-*.sqlite")
def test_a_journal(sample, make_evo):
    Path(".evo").mkdir()
    path = shutil.copy(sample, ".evo/journal.sqlite")
    assert_whole(Path(".evo"))
    with closing(sqlite3.connect(path)) as connection:
        for query, kind in IN_JOURNAL.items():
            bodies, reader = [body for (body,) in connection.execute(query)], TypeAdapter(kind)
            assert bodies, query
            for body in bodies:
                read = reader.dump_python(reader.validate_json(body), mode="json")
                assert holds(read, json.loads(body)), body
    running = [SimpleNamespace(cell_id="second")]
    evo = make_evo(options={"namespace": frames(), "running_cell": lambda: running[0]})
    assert rows(evo.ask("And only in York?")) == [[6]]
    running[0] = None
    assert_knows_everything(evo)
    assert {each.backbone for each in evo.patches()} == {"builtin", "openai/scripted"}
    evo.rollback(next(each for each in evo.history() if "Defined mistake" in each.summary))
    assert rows(evo.ask("What is the mistake?")) == [[1]]


@each_sample("attachment-*.json")
def test_an_attachment(sample, make_evo):
    stored = json.loads(sample.read_text(encoding="utf-8"))
    del stored["format"]
    assert holds(json.loads(body_of(read_file(sample))), stored)
    evo = make_evo(**frames())
    evo.load(sample)
    adopted = evo.adopt()
    assert (adopted.conflicts, adopted.failed, adopted.waiting) == ([], [], [])
    assert_knows_everything(evo)
    assert rows(evo.ask("How much was carried out? → And only in York?")) == [[6]]


@each_sample("key-*.yaml")
def test_an_answer_key(sample, make_evo):
    assert len(read_key(sample).questions) == 5
    Path(".evo").mkdir()
    shutil.copy(sample, ".evo/key.yaml")
    evo = make_evo(**frames())
    assert rows(evo.ask("Takings in Leeds")) == [[70]]
    assert evo.evolve().right_after == 5
