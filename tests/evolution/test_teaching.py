import pandas as pd
import pytest

from evo_jupyter import EvoError

TAKINGS = "What are our takings?"
SQL = "SELECT sum(revenue) FROM orders"
TOTAL = "What is the total revenue?"


def value(answer):
    return answer.df.iloc[0, 0]


def test_a_taught_question_is_answered_on_todays_data(make_evo, orders):
    make_evo(orders=orders).teach(TAKINGS, SQL)
    evo = make_evo(orders=orders.head(2))
    answer = evo.ask("  what are OUR   takings ")
    assert value(answer) == 30
    assert "answer key" in answer.notes[0]
    assert [step.tool for step in answer.trace][:2] == ["answer_key", "execute_sql"]
    assert evo.ask(TAKINGS, fresh=True).status == "unknown"
    assert evo.ask("What are our takings by region?").status == "unknown"


def test_teaching_again_replaces_and_forgetting_removes(make_evo, orders, key_path):
    evo = make_evo(orders=orders)
    evo.teach(TOTAL, "SELECT max(revenue) FROM orders")
    evo.teach(TOTAL.lower(), unknown=True)
    assert evo.ask(TOTAL).status == "unknown"
    assert key_path.read_text().count("question:") == 1
    evo.forget(TOTAL)
    assert value(evo.ask(TOTAL)) == 42


@pytest.mark.parametrize(
    "sql", ["DELETE FROM orders", "SELECT gone FROM orders", "SELECT 42", "", f"{SQL}; {SQL}"]
)
def test_sql_that_does_not_run_is_not_stored(make_evo, orders, key_path, sql):
    with pytest.raises(EvoError):
        make_evo(orders=orders).teach(TAKINGS, sql)
    assert not key_path.exists()


def test_a_taught_query_passes_through_the_checks(make_evo, orders):
    evo = make_evo(orders=orders)
    assert "Nroth" in str(evo.teach(TAKINGS, f"{SQL} WHERE region = 'Nroth'"))
    assert any("Nroth" in note for note in evo.ask(TAKINGS).notes)


def test_sql_is_in_the_dialect_of_its_source(make_evo, make_sqlite):
    evo = make_evo(make_sqlite("CREATE TABLE t (n INT); INSERT INTO t VALUES (7)"))
    evo.teach("Half?", "SELECT n / 2 FROM t")
    assert value(evo.ask("Half?")) == 3


def test_confirming_keeps_this_notebooks_latest_answer(make_evo, orders):
    evo = make_evo(orders=orders)
    evo.ask(TOTAL), evo.ask(TAKINGS)
    with pytest.raises(EvoError, match="Ask it first"):
        make_evo(orders=orders).teach(TOTAL)
    assert "SUM" in evo.teach(TOTAL).entry.sql
    assert evo.teach(TAKINGS).entry.unknown
    assert evo.check().passed


def test_a_confirmed_path_is_walked_again(make_evo):
    def world(needed):
        services = pd.DataFrame({"service_id": [1, 2, 3], "name": ["web", "cache", "vault"]})
        links = pd.DataFrame({"service_id": [1, 2], "depends_on_service_id": [needed, 3]})
        return make_evo(services=services, dependencies=links)

    question, evo = "What does web depend on?", world(2)
    assert value(evo.ask(question)) == "cache"
    evo.teach(question)
    assert value(world(3).ask(question)) == "vault"
    assert world(3).check().wrong == 1


def test_an_ambiguous_answer_cannot_be_confirmed(make_evo, orders):
    evo = make_evo(orders=orders, drafts=orders.head(1))
    evo.ask(TOTAL)
    with pytest.raises(EvoError, match="ambiguous"):
        evo.teach(TOTAL)


def test_fixed_dates_do_not_outlive_their_period(make_evo, orders):
    def on(day):
        return make_evo(orders=orders, options={"today": day})

    question, evo = "Total revenue last month", on("2025-04-15")
    evo.ask(question)
    evo.teach(question)
    assert evo.teach("Takings in March 2025", SQL).entry.today is None
    assert "From the answer key" in on("2025-04-30").ask(question).notes[0]
    later = on("2025-05-01").ask(question)
    assert value(later) == 12
    assert any("was not used" in note for note in later.notes)
    assert on("2025-05-01").check().right == 1
    on("2025-03-01").teach(question, unknown=True)
    assert value(evo.ask(question)) == 30


def test_two_notebooks_each_keep_their_own_entry(make_evo, orders):
    shop, parts = make_evo(orders=orders), make_evo(orders=pd.DataFrame({"cost": [5]}))
    shop.teach(TAKINGS, SQL)
    shop.teach("What is the total cost?", unknown=True)
    assert parts.ask(TAKINGS).status == "unknown"
    assert value(parts.ask("What is the total cost?")) == 5
    parts.teach(TAKINGS, "SELECT sum(cost) FROM orders")
    assert (value(shop.ask(TAKINGS)), value(parts.ask(TAKINGS))) == (42, 5)
    parts.forget(TAKINGS)
    assert value(shop.ask(TAKINGS)) == 42


def test_unknown_lapses_when_the_missing_data_arrives(make_evo, orders):
    question = "What is the total cost?"
    make_evo(orders=orders).teach(question, unknown=True)
    assert "answer key" in make_evo(orders=orders, top=orders.head(1)).ask(question).reason
    assert value(make_evo(orders=orders.assign(cost=1)).ask(question)) == 3
    assert value(make_evo(orders=orders, parts=pd.DataFrame({"cost": [5]})).ask(question)) == 5


def test_a_dropped_column_is_noted_by_ask_and_fails_check(make_evo, orders):
    make_evo(orders=orders).teach(TAKINGS, SQL)
    evo = make_evo(orders=orders.drop(columns="revenue"))
    assert "no column revenue" in evo.ask(TAKINGS).notes[0]
    assert evo.check().errors == 1


def test_a_superseded_table_retires_its_sql_but_not_an_unknown(make_evo, orders):
    evo = make_evo(orders=orders, sales=orders.head(1))
    evo.teach(TOTAL, SQL)
    evo.teach("Average revenue", unknown=True)
    evo.supersede("orders", "sales")
    answer = evo.ask(TOTAL)
    assert value(answer) == 10
    assert any("orders, which sales replaces" in note for note in answer.notes)
    assert evo.ask("Average revenue").status == "unknown"


def test_literal_rows_never_answer(make_evo, orders, key_path):
    key_path.write_text("questions: [{question: Total revenue, rows: 1}]")
    assert value(make_evo(orders=orders).ask("Total revenue")) == 42


def test_a_damaged_key_stops_all_but_a_fresh_question(make_evo, orders, key_path):
    key_path.write_text("questoins: []")
    evo = make_evo(orders=orders)
    with pytest.raises(EvoError, match="line 1"):
        evo.ask(TOTAL)
    assert value(evo.ask(TOTAL, fresh=True)) == 42


def test_a_damaged_key_does_not_stop_a_definition(make_evo, orders, key_path):
    evo = make_evo(orders=orders)
    key_path.write_text("questions: [")
    made = evo.define("takings", "SUM(revenue)")
    assert "not known" in made.report and "key.yaml, line" in made.report
    assert key_path.read_text() == "questions: ["
    assert evo.ask("What are the takings?", fresh=True).df.values.tolist() == [[42]]
    assert evo.forget("takings").summary == "Forgot takings"
    with pytest.raises(EvoError, match=r"key\.yaml, line"):
        evo.forget("What are the takings?")


def test_a_definition_that_finds_nothing_says_so(make_evo, orders):
    evo = make_evo(orders=orders)
    assert "finds nothing" in evo.define("northern", "region = 'north'").report
    assert "finds nothing" not in evo.define("northern", "region = 'North'").report
