"""The attachment's reader, and `export` and `load`."""

import json
import random
from pathlib import Path

import pytest

from evo_jupyter import EvoError
from evo_jupyter.sharing.cell import MAX_BYTES, body_of, read_file
from tests.altering import places

SAMPLE = Path(__file__).with_name("format-1.json")
TEXT = SAMPLE.read_text(encoding="utf-8")
ROWS = {"question": "q", "rows": [["1"]], "tables": {"orders": ["amount"]}}
PYTHON = {"question": "q", "sql": "SELECT 1", "python": "1", "tables": {"orders": ["amount"]}}


def test_the_sample_of_format_1_opens_whole_and_answers(person, orders):
    assert json.loads(body_of(read_file(SAMPLE))) == json.loads(TEXT)
    reader = person("reader", orders=orders, orders_old=orders.head(1))
    assert "It is not adopted" in reader.load(SAMPLE)
    questions = ["What is the income?", "What is the magic number?", "What would a cynic quote?"]
    assert [reader.ask(question).df.iloc[0, 0] for question in questions] == [7031, 10, 70]
    report = reader.adopt()
    assert (len(report.adopted), report.conflicts, report.failed) == (5, [], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        (TEXT[:200], "not JSON"),
        (f"<<<<<<< HEAD\n{TEXT}", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"format": 1, "workspace": "\ud800"}', "not JSON"),
        ("[]", "no format version"),
        ('{"format": true}', "no format version"),
        ('{"format": 2, "anything": 1}', "newer evo-jupyter"),
        ('{"format": 1, "model": "openai/theirs"}', "model: Extra inputs"),
        ('{"format": 1, "definitions": [{"name": "x"}]}', "definitions.0.kind"),
        (json.dumps({"format": 1, "key": [ROWS]}), "holds rows"),
        (json.dumps({"format": 1, "queries": [PYTHON]}), "holds Python"),
        (" " * MAX_BYTES + TEXT, "too large"),
    ],
    ids=range(13),
)
def test_a_refusal_is_clear_and_changes_nothing(reader, text, message):
    with pytest.raises(EvoError, match=message):
        reader.use_attachment(text)
    assert reader.history() == []
    assert reader.ask("What are the takings?").df.iloc[0, 0] == 7031


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "saved.json").write_text(TEXT, encoding, newline="\r\n")
    assert read_file(tmp_path / "saved.json") == read_file(SAMPLE)


def test_export_then_load_is_the_same_as_the_cell(author, person, orders):
    author.export("shop.evo.json")
    author.export("shop.evo.json")
    reader = person("reader", orders=orders)
    reader.load("shop.evo.json")
    assert reader.history() == []
    assert reader.attachment().cell == author.attachment().cell


def test_export_overwrites_no_other_file(author, tmp_path):
    (tmp_path / "data.csv").write_text("a\n1\n")
    with pytest.raises(EvoError, match="left as it is"):
        author.export("data.csv")
    assert (tmp_path / "data.csv").read_text() == "a\n1\n"
    with pytest.raises(EvoError, match="Cannot write"):
        author.export("missing/shop.evo.json")


def test_an_altered_attachment_is_refused_or_does_no_harm(person, orders):
    reader, chance = person("reader", orders=orders, orders_old=orders.head(1)), random.Random(4)
    reader.define("peak", "MAX(amount)", table="orders")
    odd = [None, "", "peak", "{orders}/entity", "{orders}/defined/peak", "'", "*", -1, [], {}]
    opened = 0
    for _ in range(120):
        data = json.loads(TEXT)
        holder, key = chance.choice(list(places(data)))
        holder[key] = chance.choice(odd)
        try:
            reader.use_attachment(json.dumps(data))
        except EvoError:
            continue
        opened += 1
        assert reader.ask("What is the peak?").df.iloc[0, 0] == 7001, data
    assert opened > 20
