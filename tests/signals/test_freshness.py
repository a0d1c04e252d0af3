from datetime import date

import pandas as pd
import pytest

from tests.signals.tables import dated, shop


@pytest.mark.parametrize(
    ("first", "last", "every", "stale"),
    [
        ("2025-01-01", "2025-04-14", "D", False),
        ("2025-01-01", "2025-03-25", "D", True),
        ("2025-01-01", "2025-04-11", "B", False),
        ("2024-01-01", "2025-03-31", "W-MON", False),
        ("2024-01-01", "2025-02-24", "W-MON", True),
        ("2023-01-01", "2025-03-01", "MS", False),
        ("2023-01-01", "2024-10-01", "MS", True),
        ("2010-01-01", "2024-01-01", "YS", False),
        ("2010-01-01", "2019-01-01", "YS", True),
        ("2020-01-01", "2020-01-03", "D", False),
    ],
)
def test_a_source_is_stale_by_its_own_rhythm(make_evo, first, last, every, stale):
    freshness = make_evo(orders=dated(first, last, every)).ask("total amount").freshness
    assert (freshness.as_of, freshness.stale) == (date.fromisoformat(last), stale)


def test_lines_are_dated_by_their_order_and_lookups_by_nothing(stored, signalled):
    evo = stored(**shop())
    sql = "SELECT COUNT(*) FROM orders JOIN customers USING (customer_id) WHERE name = 'Ann'"
    freshness = signalled(evo, sql).freshness
    newest = date(2025, 4, 14)
    assert {s.source: s.as_of for s in freshness.sources} == {"orders": newest, "customers": None}
    assert (freshness.as_of, freshness.stale) == (newest, False)
    [lines] = evo.ask("total quantity").freshness.sources
    assert (lines.as_of, lines.dated_by) == (newest, "orders.order_date")
    assert lines.confirmed_at is not None
    assert (lines.changed_at is None) == (evo.status().sources[0].kind == "DataFrame")


def test_a_join_that_only_the_query_knows_dates_the_lines(make_evo, signalled):
    heads = dated("2025-01-01", "2025-01-30", ref=[f"r{n}" for n in range(30)])
    evo = make_evo(heads=heads, parts=pd.DataFrame({"whose": ["r1", "r1", "lost"]}))
    answer = signalled(evo, "SELECT COUNT(*) FROM parts JOIN heads ON whose = ref")
    assert [source.as_of for source in answer.freshness.sources] == [date(2025, 1, 30)] * 2


def test_a_lookup_is_known_by_its_shape_in_any_language(make_evo, signalled):
    kunde = dated("2019-01-01", "2019-01-10", column="angelegt", kunde_id=range(10))
    kauf = dated("2025-01-05", "2025-04-14", column="tag", kunde_id=[*range(10)] * 10)
    sql = "SELECT COUNT(*) FROM kauf JOIN kunde USING (kunde_id)"
    freshness = signalled(make_evo(kunde=kunde, kauf=kauf), sql).freshness
    assert (freshness.as_of, freshness.stale) == (date(2025, 4, 14), False)


def test_the_oldest_source_dates_the_answer(make_evo, signalled):
    evo = make_evo(a=dated("2025-01-01", "2025-04-14"), b=dated("2025-01-01", "2025-02-01"))
    freshness = signalled(evo, "SELECT amount FROM a UNION ALL SELECT amount FROM b").freshness
    assert (freshness.as_of, freshness.stale) == (date(2025, 2, 1), True)


def test_a_date_in_the_future_hides_nothing(make_evo):
    orders = pd.concat([dated("2025-01-01", "2025-02-01"), dated("2030-01-01", "2030-01-01")])
    evo = make_evo(orders=orders.reset_index(drop=True))
    freshness = evo.ask("total amount").freshness
    assert (freshness.as_of, freshness.stale) == (date(2025, 2, 1), True)
    assert evo.ask("total amount last month").status == "unknown"


@pytest.mark.parametrize(
    ("table", "columns", "chosen"),
    [
        ("invoices", "due_date updated_at invoice_date", "invoice_date"),
        ("orders", "shipped_at created_at order_date", "order_date"),
        ("shipments", "delivered_at shipped_at", "shipped_at"),
        ("sales", "customer_signup_date sold_on", "sold_on"),
        ("signups", "signup_date", "signup_date"),
        ("messungen", "zeitpunkt", "zeitpunkt"),
        ("licences", "expires_on valid_until", None),
        ("crew", "dob hire_date", None),
        ("products", "created_at", None),
    ],
)
def test_which_column_dates_a_table(make_evo, signalled, table, columns, chosen):
    days = pd.date_range("2024-01-01", periods=9)
    evo = make_evo(
        **{table: pd.DataFrame({"id": range(9), **dict.fromkeys(columns.split(), days)})}
    )
    [source] = signalled(evo, f"SELECT COUNT(*) FROM {table}").freshness.sources
    assert source.dated_by == (chosen and f"{table}.{chosen}")


def test_dates_that_cannot_be_read_do_not_stop_an_answer(make_evo):
    orders = pd.DataFrame({"order_date": ["01/02/2024", "03/04/2024"], "amount": [1, 2]})
    answer = make_evo(orders=orders).ask("total amount")
    assert (answer.df.iloc[0, 0], answer.freshness.as_of) == (3, None)
