"""What the built-in backbone learns from taught pairs, seen on questions that were not taught."""

import pandas as pd
import pytest

from tests.evolution.tills import BRANCH, TAKINGS, rows, teach, txn


def kinds(decisions):
    return [(each.patch.layer, each.patch.kind) for each in decisions]


def test_teaching_alone_changes_only_that_question(make_evo):
    evo = teach(make_evo(txn=txn()), TAKINGS)
    assert rows(evo.ask("Takings in Leeds")) == [[70]]
    refusal = evo.ask("Takings in York")
    assert refusal.status == "unknown"
    assert "%evo evolve" in refusal.next_steps[0]


def test_a_word_comes_to_mean_a_filtered_sum(make_evo):
    evo = teach(make_evo(txn=txn()), TAKINGS)
    done = evo.evolve()
    assert kinds(done.accepted) == [("content", "metric")]
    assert (done.right_before, done.right_after, done.model_calls) == (0, 2, 0)
    assert set(done.accepted[0].fixed).isdisjoint(done.accepted[0].derived_from)
    assert rows(evo.ask("Takings in York")) == [[105]]
    assert rows(evo.ask("Which loc has the highest takings?")) == [["Hull", 110]]


def test_a_word_comes_to_mean_a_table_and_carries_over_to_its_columns(make_evo):
    singers = pd.DataFrame(
        {"singer_id": [1, 2, 3], "singer_name": ["Al", "Bo", "Cy"], "age": [30, 40, 56]}
    )
    evo = make_evo(singers=singers)
    evo.teach("How many vocalists are there?", "SELECT COUNT(*) FROM singers")
    evo.teach("What is the average age of vocalists?", "SELECT AVG(age) FROM singers")
    assert kinds(evo.evolve().accepted) == [("content", "alias")]
    assert rows(evo.ask("List the vocalist names with age above 35")) == [["Bo"], ["Cy"]]


def test_a_word_comes_to_mean_a_stored_code(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("How many voided txn are there?", "SELECT COUNT(*) FROM txn WHERE st = 'V'")
    evo.teach("Total amt of voided txn", "SELECT SUM(amt) FROM txn WHERE st = 'V'")
    assert kinds(evo.evolve().accepted) == [("content", "value meaning")]
    assert rows(evo.ask("Highest qty of voided txn")) == [[3]]


def test_two_words_that_only_work_together(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("Takings by branch", "SELECT loc, SUM(amt) FROM txn WHERE st = 'P' GROUP BY loc")
    evo.teach(
        "Which branch has the lowest takings?",
        "SELECT loc FROM txn WHERE st = 'P' GROUP BY loc ORDER BY SUM(amt) LIMIT 1",
    )
    assert [each.patch.name for each in evo.evolve().accepted] == ["branch, takings"]
    assert rows(evo.ask("Total qty by branch")) == [["Hull", 5], ["Leeds", 9], ["York", 6]]


def test_a_join_that_no_name_suggests(make_evo):
    staff = pd.DataFrame({"badge": [7, 8, 9], "shift": ["early", "late", "early"]})
    evo = make_evo(txn=txn(), staff=staff)
    assert evo.ask("Average amt by shift").status == "unknown"
    joined = "FROM txn JOIN staff ON op = badge"
    evo.teach("Total qty by shift", f"SELECT shift, SUM(qty) {joined} GROUP BY shift")
    evo.teach("Highest amt by shift", f"SELECT shift, MAX(amt) {joined} GROUP BY shift")
    assert kinds(evo.evolve().accepted) == [("content", "join")]
    assert rows(evo.ask("Average amt by shift")) == [["early", 47.5], ["late", 400]]


def test_a_filter_that_every_query_needs(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("How many txn are there?", "SELECT COUNT(*) FROM txn WHERE st <> 'V'")
    evo.teach("Total amt", "SELECT SUM(amt) FROM txn WHERE st <> 'V'")
    assert kinds(evo.evolve().accepted) == [("content", "constraint")]
    answer = evo.ask("Total qty in Leeds")
    assert rows(answer) == [[6]]
    assert any("st <> 'V'" in note for note in answer.notes)


def test_a_rule_that_breaks_a_verified_answer_is_rejected(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("How many txn are there?", "SELECT COUNT(*) FROM txn WHERE st <> 'V'")
    evo.teach("Total amt", "SELECT SUM(amt) FROM txn WHERE st <> 'V'")
    evo.teach("Total qty", "SELECT SUM(qty) FROM txn")
    done = evo.evolve()
    assert not done.accepted
    assert done.rejected[0].reason == "It breaks “Total qty”."
    assert rows(evo.ask("Highest amt")) == [[500]]


def test_a_right_refusal_may_not_become_a_guess(make_evo):
    evo = teach(make_evo(txn=txn()), TAKINGS)
    evo.teach("Takings in Hull", unknown=True)
    assert not any(each.patch.layer == "content" for each in evo.evolve().accepted)


def test_a_way_of_asking_gets_a_node_type(make_evo):
    evo = make_evo(txn=txn())
    evo.teach("What is the typical amt?", "SELECT AVG(amt) FROM txn")
    evo.teach("Typical qty in York", "SELECT AVG(qty) FROM txn WHERE loc = 'York'")
    assert kinds(evo.evolve().accepted) == [("schema", "idiom")]
    answer = evo.ask("Typical amt in Hull")
    assert rows(answer) == [[55]]
    assert "“Typical” is read as “average”" in answer.notes[0]
    found = evo.cypher("MATCH (t:Term)-[:asked_with]->(i:Idiom) RETURN i.said, i.means")
    assert found.values.tolist() == [["typical", "average"]]


SPREAD = "SELECT MAX(amt) - (SELECT MIN(amt) FROM txn) FROM txn WHERE loc = '{}' AND qty < {}"


@pytest.fixture
def with_query_tool(make_evo):
    evo = make_evo(txn=txn())
    for place, most in (("Leeds", 4), ("York", 9)):
        question = f"How far above the floor does {place} get with under {most} items?"
        evo.teach(question, SPREAD.format(place, most))
    assert kinds(evo.evolve().accepted) == [("tool", "query tool")]
    return evo


def test_a_shape_that_the_planner_lacks_becomes_a_query_tool(with_query_tool):
    answer = with_query_tool.ask("how far above the floor does hull get with under 2 items")
    assert rows(answer) == [[30]]
    assert "Hull" in answer.reading


@pytest.mark.parametrize(
    "question",
    [
        "How far above the floor does Paris get with under 2 items?",
        "How far above the floor does Hull get with over 2 items?",
        "How far above the floor does Hull get with under 2 items in 2024?",
        "How far above the floor does Hull' OR 1=1 -- get with under 2 items?",
    ],
)
def test_a_query_tool_takes_no_other_question(with_query_tool, question):
    assert with_query_tool.ask(question).status == "unknown"


def test_an_alias_that_other_queries_contradict_is_rejected(make_evo):
    evo = teach(make_evo(txn=txn()), BRANCH)
    evo.teach("How is each branch ranked by zeal?", "SELECT op, SUM(qty) FROM txn GROUP BY op")
    done = evo.evolve()
    assert not done.accepted
    assert any("does not agree" in each.reason for each in done.rejected)


def test_a_query_tools_reading_keeps_every_digit(with_query_tool):
    answer = with_query_tool.ask("How far above the floor does Hull get with under 1234567 items?")
    assert "under 1234567 items" in answer.reading


@pytest.mark.parametrize(
    ("word", "sql", "in_york"),
    [("takings", "SUM(amt)", 605), ("cashiers", "COUNT(DISTINCT op)", 3)],
)
def test_a_word_with_no_total_beside_it_is_the_total_itself(make_evo, word, sql, in_york):
    pairs = [
        (f"What are the {word}?", f"SELECT {sql} FROM txn"),
        (f"{word} by loc", f"SELECT loc, {sql} FROM txn GROUP BY loc"),
    ]
    evo = teach(make_evo(txn=txn()), pairs)
    assert [each.patch.summary for each in evo.evolve().accepted] == [
        f"“{word}” means {sql} on txn"
    ]
    assert rows(evo.ask(f"{word} in York")) == [[in_york]]
