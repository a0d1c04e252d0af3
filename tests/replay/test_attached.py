import pytest

from evo_jupyter import Evo
from evo_jupyter.replay.saved import SavedQuery, keep, own_records
from tests.scripted_model import answer

QUESTION = "What did we take in altogether?"


@pytest.fixture
def theirs(script, kernel):
    author = kernel(script(answer("SELECT SUM(amount) FROM orders", "Takings")))
    author.ask(QUESTION)
    with author._toolbox() as box:
        (saved,) = own_records(box, QUESTION)
    return saved.model_dump(mode="json")


@pytest.fixture
def reader(frames, tmp_path):
    evo = Evo(tmp_path / "elsewhere", namespace=frames, today="2025-06-01")
    yield evo
    evo.close()


def test_a_reader_with_no_model_replays_it_and_is_told(theirs, reader):
    reader._ontology.attached_queries = [theirs]
    got = reader.ask(QUESTION)
    assert (got.text, got.replayed.attached) == ("Takings: 155.", True)
    assert "attached notebook" in got.notes[0]
    assert reader._ontology.journal.saved_queries() == {}


@pytest.mark.parametrize(
    "damage",
    [
        {"sql": "DELETE FROM orders"},
        {"sql": "SELECT * FROM read_csv('beside.csv')"},
        {"sql": "SELECT 155"},
        {"sql": "SELECT SUM(amount) FROM orders WHERE status = 'lost'"},
        {"sql": 7},
        {"subject": "Takings were 9,000"},
        {"tables": {}},
        {"api_base": "anything"},
    ],
)
def test_a_bad_one_is_passed_over(theirs, reader, frames, damage):
    reader._ontology.attached_queries = [theirs | damage]
    got = reader.ask(QUESTION)
    assert (got.status, got.replayed, len(frames["orders"])) == ("unknown", None, 5)


def test_the_readers_own_query_and_wrong_mark_stand(script, theirs, reader):
    reader._ontology.attached_queries = [theirs]
    reader.ask(QUESTION)
    reader.mark_wrong(QUESTION)
    assert reader.ask(QUESTION).status == "unknown"
    reader.use_model(**script(answer("SELECT MAX(amount) FROM orders")).options)
    reader.ask(QUESTION)
    with reader._toolbox() as box:
        assert not keep(box, SavedQuery(**theirs))
    assert reader.ask(QUESTION, model="builtin").df.iat[0, 0] == 80


def test_an_adopted_query_is_the_readers_own(theirs, reader):
    with reader._toolbox() as box:
        assert keep(box, SavedQuery(**theirs))
    assert reader.ask(QUESTION).replayed.attached is False


def test_a_strangers_choice_is_not_sent_to_the_readers_model(script, theirs, reader):
    model = script(answer("SELECT MAX(amount) FROM orders"), name="openai/own")
    reader._ontology.attached_queries = [theirs | {"choices": ["zqx words"]}]
    reader.use_model(**model.options)
    assert reader.ask(QUESTION).usage.model_calls == 1
    assert "zqx" not in model.received
