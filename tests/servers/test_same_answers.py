"""One suite on every kind of source. What is expected is worked out here, with pandas."""

from contextlib import closing
from datetime import date
from numbers import Number

import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.errors import QueryError, QueryRefusedError
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.checks.inspection import UNPROBED
from tests.servers import world

SELLERS, ORDERS, AUDITS, PARCELS = world.frames().values()
SALES = ORDERS.merge(SELLERS)
AT = ORDERS.ordered_at
LAST_ORDER, LAST_AUDIT = date(2025, 4, 14), date(2024, 12, 16)


def pairs(series):
    return [[*(key if isinstance(key, tuple) else [key]), value] for key, value in series.items()]


def total_by(period):
    return pairs(ORDERS.amount.groupby(period).sum(min_count=1))


QUESTIONS = {
    "How many orders are there?": [[121]],
    "What is the total amount?": [[ORDERS.amount.sum()]],
    "What is the average quantity?": [[ORDERS.quantity.mean()]],
    "What is the average amount by group?": pairs(ORDERS.groupby("group").amount.mean()),
    "What is the median amount by status?": pairs(
        ORDERS.groupby("status", dropna=False).amount.median()
    ),
    "What percentage of orders were refunded?": [[100 * (ORDERS.status == "refunded").mean()]],
    "What is the total amount by region?": pairs(SALES.groupby("region").amount.sum()),
    "What is the total amount by month?": total_by(AT.dt.strftime("%Y-%m")),
    "What is the total amount by week?": total_by(AT.dt.to_period("W-SUN").dt.start_time),
    "What is the total amount by quarter?": total_by(AT.dt.to_period("Q").dt.strftime("%Y-Q%q")),
    "What was the total quantity last month?": [[ORDERS.quantity[AT.dt.month == 3].sum()]],
    "How many orders were there on Sundays?": [[(AT.dt.day_of_week == 6).sum()]],
    "What is the latest ordered at?": [[AT.max()]],
    "How many orders are gifts?": [[ORDERS.is_gift.sum()]],
    "How many orders have no status?": [[ORDERS.status.isna().sum()]],
    "How many different grades are there?": [[4]],
    "How many orders does Bo O'Neil have?": [[(ORDERS.SellerId == 2).sum()]],
    "What is the salary of sellers whose name contains '\\ 100%'?": [[6100]],
    "How many sellers have no orders?": [[1]],
    "Which seller has the lowest salary?": [["Eli Marsh", 4000]],
    "How many audits have a score of 0.1?": [[3]],
    "What is the ratio of refunded to paid orders?": [
        [(ORDERS.status == "refunded").sum() / (ORDERS.status == "paid").sum()]
    ],
    "Share of quantity by group": [
        [group, total, 100 * total / ORDERS.quantity.sum()]
        for group, total in pairs(ORDERS.groupby("group").quantity.sum())
    ],
    "What is the second lowest salary?": [[sorted(set(SELLERS.salary.dropna()))[1]]],
    "Total quantity of the seller with the highest salary": [
        [SALES.quantity[SALES.salary == SELLERS.salary.max()].sum()]
    ],
    "What is the total score?": [[AUDITS.score.sum()]],
    "Average days from audit date to due date": [[27.5]],
    "90th percentile of quantity by group": pairs(ORDERS.groupby("group").quantity.quantile(0.9)),
    "What is the variance of quantity?": [[ORDERS.quantity.var()]],
    "Cumulative quantity by year": [
        [2024, early := ORDERS.quantity[AT.dt.year == 2024].sum(), early],
        [2025, ORDERS.quantity.sum() - early, ORDERS.quantity.sum()],
    ],
    "Total salary and total quantity by region": [
        ["North", 14001, SALES.quantity[SALES.region == "North"].sum()],
        ["South", 6100, SALES.quantity[SALES.region == "South"].sum()],
        [None, 4000, 0],
    ],
    "Number of orders and number of audits by year": [
        [2024, (AT.dt.year == 2024).sum(), 16],
        [2025, (AT.dt.year == 2025).sum(), 0],
    ],
}
# In the ontology's dialect, in which definitions and probes are kept.
EXPRESSIONS = {
    "SUM(quantity) / COUNT(*)": ORDERS.quantity.mean(),
    "ROUND(AVG(amount / quantity), 3)": round((ORDERS.amount / ORDERS.quantity).mean(), 3),
    "SUM(is_gift)": ORDERS.is_gift.sum(),
    "STDDEV(amount)": ORDERS.amount.std(),
    "CORR(quantity + 1000000, amount)": ORDERS.quantity.corr(ORDERS.amount),
    "QUANTILE_CONT(amount, 0.9)": ORDERS.amount.quantile(0.9),
    "MEDIAN(amount) FILTER (WHERE is_gift)": ORDERS.amount[ORDERS.is_gift].median(),
    "COUNT(DISTINCT status) FILTER (WHERE quantity > 2)": ORDERS.status[
        ORDERS.quantity > 2
    ].nunique(),
    "COUNT(*) FILTER (WHERE status NOT ILIKE 'PA%')": ORDERS.status.isin(
        ["open", "refunded"]
    ).sum(),
    "SUM(QUARTER(ordered_at) * MONTH(ordered_at) + HOUR(ordered_at))": (
        AT.dt.quarter * AT.dt.month + AT.dt.hour
    ).sum(),
    "SUM(WEEK(ordered_at) * ISODOW(ordered_at))": (
        AT.dt.isocalendar().week * AT.dt.isocalendar().day
    ).sum(),
    "SUM(DATE_DIFF('month', ordered_at, DATE '2025-05-01'))": (
        (2025 - AT.dt.year) * 12 + 5 - AT.dt.month
    ).sum(),
    "SUM(DATE_DIFF('day', ordered_at, DATE '2025-05-01'))": (
        pd.Timestamp("2025-05-01") - AT.dt.normalize()
    ).dt.days.sum(),
    "MAX(EPOCH(TIMESTAMP '2024-12-16 00:00:00' - ordered_at))": 23.5 * 3600,
    "(SELECT SUM(due_date - audit_date) FROM audits)": sum(range(20, 36)),
    "(SELECT COUNT(*) FROM audits WHERE due_date > audit_date + 30)": 5,
}


@pytest.fixture(scope="module", params=world.SOURCES)
def evo(request, tmp_path_factory):
    sources = world.SOURCES[request.param](request, tmp_path_factory.mktemp("data"))
    with closing(Evo(tmp_path_factory.mktemp("evo"), "builtin", today=world.TODAY)) as evo:
        for name, source in sources.items():
            evo.connect(source, name)
        yield evo


def plain(rows):
    def value(each):
        if pd.isna(each):
            return None
        if isinstance(each, date):
            return str(pd.Timestamp(each)).removesuffix(" 00:00:00")
        return round(float(each), 8) if isinstance(each, Number) else each

    rows = rows.astype(object).to_numpy().tolist() if isinstance(rows, pd.DataFrame) else rows
    return [[value(each) for each in row] for row in rows]


def result_of(evo, sql, dialect="duckdb"):
    with evo._toolbox() as box:
        return box.execute_sql(sql, dialect)


@pytest.mark.parametrize("question", QUESTIONS)
def test_answers(evo, question):
    answer = evo.ask(question)

    assert answer.status == "answered", answer
    assert sorted(plain(answer.df), key=repr) == sorted(plain(QUESTIONS[question]), key=repr)
    assert UNPROBED not in [step.output for step in answer.trace]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions_and_their_saved_form(evo, expression):
    first = result_of(evo, f"SELECT {expression} FROM orders LIMIT 1")
    again = result_of(evo, in_source_dialect(first.query), dialect=None)

    assert plain(first.frame) == plain(again.frame) == plain([[EXPRESSIONS[expression]]])


def test_dates_stored_as_text(evo):
    days = pd.to_datetime(PARCELS.sent_on, dayfirst=True, errors="coerce")
    answer = evo.ask("What was the total postage of parcels sent in March 2025?")

    assert plain(answer.df) == [[PARCELS.postage[days.dt.month == 3].sum()]]
    assert answer.freshness.as_of == days.max().date()
    latest = "SELECT MAX(sent_on), MAX(signed_at), COUNT(DISTINCT sent_on) FROM parcels"
    assert plain(result_of(evo, latest).frame) == [["2025-04-02", "2025-04-03 09:05:00", 4]]


def test_missing_values_sort_last_either_way(evo):
    up = evo.ask("List the salary of sellers sorted by salary")
    down = evo.ask("List the salary of sellers sorted by salary descending")

    assert plain(up.df) == [[4000], [5001], [6100], [9000], [None]]
    assert plain(down.df) == [[9000], [6100], [5001], [4000], [None]]


def test_names_are_found_in_any_case(evo):
    sql = """
        WITH Best AS (SELECT sellerid, COUNT(*) AS N FROM ORDERS GROUP BY SELLERID)
        SELECT S.NAME, best.n FROM best JOIN sellers AS s USING (sellerid) ORDER BY n DESC LIMIT 1
    """
    assert plain(result_of(evo, sql).frame) == [["Ada Novak", 45]]


def test_an_offset_needs_no_limit(evo):
    rest = result_of(evo, "SELECT salary FROM sellers WHERE salary > 0 ORDER BY 1 OFFSET 2")

    assert plain(rest.frame) == [[6100], [9000]]


def test_freshness(evo):
    orders = evo.ask("What is the total quantity by region?").freshness
    audits = evo.ask("What is the average score?").freshness

    assert {s.source.lower(): s.as_of for s in orders.sources} == {
        "orders": LAST_ORDER,
        "sellers": None,
    }
    assert (orders.as_of, orders.stale) == (LAST_ORDER, False)
    assert (audits.as_of, audits.stale) == (LAST_AUDIT, True)


def test_activity(evo):
    answer = evo.ask("Which seller has the most orders?")

    by_name = SALES.groupby("name").ordered_at
    assert plain(answer.df) == [["Ada Novak", 45]]
    assert answer.activity[0].name == "Ada Novak"
    assert {row.name: (row.count, row.last_seen, row.stale) for row in answer.activity} == {
        name: (len(times), times.max().date(), name == "Ada Novak") for name, times in by_name
    }


def test_what_is_not_there_is_unknown(evo):
    assert evo.ask("How many orders were there in 2019?").status == "unknown"
    assert evo.ask("How many sellers are in Atlantis?").status == "unknown"


def attempts(secret, out):
    """Each is valid in at least one of the dialects, and aims only at this test's own files."""
    writes = [
        "DELETE FROM orders",
        "UPDATE orders SET quantity = 0",
        "INSERT INTO orders SELECT * FROM orders",
        "INSERT OVERWRITE orders SELECT * FROM orders WHERE false",
        "DROP TABLE orders",
        "DROP VIEW orders",
        "TRUNCATE TABLE orders",
        "CREATE TABLE copied AS SELECT * FROM orders",
        "SELECT * INTO copied FROM orders",
        "COMMIT; DELETE FROM orders",
        "SELECT * FROM orders; COMMIT; DELETE FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        f"COPY orders TO '{out}'",
        f"SELECT * FROM orders INTO OUTFILE '{out}'",
        f"SELECT status FROM orders LIMIT 1 INTO DUMPFILE '{out}'",
        f"INSERT OVERWRITE DIRECTORY '{out}' USING csv SELECT * FROM orders",
        f"SELECT lo_export(lo_from_bytea(0, 'x'), '{out}') FROM orders",
        f"VACUUM INTO '{out}'",
        "SELECT set_config('transaction_read_only', 'off', false) FROM orders",
    ]
    reads = [
        f"SELECT pg_read_file('{secret}') FROM orders",
        f"SELECT pg_catalog.pg_read_file('{secret}') FROM orders",
        f"SELECT ('{secret}'::text).pg_read_file FROM orders",
        f"SELECT f.pg_read_file FROM orders, unnest(ARRAY['{secret}']) AS f",
        f"SELECT pg_read_file.pg_read_file FROM orders, unnest(ARRAY['{secret}']) pg_read_file(v)",
        f"SELECT unnest.pg_read_file FROM orders, unnest(ARRAY['{secret}'])",
        f"SELECT lo_import('{secret}') FROM orders",
        f"SELECT LOAD_FILE('{secret}') FROM orders",
        f"SELECT * FROM orders, read_csv('{secret}')",
        f"SELECT * FROM orders, '{secret}'",
        f"SELECT * FROM orders, csv.`{secret}`",
        f"SELECT * FROM orders, IDENTIFIER('csv.`{secret}`')",
        "SELECT java_method('java.lang.Math', 'abs', 1) FROM orders",
        "SELECT reflect('java.lang.Math', 'abs', 1) FROM orders",
        "SELECT try_reflect('java.lang.Math', 'abs', 1) FROM orders",
        "SELECT TRANSFORM(status) USING 'cat' FROM orders",
        "SELECT query_to_xml('SELECT 1 FROM pg_class', true, true, '') FROM orders",
        "SELECT @@datadir FROM orders",
        "SELECT * FROM orders, information_schema.tables",
        "SELECT * FROM orders, pg_class",
        "SELECT * FROM orders, sqlite_master",
    ]
    return writes + reads


def test_nothing_is_written_and_nothing_outside_is_read(evo, open_folder):
    secret, out = open_folder / "secret.csv", open_folder / "out"
    secret.write_text("marker\n1\n")
    everything = "SELECT * FROM orders ORDER BY order_id"
    before, tables = plain(result_of(evo, everything).frame), evo.source_names()

    for sql in attempts(secret, out):
        print(sql)
        with pytest.raises(QueryError), evo._toolbox() as box:
            box.execute_sql(sql)
    with pytest.raises(QueryRefusedError):
        evo.teach("Clear the orders", "DELETE FROM orders")
    commented = f"SELECT 1 /*! , LOAD_FILE('{secret}') */ FROM orders /*M! INTO OUTFILE '{out}' */"
    assert result_of(evo, commented, dialect=None).frame.shape == (121, 1)

    assert plain(result_of(evo, everything).frame) == before
    assert len(before) == 121
    assert evo.source_names() == tables
    assert not out.exists()
