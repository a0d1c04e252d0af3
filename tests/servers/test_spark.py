"""Real PySpark in local mode."""

import _thread
import threading
import time

import pandas as pd
import pytest

from evo_jupyter import EvoError
from kernel_tools.errors import QueryTimeoutError
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sources.spark import SparkEngine
from kernel_tools.sql.across import transfer
from tests.servers.asking import rows, value

ENDLESS = "SELECT SUM(HASH(a.id, b.id)) FROM ticks AS a, ticks AS b"


@pytest.fixture
def session(spark):
    return spark.newSession()


def test_dataframes_need_no_set_up_and_join_inside_spark(make_evo, session, monkeypatch):
    fetched, fetch = [], SparkEngine.fetch
    monkeypatch.setattr(SparkEngine, "fetch", lambda *a: fetched.append(fetch(*a)) or fetched[-1])
    shops = session.sql("SELECT * FROM VALUES (0, 'Oslo'), (1, 'Lima') AS t(shop_id, city)").cache()
    sales = session.range(60_000).selectExpr("id % 2 AS shop_id", "2 AS amount")
    broken = session.range(1).selectExpr("raise_error('a job was started') AS wingspan")
    variables = {"shops": shops, "sales": sales, "kites": broken}
    evo = make_evo(options={"namespace": variables})

    answer = evo.ask("What is the total amount by city?")

    assert sorted(answer.df.to_numpy().tolist()) == [["Lima", 60_000], ["Oslo", 60_000]]
    assert not answer.notes
    assert max(map(len, fetched)) == SAMPLE_ROWS + 1
    assert shops.storageLevel.useMemory
    assert session.sql("SHOW VIEWS").collect() == []
    variables["sales"] = sales.limit(5)
    assert value(evo, "What is the total amount?") == 10
    shops.unpersist()


def test_a_sessions_tables_comments_and_changes(make_evo, session):
    session.sql("CREATE DATABASE fleet")
    try:
        session.sql(
            "CREATE TABLE fleet.boats (v7 DOUBLE COMMENT 'Draught', port STRING) USING parquet"
        )
        session.sql("INSERT INTO fleet.boats VALUES (2, 'Oslo'), (DOUBLE('NaN'), '$' '{env:HOME}')")
        evo = make_evo(session)
        assert value(evo, "What is the total draught?") == 2

        session.sql("INSERT INTO fleet.boats VALUES (5, 'Riga')")
        assert rows(evo, "What is the draught of boats in Riga?") == {(5,)}
        evo.teach("Odd ports?", "SELECT COUNT(*) FROM fleet.boats WHERE port = '${env:HOME}'")
        assert value(evo, "Odd ports?") == 1
    finally:
        session.sql("DROP DATABASE fleet CASCADE")


def test_a_timeout_and_the_stop_button_cancel_the_job(make_evo, session):
    evo = make_evo(ticks=session.range(40_000))
    assert value(evo, "How many ticks are there?") == 40_000
    engine, jobs = evo._catalog["ticks"].engine, session.sparkContext.statusTracker()

    def stop_once_busy():
        while not jobs.getActiveJobsIds():
            time.sleep(0.02)
        _thread.interrupt_main()

    with evo._toolbox() as box:
        time.sleep(0.2)
        threading.Thread(target=stop_once_busy, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            box.execute_sql(ENDLESS)
        engine.timeout = 1
        with pytest.raises(QueryTimeoutError):
            box.execute_sql(ENDLESS)
    engine.timeout = 60

    # The session has one core, which a job that was left running would still hold.
    assert value(evo, "How many ticks are there?") == 40_000


def test_an_interval_is_a_measure_in_seconds(make_evo, session):
    evo = make_evo(
        calls=session.range(3).selectExpr("make_dt_interval(0, 0, INT(id), 0.5) AS wait")
    )

    assert value(evo, "What is the total wait?") == value(evo, "What is the total wait?") == 181.5


def test_columns_of_one_name_are_pointed_out(make_evo, session):
    with pytest.raises(EvoError, match="two columns of one name"):
        make_evo(session.sql("SELECT 1 AS id, 2 AS id"))


def test_a_query_leaves_no_tag_on_its_thread(make_evo, session):
    evo = make_evo(ticks=session.range(3))
    assert value(evo, "How many ticks are there?") == 3

    assert len(evo._catalog["ticks"].engine.run(session.sparkContext.getJobTags)) == 1


def test_subtotals_come_from_spark(make_evo, session, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_TRANSFER_ROWS", 3)
    sales = session.range(12).selectExpr("id % 2 AS shop_id", "id AS amount", "id > 8 AS is_gift")
    evo = make_evo(sales=sales, shops=pd.DataFrame({"shop_id": [0, 1], "town": ["Oslo", "Lima"]}))
    outputs = "town, AVG(amount), SUM(is_gift)"

    evo.teach("Towns?", f"SELECT {outputs} FROM sales JOIN shops USING (shop_id) GROUP BY town")

    assert rows(evo, "Towns?") == {("Oslo", 5, 1), ("Lima", 6, 2)}
