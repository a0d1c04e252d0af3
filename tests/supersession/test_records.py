import pandas as pd
import pytest

from kernel_tools.signals.supersession import declared
from tests.scripted_model import ScriptedModel, answer

RULES = pd.DataFrame(
    [
        ("R-1", "Pay by cheque", "billing", "Superseded", "R-2"),
        ("R-2", "Pay by card", "billing", "Superseded", "R-3, R-4"),
        ("R-3", "Pay online", "billing", "Accepted", None),
        ("R-4", "Pay by phone", "billing", "Accepted", None),
        ("R-5", "Fly economy", "travel", "Accepted", "R-6"),
        ("R-6", "Take trains", "travel", "Draft", None),
        ("R-7", "Hen", "farm", "Accepted", "R-8"),
        ("R-8", "Egg", "farm", "Accepted", "R-7"),
        ("R-9", "Use fax", "office", "Superseded", None),
    ],
    columns=["rule_id", "title", "area", "status", "superseded_by"],
)
PARTS = pd.DataFrame({"part_id": [1, 2, 3], "name": ["Bolt", "Rivet", "Clip"]})


@pytest.fixture
def evo(make_evo):
    return make_evo(rules=RULES)


@pytest.mark.parametrize(
    ("question", "titles", "says"),
    [
        ("What replaced R-1?", ["Pay online", "Pay by phone"], "by way of"),
        ('What supersedes the rule "Pay by card"?', ["Pay online", "Pay by phone"], "R-3"),
        ("What did R-3 replace?", ["Pay by card"], "Before that came “Pay by cheque”"),
        ("Is Pay by cheque still in force?", ["Pay online", "Pay by phone"], "No."),
        ("Is R-5 still current?", ["Fly economy"], "only proposed"),
        ("What is the current version of R-3?", ["Pay online"], "still in force"),
        ("Is R-9 still current?", ["Use fax"], "No."),
        ("Which rules are still in force?", ["Pay online", "Pay by phone", "Fly economy"], "Pay"),
    ],
)
def test_questions_about_replacement(make_evo, question, titles, says):
    found = make_evo(rules=RULES[RULES.area != "farm"]).ask(question)
    assert list(found.df.title) == titles
    assert says in found.text


def test_no_replacement_is_an_answer(evo):
    found = evo.ask("What replaced R-3?")
    assert (found.status, len(found.df), found.superseded) == ("answered", 0, [])


@pytest.mark.parametrize(
    ("name", "why"), [("R-99", "is called"), ("R-7", "cycle"), ("R-9", "no replacement")]
)
def test_what_the_data_does_not_settle_is_unknown(evo, name, why):
    found = evo.ask(f"What replaced {name}?")
    assert found.status == "unknown"
    assert why in found.reason


@pytest.mark.parametrize(
    ("question", "rows", "flagged", "aside"),
    [
        ("Which rules are in billing?", 2, set(), {"Pay by cheque", "Pay by card"}),
        ("Which rules are in travel?", 2, {"Fly economy"}, set()),
        ("Which rules are in farm?", 2, {"Hen", "Egg"}, set()),
        ("Which rules have status Superseded?", 3, {"Pay by cheque", "Pay by card"}, set()),
        ("Which rules were in billing?", 4, {"Pay by cheque", "Pay by card"}, set()),
        ("What is the area of Pay by cheque?", 1, {"Pay by cheque"}, set()),
        ("What is the area of Pay online?", 1, set(), set()),
    ],
)
def test_only_a_list_by_topic_leaves_rows_out(evo, question, rows, flagged, aside):
    found = evo.ask(question)
    assert len(found.df) == rows
    assert {each.source for each in found.superseded if not each.set_aside} == flagged
    assert {each.source for each in found.superseded if each.set_aside} == aside


def test_counts_stay_true_and_edges_stay_out_of_the_journal(evo):
    assert evo.ask("How many rules are in billing?").df.iloc[0, 0] == 4
    assert "supersession" not in str(evo.diff(evo.history()[0]))


def test_a_superseded_row_does_not_move_up_into_a_top_list(make_evo):
    parts = PARTS.assign(family="steel", price=[1, 2, 3], superseded_by=[3, 3, None])
    with ScriptedModel(
        answer("SELECT name FROM parts WHERE family = 'steel' ORDER BY price LIMIT 1")
    ) as model:
        found = make_evo(parts=parts, options=model.options).ask("Which steel part is cheapest?")
    assert list(found.df.name) == ["Clip"]
    assert [(each.source, each.set_aside) for each in found.superseded] == [("Bolt", True)]


def test_a_name_that_versions_share_leads_to_the_one_in_force(make_evo):
    plans = {"plan_id": [1, 2], "name": "Gold", "price": [5, 7], "replaces": [None, 1]}
    found = make_evo(plans=pd.DataFrame(plans)).ask("What is the price of Gold?")
    assert list(found.df.price) == [7]
    assert found.superseded[0].set_aside


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("part_replacements", ["old_part_id", "new_part_id"]),
        ("supersessions", ["from_id", "to_id"]),
        ("changes", ["superseded_id", "superseding_id"]),
        ("changes", ["part_id", "replaced_by"]),
    ],
)
def test_link_tables(make_evo, name, columns):
    links = pd.DataFrame([(1, 2, "Rusts"), (2, 3, "Heavy")], columns=[*columns, "reason"])
    (found,) = make_evo(parts=PARTS, **{name: links}).ask("What replaced Bolt?").superseded
    assert (found.chain, found.reason) == (["Bolt", "Rivet", "Clip"], "Rusts")


def test_the_person_who_did_the_replacing_is_no_replacement(make_evo):
    fitters = pd.DataFrame({"code": ["F1", "F2"], "name": ["Ann", "Bo"]})
    evo = make_evo(parts=PARTS.assign(replaced_by=["F1", "F2", "F1"]), technicians=fitters)
    assert evo.ask("List the parts").superseded == []


def test_a_database_and_a_model(make_evo, make_sqlite):
    path = make_sqlite(
        "CREATE TABLE rules (id INTEGER PRIMARY KEY, title TEXT, area TEXT, days INT,"
        " superseded_by INT REFERENCES rules (id));"
        "INSERT INTO rules VALUES (1, 'Slow', 'pay', 9, 2), (2, 'Fast', 'pay', 3, NULL);"
    )
    with ScriptedModel(answer("SELECT title, days / 2 FROM rules WHERE area = 'pay'")) as model:
        found = make_evo(path, options=model.options).ask("Which rules govern pay?")
    assert found.df.to_numpy().tolist() == [["Fast", 1]]
    assert [(each.source, each.set_aside) for each in found.superseded] == [("Slow", True)]


def test_an_answer_says_when_the_limit_is_passed(evo, monkeypatch):
    monkeypatch.setattr(declared, "MAX_EDGES", 2)
    assert "is not followed" in " ".join(evo.ask("Which rules are in billing?").notes)
