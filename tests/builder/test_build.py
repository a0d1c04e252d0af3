"""What the builder finds with no model, and what it refuses to commit."""

import pandas as pd
import pytest

from evo_jupyter.builder.build import BUILD_ALL_UP_TO_TABLES
from kernel_tools.abbreviations import readable
from kernel_tools.ontology.records import Evidence
from kernel_tools.sql.run import probe

CUSTOMERS = pd.DataFrame(
    {
        "id": [1, 2, 3],
        "email": ["a@example.com", "b@example.com", "a@example.com"],
        "city": ["Lima", "Lima", "Oslo"],
        "country": ["Peru", "Peru", "Norway"],
        "active": [True, False, True],
    }
)
INVOICES = pd.DataFrame(
    {
        "id": [1, 2],
        "customer_id": [1, 3],
        "issued": pd.to_datetime(["2025-01-01"] * 2),
        "total": [7.0, 2.0],
    }
)
LINES = pd.DataFrame({"invoice_id": [1, 1, 2], "price": [1.0, 2.5, 2.0], "qty": [2, 2, 1]})


@pytest.fixture
def shop(make_evo):
    return make_evo(customers=CUSTOMERS, invoices=INVOICES, invoice_lines=LINES)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cst_amt_mtd", "cost amount month to date"),
        ("InvoiceLineID", "invoice line id"),
        ("unitprice", "unit price"),
        ("LName", "last name"),
        ("last_update", "last update"),
        ("销售额", "销 售 额"),
    ],
)
def test_readable_names(name, words):
    assert " ".join(readable(name)) == words


def test_kinds_values_and_joins(shop):
    kinds = {
        r.mention: r.kind
        for r in shop.resolve("customer", "qty", "country", "issued", "invoice id")
    }

    assert list(kinds.values()) == ["entity", "measure", "dimension", "time", "key"]
    assert shop.resolve("country")[0].mapping.values == ("Norway", "Peru")
    assert sorted(shop.build().joins) == [
        "invoice_lines.invoice_id = invoices.id (many-to-one)",
        "invoices.customer_id = customers.id (many-to-one)",
    ]


def test_all_five_relations_are_in_the_graph(shop):
    found = shop.cypher("MATCH (:Term)-[r]->(:Term) RETURN DISTINCT label(r) AS kind")

    assert set(found.kind) == {
        "association",
        "hierarchy",
        "composition",
        "equivalence",
        "derivation",
    }


def test_every_piece_of_evidence_can_be_run_again(shop):
    shop.define("big", "total > 5")
    evidence = shop._ontology.all(Evidence)

    assert len(evidence) > 20
    for each in evidence:
        assert probe(each.probe, shop._catalog.tables) == each.result, each.claim


def test_private_values_stay_out_of_the_journal(shop, tmp_path):
    assert shop.resolve("email")[0].mapping.private
    shop.close()

    assert b"example.com" not in (tmp_path / ".evo/journal.sqlite").read_bytes()


def test_revenue_is_proposed_only_where_lines_add_up_to_totals(shop, make_evo):
    assert shop.ask("revenue by country").df.to_numpy().tolist() == [["Peru", 7], ["Norway", 2]]

    discounted = make_evo(
        customers=CUSTOMERS, invoices=INVOICES.assign(total=1.0), invoice_lines=LINES
    )
    assert discounted.ask("revenue by country").unplaced == ["revenue"]


@pytest.mark.parametrize(
    "customers",
    [CUSTOMERS.assign(id=[1, 1, 3]), CUSTOMERS.assign(id=[7, 8, 9])],
    ids=["the key repeats", "no row matches"],
)
def test_a_join_that_the_data_refutes_is_not_committed(make_evo, customers):
    evo = make_evo(customers=customers, invoices=INVOICES)

    assert evo.build().joins == []
    assert "no proven join" in evo.ask("How many invoices by country?").reason.lower()


def test_a_declared_join_is_probed_too(make_evo, make_sqlite):
    path = make_sqlite("""
        CREATE TABLE a (k INTEGER); CREATE TABLE b (x INTEGER REFERENCES a (k));
        INSERT INTO a VALUES (1), (1); INSERT INTO b VALUES (1), (1);
    """)

    assert make_evo(path).build().joins == []


def test_small_numbers_alone_suggest_no_join(make_evo):
    shops = pd.DataFrame({"id": [1, 2], "number_of_customers": [2, 3], "rating": [1, 3]})

    assert make_evo(customers=CUSTOMERS, shops=shops).build().joins == []


def test_text_codes_join_under_any_name(make_evo):
    people = pd.DataFrame({"id": ["p-01", "p-02"], "desk": ["left", "right"]})
    tickets = pd.DataFrame({"raised": ["p-01", "p-02", "p-01"], "hours": [1, 2, 3]})

    assert make_evo(people=people, tickets=tickets).build().joins == [
        "tickets.raised = people.id (many-to-one)"
    ]


def test_an_edit_that_breaks_a_key_removes_its_join(make_evo):
    customers = CUSTOMERS.copy()
    evo = make_evo(customers=customers, invoices=INVOICES)
    assert evo.ask("How many invoices in Peru?").df.iat[0, 0] == 1

    customers.loc[1, "id"] = 1

    assert evo.ask("How many invoices in Peru?").status == "unknown"


def test_a_large_catalog_is_built_as_questions_need_it(make_evo):
    messages = []
    others = {
        f"log{n}": pd.DataFrame({f"f{n}": [f"v{n}x"]}) for n in range(BUILD_ALL_UP_TO_TABLES + 5)
    }
    evo = make_evo(
        customers=CUSTOMERS, invoices=INVOICES, options={"progress": messages.append}, **others
    )

    assert evo.ask("How many invoices in Peru?").df.iat[0, 0] == 1
    assert [text.split()[1] for text in messages if text.endswith(")")] == ["customers", "invoices"]
    assert evo.ask("How many rows have v7x?").df.iat[0, 0] == 1


def test_building_again_adds_no_version(shop, make_evo):
    shop.build()
    versions = shop.history()

    make_evo(customers=CUSTOMERS, invoices=INVOICES.head(2), invoice_lines=LINES).build()

    assert shop.history() == versions


def test_the_number_that_a_thing_goes_by_is_no_quantity(make_evo):
    evo = make_evo(legs=pd.DataFrame({"flight": [1545, 1714, 1545], "rooms": [1, 2, 4]}))
    assert [each.kind for each in evo.resolve("flight", "rooms")] == ["dimension", "measure"]


def test_a_diff_names_terms_as_people_do(make_evo):
    evo = make_evo(sales=pd.DataFrame({"price": [1, 2]}))
    evo.build()
    before = evo.history()[-1]
    evo.define("gross", "sum(price)")
    assert "+ derivation sales.gross → sales.price" in str(evo.diff(before)).splitlines()
