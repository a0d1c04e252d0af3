import pytest

from kernel_tools.sql.run import probe
from tests.scripted_model import ScriptedModel, answer, call

DOCS = {
    "keys.md": "---\nteam: Security\n---\n# Signing keys\n\nRotate keys every 90 days.\n\n"
    "## Backups\n\nKeep two copies offline. The password is hunter2 for both.\n",
    "refunds.md": "---\nteam: Support\n---\n# Refunds\n\nWe refund orders within 30 days.\n\n"
    "Net revenue is the amount after refunds.\n",
    "dns.txt": "Every host gets a DNS name.\n",
    "假期.md": "# 休假制度\n\n员工每年享有十五天年假。\n\n报销需要在三十天内提交发票。\n",
}
ORDERS = "order_id,status,amount\n1,paid,10\n2,open,5\n"


@pytest.mark.parametrize(
    ("question", "location"),
    [
        ("What do the docs say about key rotation?", "keys.md:6"),
        ("How do we rotate keys?", "keys.md:6"),
        ("How often should I rotate the signing keys?", "keys.md:6"),
        ("What is our policy on offline backups?", "keys.md:10"),
        ("Which document covers DNS?", "dns.txt:1"),
        ("What does net revenue mean?", "refunds.md:8"),
        ("文档里关于年假怎么说？", "假期.md:3"),
        ("如何提交报销发票？", "假期.md:5"),
        ("What do the docs say about 年假?", "假期.md:3"),
    ],
)
def test_a_passage_is_quoted_with_its_location(write, make_evo, question, location):
    found = make_evo(write({**DOCS, "orders.csv": ORDERS})).ask(question)
    assert list(found.df.columns) == ["title", "quote", "location"]
    assert list(found.df.location) == [location]
    assert found.df.quote[0] in found.text


@pytest.mark.parametrize(
    "question",
    [
        "What do the docs say about rotating passports?",
        "What is the net revenue?",
        "How many refunds were there?",
        "What do we refund in total?",
        "What does the travel plan say about keys?",
        "文档里关于病假怎么说？",
    ],
)
def test_the_refusal_stands(write, make_evo, question):
    assert make_evo(write({**DOCS, "orders.csv": ORDERS})).ask(question).status == "unknown"


def test_documents_are_an_ordinary_table(write, make_evo):
    found = make_evo(write(DOCS)).ask("Which documents have team Security?")
    assert "Signing keys" in found.df.to_numpy()


def test_a_single_file_is_a_source(write, make_evo):
    found = make_evo(write(DOCS) / "keys.md").ask("When are keys rotated?")
    assert list(found.df.location) == ["keys.md:6"]


def test_a_readme_is_searched_but_makes_no_table(write, make_evo):
    readme = "---\nstatus: draft\n---\n# Shop\n\nAmounts are in euros.\n"
    evo = make_evo()
    connected = evo.connect(
        write({"orders.csv": ORDERS, "README.md": readme, "LICENSE.txt": "MIT"})
    )
    assert connected.tables == ["orders"]
    assert sorted(evo.ask("List the statuses").df.status) == ["open", "paid"]
    assert list(evo.ask("What does the README say about euros?").df.location) == ["README.md:6"]


def test_passages_do_not_rival_the_data_in_a_definition(write, make_evo):
    evo = make_evo(write({"books.csv": "book_id,title\n1,Dune\n2,Emma\n", "README.md": "Hi."}))
    assert "on books" in evo.define("classic", "title = 'Emma'").summary


def test_edits_are_seen(write, make_evo):
    evo = make_evo(write(DOCS))
    assert "90 days" in evo.ask("How do we rotate keys?").text
    write({"keys.md": "# Keys\n\nRotate keys weekly.\n", "travel.md": "Book trains early."})
    assert "weekly" in evo.ask("How do we rotate keys?").text
    assert "early" in evo.ask("How do we book trains?").text


def test_a_passage_is_evidence_whose_probe_fails_once_it_is_reworded(write, make_evo):
    evo = make_evo(write({**DOCS, "orders.csv": ORDERS}))
    evo.define("net revenue", "SUM(amount)")
    (cited,) = [e for e in evo.resolve("net revenue")[0].evidence if "refunds.md:8" in e.claim]
    with evo._toolbox() as box:
        assert probe(cited.probe, box.tables) == cited.result
    write({"refunds.md": "# Refunds\n\nNone are given.\n"})
    with evo._toolbox() as box:
        assert probe(cited.probe, box.tables) != cited.result
    assert not any("refunds.md" in e.claim for e in evo.resolve("net revenue")[0].evidence)


def test_a_model_searches_and_finishes_with_the_stored_passage(write, make_evo):
    def finish(body):
        return answer(body["messages"][-1]["content"].rpartition("as in: ")[2])

    with ScriptedModel(call("search_documents", topic="backup copies"), finish) as model:
        found = make_evo(write(DOCS), options=model.options).ask("Where do backups go?")
    assert list(found.df.location) == ["keys.md:10"]
    assert "Keep two copies" in model.received
    assert "hunter2" not in model.received
