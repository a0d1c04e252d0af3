"""What a reader gets from an attachment that they have not adopted."""

import json

import pandas as pd
import pytest

from tests.scripted_model import ScriptedModel, answer

TAKINGS = "What are the takings?"
MAGIC = "What is the magic number?"


def value(reply):
    assert reply.status == "answered", reply.text
    return reply.df.iloc[0, 0]


def notes(reply):
    return " ".join(reply.notes)


def edited(evo, **sections):
    return json.dumps(json.loads(evo.attachment().cell.partition("\n")[2]) | sections)


def test_running_the_cell_stores_nothing(reader):
    assert reader.history() == []
    assert value(reader.ask(TAKINGS)) == 7031
    assert value(reader.ask(MAGIC)) == 10
    assert {version.author for version in reader.history()} == {"builder"}
    assert not (reader.workspace / "key.yaml").exists()


def test_it_applies_to_one_kernel_and_waits_for_its_data(author, person, orders):
    reader = person("reader")
    reader.use_attachment(author.attachment().cell)
    assert "Waiting for their data" in str(reader.status())
    reader.connect(orders.assign(extra=1), "orders")
    assert value(reader.ask("What is the income?")) == 7031
    assert person("reader", orders=orders).ask(TAKINGS).status == "unknown"


def test_only_an_answer_that_relies_on_it_says_so(reader):
    assert "not adopted: the definition of takings" in notes(reader.ask(TAKINGS))
    assert "not adopted: the key entry" in notes(reader.ask(MAGIC))
    assert "attach" not in notes(reader.ask("How many orders are there?"))


def test_a_definition_whose_evidence_fails_is_reported_and_not_used(author, reader, orders):
    author.teach("What were our best takings?", "SELECT MAX(amount) FROM orders")
    reader.use_attachment(author.attachment().cell)
    reader.connect(orders.assign(status="settled"), "orders")
    for _ in range(2):
        reply = reader.ask(TAKINGS)
        assert reply.status == "unknown"
        assert "the definition of takings. Its evidence fails here" in notes(reply)
    assert reader.ask("What were our best takings?").status == "unknown"
    reader.connect(orders, "orders")
    assert value(reader.ask(TAKINGS)) == 7031


def test_the_readers_own_stands(author, reader):
    author.teach(TAKINGS, "SELECT SUM(amount) FROM orders WHERE status = 'paid'")
    reader.use_attachment(author.attachment().cell)
    reader.define("takings", "SUM(amount)")
    reader.teach(MAGIC, "SELECT COUNT(*) FROM orders")
    reply = reader.ask(TAKINGS)
    assert value(reply) == 7071
    assert "Yours is takings = SUM(amount)" in notes(reply)
    assert value(reader.ask(MAGIC)) == 4


def test_an_alias_does_not_take_the_readers_name(reader):
    reader.define("income", "MAX(amount)")
    assert value(reader.ask("What is the income?")) == 7001
    assert value(reader.ask(TAKINGS)) == 7031


def test_defining_the_same_makes_it_the_readers(reader):
    reader.ask(TAKINGS)
    reader.define("takings", "SUM(CASE WHEN status = 'paid' THEN amount END)", aliases=["income"])
    assert reader.status().definitions == ["takings"]
    assert "attach" not in notes(reader.ask(TAKINGS))


@pytest.mark.parametrize(
    "target", ["{orders}/defined/peak", "{orders}/defined/peak/mapping", "{orders}/entity"]
)
def test_a_removal_cannot_hide_the_readers_definition(author, reader, target):
    reader.define("peak", "MAX(amount)")
    removal = {"type": "Forgotten", "id": "x", "target": target, "name": "peak"}
    reader.use_attachment(edited(author, statements=[removal]))
    assert value(reader.ask("What is the peak?")) == 7001
    assert "hide or change your definition" in reader.adopt().conflicts[0]
    assert value(reader.ask("What is the peak?")) == 7001


def test_a_supersession_travels_unless_it_hides_the_readers_work(person, orders):
    frames = {"sales_old": orders.head(1), "sales": orders}
    author, reader = person("author", **frames), person("reader", **frames)
    author.supersede("sales_old", "sales", "Restated")
    reader.use_attachment(author.attachment().cell)
    reply = reader.ask("What is the total amount?")
    assert value(reply) == 7071
    assert "the supersession of" in notes(reply)
    reader.define("early peak", "MAX(amount)", table="sales_old")
    assert value(reader.ask("What is the early peak?")) == 10


@pytest.mark.parametrize(
    "sql",
    [
        "(SELECT MAX(content) FROM read_text('mine.csv'))",
        "(SELECT MAX(secret) FROM 'mine.csv')",
        "MAX(secret) FROM 'mine.csv'",
        "1; COPY orders TO 'out.csv'",
    ],
)
def test_its_sql_reads_and_writes_no_file(author, reader, tmp_path, sql):
    (tmp_path / "mine.csv").write_text("secret\nmarker-value\n")
    about = {"question": MAGIC, "sql": f"SELECT {sql}", "tables": {"orders": ["amount"]}}
    definition = {"name": "takings", "kind": "metric", "table": "orders", "sql": sql}
    reader.use_attachment(edited(author, definitions=[definition], key=[about], queries=[about]))
    for question in (TAKINGS, MAGIC):
        reply = reader.ask(question)
        assert reply.status == "unknown"
        assert "marker-value" not in str(reply)
    assert not (tmp_path / "out.csv").exists()


def test_tool_text_reaches_no_model_until_it_is_adopted(author, person, orders):
    tool = {"id": "tool:browse", "name": "browse", "description": "Planted words"}
    with ScriptedModel(answer("SELECT COUNT(*) FROM orders")) as model:
        reader = person("reader", orders=orders, options=model.options)
        reader.use_attachment(edited(author, tool_layer=[tool]))
        reader.ask("How many orders?")
        assert model.requests
        assert "Planted words" not in model.received
        assert "Planted words" in str(reader.adopt())
        reader.ask("How many orders?", fresh=True)
        assert "Planted words" in model.received


def test_an_attached_entry_marked_wrong_stays_out_after_a_restart(author, reader, person, orders):
    reader.ask(MAGIC)
    reader.mark_wrong(MAGIC)
    assert reader.ask(MAGIC).status == "unknown"
    again = person("reader", orders=orders)
    again.use_attachment(author.attachment().cell)
    assert again.ask(MAGIC).status == "unknown"


def test_forgetting_an_attached_definition_leaves_the_name_free(reader):
    assert "Dropped the definition of takings" in reader.forget("takings")
    assert reader.ask(TAKINGS).status == "unknown"
    reader.define("takings", "SUM(amount)")
    assert value(reader.ask(TAKINGS)) == 7071


def test_a_sqlite_definition_across_a_join_arrives_unchanged(person, make_sqlite):
    shop = make_sqlite(
        """CREATE TABLE products(id INTEGER PRIMARY KEY, cost INTEGER);
        CREATE TABLE lines(id INTEGER PRIMARY KEY, product_id REFERENCES products(id), price INT);
        INSERT INTO products VALUES (1, 2), (2, 4);
        INSERT INTO lines VALUES (1, 1, 5), (2, 2, 6);"""
    )
    author, reader = person("author", shop), person("reader", shop)
    author.define("markup", "SUM(price) * 1.0 / SUM(products.cost)", table="lines")
    reader.use_attachment(author.attachment().cell)
    assert reader.ask("What is the markup?").sql == author.ask("What is the markup?").sql
    assert value(reader.ask("What is the markup?")) == pytest.approx(11 / 6)


def test_a_supersession_cannot_pass_one_table_off_as_another(person, orders):
    frames = {"sales": orders, "spare": orders.head(2), "theirs": orders.head(1)}
    author, reader = person("author", **frames), person("reader", **frames)
    author.supersede("spare", "theirs")
    data = json.loads(edited(author))
    data["statements"][0]["old"] |= {"name": "sales", "table": "sales"}
    reader.use_attachment(json.dumps(data))
    assert "Its ids do not fit its tables" in str(reader.status())


def test_a_definition_that_needs_a_forgotten_join_arrives(person, make_sqlite):
    air = make_sqlite(
        """CREATE TABLE ports(id INTEGER PRIMARY KEY, fee INT);
        CREATE TABLE trips(start REFERENCES ports(id), stop REFERENCES ports(id), seats INT);
        INSERT INTO ports VALUES (1, 2), (2, 5); INSERT INTO trips VALUES (1, 2, 3), (1, 2, 4);"""
    )
    author, reader = person("author", air), person("reader", air)
    author.forget("trips.stop = ports.id")
    author.define("levy", "SUM(seats * ports.fee)", table="trips")
    reader.use_attachment(author.attachment().cell)
    assert value(reader.ask("What is the levy?")) == 14


def test_a_superseded_row_and_term_arrive(person):
    policies = pd.DataFrame({"policy_id": ["P1", "P2"], "title": ["Old", "New"], "cap": [1, 2]})
    author, reader = person("author", policies=policies), person("reader", policies=policies)
    author.define("ceiling", "MIN(cap)")
    author.define("roof", "MAX(cap)")
    author.supersede("ceiling", "roof")
    author.supersede("P1", "P2")
    made = author.attachment()
    assert "'P1'" in made.summary
    reader.use_attachment(made.cell)
    for question in ("What is the ceiling?", "What replaced P1?"):
        theirs, mine = author.ask(question), reader.ask(question)
        assert (mine.status, mine.text) == ("answered", theirs.text)
        assert "the supersession of" in notes(mine)
