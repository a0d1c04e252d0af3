"""A connection is the user's: it may drop, hang, or be in the middle of a transaction."""

import _thread
import sqlite3
import threading
import time
from contextlib import closing
from datetime import date

import duckdb
import pandas as pd
import pytest
import sqlalchemy

from evo_jupyter import EvoError
from kernel_tools.errors import ConnectionLostError, QueryError, QueryTimeoutError
from tests.servers.asking import value
from tests.servers.fixtures import execute

SALES = """
CREATE TABLE sales (sale_id INTEGER PRIMARY KEY, sold_on DATE, city TEXT, amount INTEGER);
INSERT INTO sales VALUES (1, '2025-04-01', 'Oslo', 10), (2, '2025-04-02', 'Lima', 20)"""
MORE = "INSERT INTO sales VALUES (3, '2025-04-14', 'Pune', 40)"
TOTAL = "What is the total amount of sales?"
ENDLESS = (
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 900) "
    "SELECT SUM(a.n % (b.n + c.n + d.n)) AS endless FROM r AS a, r AS b, r AS c, r AS d, sales"
)
RUNNING = {
    "postgres": "SELECT pid, query FROM pg_stat_activity WHERE datname = current_database() "
    "AND pid != pg_backend_pid() AND backend_type = 'client backend'",
    "mariadb": "SELECT id, info FROM information_schema.processlist "
    "WHERE db = DATABASE() AND id != CONNECTION_ID()",
}
END = {"postgres": "SELECT pg_terminate_backend({}, 5000)", "mariadb": "KILL {}"}


class Server:
    def __init__(self, kind, url):
        self.kind, self.url = kind, url

    def is_busy(self):
        active = " AND state = 'active'" if self.kind == "postgres" else ""
        sessions = execute(self.url, RUNNING[self.kind] + active)
        return any("endless" in (sql or "") for _, sql in sessions)

    def drop_connections(self):
        """Only those to this test's own database."""
        for session, _ in execute(self.url, RUNNING[self.kind]):
            try:
                execute(self.url, END[self.kind].format(session))
            except Exception as error:
                assert "Unknown thread" in str(error)

    def once_busy(self, action):
        def wait():
            while not self.is_busy():
                time.sleep(0.02)
            action()

        threading.Thread(target=wait, daemon=True).start()


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    return Server(request.param, request.getfixturevalue(f"make_{request.param}")(SALES))


def run(evo, sql):
    with evo._toolbox() as box:
        return box.execute_sql(sql, "duckdb")


def test_changes_are_seen_at_the_next_question(make_evo, server):
    evo = make_evo(server.url)
    first, table = evo.ask(TOTAL), evo._catalog["sales"]
    execute(server.url, "CREATE TABLE kites (span INTEGER); INSERT INTO kites VALUES (4)")
    assert value(evo, "What is the total span?") == 4
    assert evo._catalog["sales"] is table

    execute(server.url, MORE)
    second = evo.ask(TOTAL)
    execute(server.url, "UPDATE sales SET city = 'Riga' WHERE sale_id = 1")

    assert (first.freshness.as_of, second.freshness.as_of) == (date(2025, 4, 2), date(2025, 4, 14))
    assert second.freshness.sources[0].changed
    assert value(evo, "What is the total amount in Riga?") == 10


def test_a_change_beyond_the_sample_is_seen(make_evo, server):
    numbers = "generate_series(3, 51000) seq" if server.kind == "postgres" else "seq_3_to_51000"
    execute(server.url, f"INSERT INTO sales SELECT seq, '2025-04-03', 'Oslo', 0 FROM {numbers}")
    evo = make_evo(server.url)
    assert evo.ask(TOTAL).freshness.as_of == date(2025, 4, 3)

    execute(server.url, "UPDATE sales SET sold_on = '2025-04-09' WHERE sale_id = 50999")

    deadline = time.monotonic() + 30
    while evo.ask(TOTAL).freshness.as_of != date(2025, 4, 9):
        assert time.monotonic() < deadline


def test_a_timeout_and_the_stop_button_end_the_query_in_the_server(make_evo, server):
    evo = make_evo(server.url)
    assert value(evo, TOTAL) == 30
    engine = evo._catalog["sales"].engine

    server.once_busy(_thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        run(evo, ENDLESS)
    assert not server.is_busy()

    engine.timeout = 1
    with pytest.raises(QueryTimeoutError):
        run(evo, ENDLESS)
    assert not server.is_busy()

    engine.timeout = 60
    assert value(evo, TOTAL) == 30


@pytest.mark.parametrize("given", ["URL", "engine", "connection"])
def test_a_dropped_connection_is_an_error_and_the_next_question_works(make_evo, server, given):
    engine = sqlalchemy.create_engine(server.url)
    source = engine.connect() if given == "connection" else engine
    evo = make_evo(server.url if given == "URL" else source)
    assert value(evo, TOTAL) == 30

    server.once_busy(server.drop_connections)
    with pytest.raises(ConnectionLostError, match=r"connection to \w+ was lost"):
        run(evo, ENDLESS)
    assert value(evo, TOTAL) == 30

    server.drop_connections()
    assert value(evo, TOTAL) == 30
    assert engine.pool.checkedout() == (given == "connection")
    source.invalidate() if given == "connection" else None
    engine.dispose()


@pytest.fixture(params=["sqlite3", "duckdb", "alchemy sqlite", "postgres", "mariadb"])
def lent(request):
    """An open connection, and a way to run SQL on it that gives the first value."""
    if request.param in ("sqlite3", "duckdb"):
        connection = sqlite3.connect(":memory:") if request.param == "sqlite3" else duckdb.connect()
        send = connection.execute
    else:
        is_server = request.param in END
        url = request.getfixturevalue(f"make_{request.param}")() if is_server else "sqlite://"
        connection = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect()
        send = connection.exec_driver_sql
    for statement in SALES.split(";"):
        send(statement)
    connection.commit()
    if request.param == "duckdb":
        connection.begin()
    with closing(connection):
        yield connection, send


def test_an_open_transaction_is_seen_and_survives(make_evo, lent):
    connection, send = lent
    send(MORE)
    evo = make_evo(connection)

    assert value(evo, TOTAL) == 70
    with pytest.raises(QueryError):
        run(evo, "SELECT (SELECT amount FROM sales), CAST(city AS INTEGER), nowhere FROM sales")
    with pytest.raises(QueryError):
        run(evo, "SELECT ABS(-9223372036854775807 - 1 + amount - 10) FROM sales")
    engine = evo._catalog["sales"].engine
    engine.timeout = 0.5
    with pytest.raises(QueryTimeoutError):
        run(evo, ENDLESS)
    engine.timeout = 60

    send("INSERT INTO sales VALUES (4, '2025-04-15', 'Pune', 100)")
    assert value(evo, "What is the total amount in Pune?") == 140
    connection.rollback()
    assert value(evo, TOTAL) == 30
    assert evo.ask("What is the total amount in Pune?").status == "unknown"
    evo.close()
    send(MORE)
    connection.commit()
    assert send("SELECT SUM(amount) FROM sales").fetchall()[0][0] == 70


def test_temporary_tables_are_sources(make_evo, lent):
    connection, send = lent
    evo = make_evo()
    # Older MariaDB lists no temporary tables, and finds only the one that the source is named for.
    evo.connect(connection, "kites")
    send("CREATE TEMPORARY TABLE kites (span INTEGER)")
    send("INSERT INTO kites VALUES (4), (5)")

    assert value(evo, "What is the total span of kites?") == 9


def test_an_idle_connection_is_left_idle_and_writable(make_evo, server):
    for level in ("READ COMMITTED", "AUTOCOMMIT"):
        engine = sqlalchemy.create_engine(server.url, isolation_level=level)
        with engine.connect() as connection:
            assert value(make_evo(connection), "How many sales are there?") == 2

            assert not connection.in_transaction()
            with connection.begin():
                connection.exec_driver_sql("UPDATE sales SET amount = amount + 1")
        engine.dispose()
    assert execute(server.url, "SELECT SUM(amount) FROM sales") == [(34,)]


@pytest.mark.parametrize("pool", [sqlalchemy.SingletonThreadPool, sqlalchemy.StaticPool])
def test_an_engine_in_memory_shares_its_one_connection(make_evo, pool):
    engine = sqlalchemy.create_engine("sqlite://", poolclass=pool)
    pd.DataFrame({"amount": [1, 2]}).to_sql("sales", engine, index=False)
    with engine.connect() as connection:
        connection.exec_driver_sql("INSERT INTO sales VALUES (4)")

        assert value(make_evo(engine), TOTAL) == 7
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM sales").scalar() == 3
    engine.dispose()


def test_a_sqlite3_connection_keeps_its_settings_and_heeds_the_stop_button(make_evo):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SALES)
        connection.row_factory = lambda cursor, row: {"row": row}
        connection.set_authorizer(lambda action, *_: action == sqlite3.SQLITE_DELETE)
        connection.create_function("own_function", 0, lambda: 1)
        evo = make_evo(connection)
        assert value(evo, TOTAL) == 30

        with pytest.raises(EvoError, match="not allowed"):
            run(evo, "SELECT own_function() FROM sales")
        threading.Timer(0.5, _thread.interrupt_main).start()
        with pytest.raises(KeyboardInterrupt):
            run(evo, ENDLESS)

        assert connection.execute("SELECT 1").fetchone() == {"row": (1,)}
        with pytest.raises(sqlite3.DatabaseError, match="not authorized"):
            connection.execute("DELETE FROM sales")
    with pytest.raises(EvoError, match="closed"):
        evo.ask(TOTAL)


def test_a_duckdb_connection_brings_its_views_frames_and_attached_databases(make_evo, tmp_path):
    (tmp_path / "kites.csv").write_text("span\n4\n5\n")
    connection = duckdb.connect()
    connection.execute("CREATE VIEW kites AS FROM 'kites.csv'; ATTACH ':memory:' AS old")
    connection.execute("CREATE TABLE old.kites AS SELECT 1 AS span")
    connection.execute("CREATE MACRO peek() AS (SELECT content FROM read_text('kites.csv'))")
    connection.register("boats", pd.DataFrame({"draught": [2, 3]}))
    evo = make_evo(connection)

    assert value(evo, "What is the total span?", on="kites") == 9
    assert value(evo, "What is the total span?", on="old.kites") == 1
    assert value(evo, "What is the total draught?") == 5
    with pytest.raises(EvoError, match="not allowed"):
        run(evo, "SELECT peek() FROM kites")
    assert connection.execute("SELECT COUNT(*) FROM 'kites.csv'").fetchall() == [(2,)]
