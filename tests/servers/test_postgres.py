"""What is particular to PostgreSQL: its catalog, its types, and tables too large to read."""

import re

import pytest
import sqlalchemy

from evo_jupyter import EvoError
from kernel_tools.errors import QueryError
from kernel_tools.sources.servers import _SERVERS
from kernel_tools.sources.servers.engine import ServerEngine
from tests.servers.asking import rows, value
from tests.servers.fixtures import execute

SCHEMAS = """
CREATE SCHEMA crm; CREATE SCHEMA eu; CREATE SCHEMA us;
CREATE TABLE crm.people (pk int PRIMARY KEY, city text);
INSERT INTO crm.people VALUES (1, 'Oslo'), (2, 'Lima');
CREATE TABLE loans (loan_id int PRIMARY KEY, holder int REFERENCES crm.people, v7 numeric);
INSERT INTO loans VALUES (1, 1, 10), (2, 1, 20), (3, 2, 40);
COMMENT ON COLUMN loans.v7 IS 'Outstanding balance';
CREATE VIEW large_loans AS SELECT * FROM loans WHERE v7 > 15;
CREATE TABLE eu.parcels (weight int); INSERT INTO eu.parcels VALUES (1);
CREATE TABLE us.parcels (weight int); INSERT INTO us.parcels VALUES (5), (6);
"""


@pytest.fixture
def sent(monkeypatch):
    """Every statement that reaches a server."""
    statements, send = [], ServerEngine.rows

    def recording(engine, sql, *more):
        statements.append(" ".join(sql.split()))
        return send(engine, sql, *more)

    monkeypatch.setattr(ServerEngine, "rows", recording)
    return statements


@pytest.mark.parametrize("through", ["its own catalog", "SQLAlchemy's portable interface"])
def test_schemas_views_comments_and_keys(make_evo, make_postgres, monkeypatch, through):
    if through != "its own catalog":
        monkeypatch.delitem(_SERVERS, "postgresql")
    evo = make_evo(make_postgres(SCHEMAS))

    assert rows(evo, "total outstanding balance of loans by city") == {("Oslo", 30), ("Lima", 40)}
    assert value(evo, "How many large loans are there?") == 2
    assert evo.ask("How many parcels are there?").status == "ambiguous"
    assert value(evo, "How many us parcels are there?") == 2
    assert value(evo, "How many parcels are there?", on="eu.parcels") == 1
    evo.teach("Heaviest abroad?", "SELECT MAX(weight) FROM us.parcels")
    assert value(evo, "Heaviest abroad?") == 6


def test_peculiar_types_are_read_as_plain_ones(make_evo, make_postgres):
    evo = make_evo(
        make_postgres("""
        CREATE TYPE mood AS ENUM ('glad', 'cross');
        CREATE TABLE visits (visit_id uuid PRIMARY KEY, mood mood, country char(5), fee money,
            rate float8, extras jsonb, tags text[], photo bytea, wait interval, valid_to date,
            height text, nothing int);
        INSERT INTO visits VALUES
            (md5('a')::uuid, 'glad', 'Peru', 1.5, 'NaN', '{}', '{a}', 'x', '1 min',
                'infinity', '10'),
            (md5('b')::uuid, 'glad', 'Peru', 2, 4, '[1]', '{}', '', '2 min', '2020-01-01', '9'),
            (md5('c')::uuid, NULL, 'Chile', 3, 2, NULL, NULL, NULL, NULL, NULL, 'N/A')""")
    )

    assert rows(evo, "total fee by country") == {("Peru", 3.5), ("Chile", 3)}
    assert value(evo, "How many visits are glad?") == 2
    assert value(evo, "How many visits have no mood?") == 1
    assert value(evo, "What is the average rate?") == 3
    assert value(evo, "What is the total wait?") == 180
    assert value(evo, "What is the maximum height?") == 10
    assert value(evo, "What is the mood of visit 0cc175b9-c0f1-b6a8-31c3-99e269772661?") == "glad"
    assert len(evo.ask("List the visits").df) == 3


def test_only_what_the_account_may_read_is_listed(make_evo, make_postgres):
    url = sqlalchemy.make_url(make_postgres())
    account = f"reader_{url.database}"
    execute(
        url.render_as_string(hide_password=False),
        f"""CREATE ROLE {account} LOGIN PASSWORD 'p@ss/w:rd#1';
        CREATE TABLE hidden (n int); CREATE TABLE staff (age int, salary int);
        INSERT INTO staff VALUES (30, 1); GRANT SELECT (age) ON staff TO {account}""",
    )

    evo = make_evo(f"postgres://{account}:p@ss/w:rd#1@{url.host}:{url.port}/{url.database}")

    assert evo.status().sources[0].tables == ["staff"]
    assert value(evo, "What is the average age?") == 30
    assert evo.ask("What is the average salary?").status == "unknown"


def test_the_server_refuses_to_write_what_the_guards_cannot_see(make_evo, make_postgres):
    url = make_postgres("""
        CREATE TABLE log (n int);
        CREATE FUNCTION note() RETURNS int LANGUAGE sql AS 'INSERT INTO log VALUES (1) RETURNING n';
        CREATE VIEW noted AS SELECT note() AS n""")
    evo = make_evo(url)
    engine = evo._catalog["log"].engine

    with pytest.raises(EvoError, match="read-only transaction"):
        evo.ask("What is the total n of noted?", on="noted")
    with pytest.raises(QueryError, match="multiple commands"):
        engine.rows("COMMIT; INSERT INTO log VALUES (2)")
    with pytest.raises(EvoError, match="function note is not allowed"):
        evo.teach("Note it", "SELECT note() FROM log")

    assert execute(url, "SELECT * FROM log") == []


def test_a_name_in_another_case_does_not_reach_past_a_cte(make_evo, make_postgres):
    evo = make_evo(make_postgres("CREATE TABLE t (n int); INSERT INTO t VALUES (7)"))

    evo.teach("Which?", 'WITH "PG_CLASS" AS (SELECT n FROM t) SELECT * FROM pg_class')

    assert value(evo, "Which?") == 7


def test_a_vast_table_is_read_only_as_far_as_a_question_needs(
    make_evo, make_postgres, sent, monkeypatch
):
    for module in ("remote", "values"):
        monkeypatch.setattr(f"kernel_tools.sources.{module}.MAX_SCANNED_ROWS", 55_000)
    evo = make_evo(
        make_postgres("""
        CREATE TABLE shops AS SELECT 1 AS shop_id, 'Oslo' AS city;
        CREATE TABLE sales AS SELECT n AS sale_id, 1 AS shop_id,
            CASE WHEN n = 59000 THEN 'CARD' WHEN n % 2 = 0 THEN 'card' ELSE 'cash' END AS method
            FROM generate_series(1, 60000) AS n;
        CREATE TABLE refunds AS SELECT 2 AS sale_id, 5 AS fee UNION ALL SELECT 2, 6;
        CREATE TABLE tickets AS SELECT n % 59000 AS ticket_id, 'high' AS priority
            FROM generate_series(1, 60000) AS n;
        CREATE TABLE replies AS SELECT 3 AS ticket_id, 9 AS minutes""")
    )

    assert value(evo, "How many shops are in Oslo?") == 1
    bounded = re.compile(r"(FROM public\.(sales|tickets)( AS t)?) LIMIT \d")
    unbounded = [
        sql for sql in sent if re.search(r"FROM public\.(sales|tickets)", bounded.sub("", sql))
    ]
    assert unbounded == []
    assert any(map(bounded.search, sent))

    assert value(evo, "How many sales are card?") == 30_000
    assert rows(evo, "What is the total fee of refunds by method?") == {("CARD", 11)}
    # Its first rows all differ, and only later ones show that ticket_id is no key.
    assert evo.ask("What is the total minutes of replies by priority?").status == "unknown"


def test_a_view_is_read_only_for_a_question_about_it(make_evo, make_postgres, sent):
    evo = make_evo(make_postgres(SCHEMAS))

    assert value(evo, "How many loans are there?") == 3
    assert not any("large_loans" in sql for sql in sent)


def test_thousands_of_tables_are_listed_at_once_and_read_on_demand(make_evo, make_postgres, sent):
    tables = (f"CREATE TABLE ledger_{n} (entry int, debit int);" for n in range(2000))
    url = make_postgres("".join(tables) + "CREATE TABLE kites AS SELECT 4 AS wingspan")
    evo = make_evo(url)

    assert value(evo, "What is the average wingspan of kites?") == 4
    assert len(evo.status().sources[0].tables) == 2001
    assert len(sent) < 25
    assert not any("ledger" in sql for sql in sent)


def test_a_value_that_first_occurs_late_in_a_vast_table(make_evo, make_postgres, monkeypatch):
    for module in ("remote", "values"):
        monkeypatch.setattr(f"kernel_tools.sources.{module}.MAX_SCANNED_ROWS", 55_000)
    evo = make_evo(
        make_postgres("""
        CREATE TABLE sales AS SELECT 2 AS amount,
            CASE WHEN n > 59000 THEN 'voucher' ELSE 'cash' END AS method,
            CASE WHEN n = 59500 THEN 'Quillon' ELSE 'buyer ' || n END AS buyer
            FROM generate_series(1, 60000) AS n""")
    )

    assert value(evo, "How many sales are voucher?") == 1000
    assert value(evo, "total amount for Quillon") == 2
    assert evo.ask("How many sales are barter?").status == "unknown"
